// Scales: looking a code up, and legends on the page and in a saved picture.
// Every code and colour comes from colors.py.

const NO_VALUE = data.no_value.code;
const colorOf = (scale, code) => scale.colors[code] ?? data.no_value.color;
const channels = (color) => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));

function inkOn(color) {
  const [red, green, blue] = channels(color);
  return 0.299 * red + 0.587 * green + 0.114 * blue < 140 ? "#ffffff" : INK;
}

/** The value that a code stands for on a ramp. */
function rampValue({ low, high }, code) {
  return code === NO_VALUE ? NaN : low + ((high - low) * code) / (NO_VALUE - 1);
}

/** The code of a value on a ramp, as `colors.ramp_codes` gives it. */
function rampCode({ low, high }, value) {
  if (Number.isNaN(value)) return NO_VALUE;
  return Math.round(clamp(linear([low, high], [0, NO_VALUE - 1])(value), 0, NO_VALUE - 1));
}

function swatch(background, className = "swatch") {
  const node = element("span", { className });
  node.style.background = background;
  return node;
}

/** The entries of a scale's legend. Given `codes`, it also explains a lack of value. */
function legendEntries(scale, codes = []) {
  const entries = scale.labels?.map((label, code) => ({ label, code, color: scale.colors[code] }));
  const ramp = {
    before: formatNumber(scale.low),
    stops: range(17).map((i) => scale.colors[Math.round((i / 16) * (NO_VALUE - 1))]),
    label: [formatNumber(scale.high), scale.unit].filter(Boolean).join(" "),
  };
  return [...(entries ?? [ramp]), ...(codes.includes(NO_VALUE) ? [data.no_value] : [])];
}

/** Fill a legend. With `pick(code, event)`, its categories are buttons. */
function showLegend(target, entries, pick) {
  const item = ({ before, stops, color, label, code }) => {
    if (stops) {
      const ramp = swatch(`linear-gradient(90deg, ${stops})`, "swatch ramp");
      return element("span", {}, before, ramp, label);
    }
    if (!pick || code === undefined) return element("span", {}, swatch(color), label);
    const onclick = (event) => pick(code, event);
    return element("button", { onclick, title: "Select these" }, swatch(color), label);
  };
  target.replaceChildren(...entries.map(item));
}

/** Draw a legend in lines of some width, and return its height. */
function drawLegend(context, entries, width) {
  let [x, y] = [0, 8];
  context.font = `12px ${FONT}`;
  for (const { before = "", stops, color, label } of entries) {
    const lead = before ? widest(context, [before]) + 6 : 0;
    const size = stops ? 160 : 12;
    const length = lead + size + 6 + widest(context, [label]);
    if (x > 0 && x + length > width) [x, y] = [0, y + 20];
    drawText(context, before, x, y, "left", INK);
    drawText(context, label, x + lead + size + 6, y, "left", INK);
    const fill = context.createLinearGradient(x + lead, 0, x + lead + size, 0);
    const colors = stops ?? [color, color];
    colors.forEach((stop, i) => fill.addColorStop(i / (colors.length - 1), stop));
    const box = new Path2D();
    box.rect(x + lead, y - 6, size, 12);
    context.fillStyle = fill;
    context.fill(box);
    stroke(context, box, MUTED, 0.4);
    x += length + 16;
  }
  return y + 8;
}

/** Save what `draw(context)` draws as a PNG fit for print, under a title and over a legend. */
function savePicture(title, entries, width, height, draw) {
  const [margin, top] = [16, 44];
  const canvas = element("canvas");
  const inner = Math.max(width, 360);
  const legendHeight = drawLegend(canvas.getContext("2d"), entries, inner);
  const size = [inner + 2 * margin, top + height + legendHeight + 2 * margin];
  const context = prepareCanvas(canvas, ...size, 3);
  context.fillStyle = "#ffffff";
  context.fillRect(0, 0, ...size);
  context.translate(margin, top);
  draw(context);
  context.font = `600 15px ${FONT}`;
  drawText(context, title, 0, -20, "left", INK);
  context.translate(0, height + margin);
  drawLegend(context, entries, inner);
  canvas.toBlob((blob) => saveFile(`${title}.png`, blob));
}
