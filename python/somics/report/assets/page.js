// What every page needs: its data, and small helpers for elements, numbers and files.
// Users' text reaches the page only as text nodes or on a canvas, never as markup.

const ARRAYS = {
  uint8: Uint8Array,
  int16: Int16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

function decodeArray(_, value) {
  if (value?.base64 === undefined) return value;
  const text = atob(value.base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new ARRAYS[value.dtype](bytes.buffer);
}

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent, decodeArray);
const enrichment = JSON.parse($("enrichment").textContent);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const range = (count) => Array.from({ length: count }, (_, i) => i);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** At most `limit` items, at even steps. */
function thin(items, limit) {
  if (items.length <= limit) return items;
  return range(limit).map((i) => items[Math.floor((i * items.length) / limit)]);
}

/** The lowest and the highest number in some arrays, NaN aside. */
function extent(arrays) {
  let [low, high] = [Infinity, -Infinity];
  for (const values of arrays) {
    for (const value of values) {
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  return low <= high ? [low, high] : [0, 0];
}

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

function formatNumber(value) {
  if (Number.isNaN(value)) return "–";
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-3)) return value.toExponential(1);
  return size >= 1000 ? WHOLE.format(value) : String(Number(value.toPrecision(3)));
}

const formatShare = (share) => `${Math.min(Math.round(100 * share), share < 1 ? 99 : 100)}%`;
const plural = (count, noun) => `${WHOLE.format(count)} ${noun}${count === 1 ? "" : "s"}`;

function saveFile(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name.replace(/[^\p{L}\p{N}.]+/gu, "-").toLowerCase() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A field of a tab-separated file, which a spreadsheet will not take for a formula. */
function tableField(text) {
  const inert = /^\s*([=@]|[+-].)/s.test(text) && Number.isNaN(Number(text)) ? `'${text}` : text;
  return /["\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Save lines, each a list of texts, as NAME.tsv. */
function saveTable(name, lines) {
  const text = lines.map((fields) => `${fields.map(tableField).join("\t")}\n`).join("");
  saveFile(`${name}.tsv`, new Blob([text], { type: "text/tab-separated-values" }));
}

/** Where a pointer event is, from the top left corner of an element. */
function pointIn(target, event) {
  const box = target.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

/** Follow the pointer with the lines that `describe(x, y)` gives, if it gives any. */
function addTooltip(target, describe) {
  const tooltip = $("tooltip");
  target.addEventListener("pointerleave", () => (tooltip.hidden = true));
  target.addEventListener("pointermove", (event) => {
    const lines = describe(...pointIn(target, event));
    tooltip.hidden = !lines;
    if (!lines) return;
    tooltip.textContent = lines.filter(Boolean).join("\n");
    const room = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
    tooltip.style.left = `${Math.min(event.clientX + 14, room)}px`;
    tooltip.style.top = `${Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight)}px`;
  });
}

/** Draw again whenever the page's width changes. */
function onResize(draw) {
  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (width === document.body.clientWidth) return;
    width = document.body.clientWidth;
    requestAnimationFrame(draw);
  }).observe(document.body);
}
