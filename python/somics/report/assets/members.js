// The list of rows beside every picture: search, the table and its download.
// A column has `values`; with `levels`, they are positions in that list of texts.

const rows = data.rows;
const allRows = range(rows.names.length);
const columnNamed = (name) => rows.columns.find((column) => column.name === name);
const PAGE_SIZE = 60;

// Three digits, with any trailing zeros, so that a column lines up.
const formatCell = (value) =>
  Math.abs(value) >= 1e-3 && Math.abs(value) < 100 ? value.toPrecision(3) : formatNumber(value);

function cellText({ levels, values }, row, format = formatCell) {
  if (levels) return levels[values[row]] ?? "";
  return values instanceof Float64Array ? format(values[row]) : String(values[row]);
}

/** Lines that say what is known of a row. */
function describeRow(row) {
  const line = (column) => `${column.name}: ${shorten(cellText(column, row), 60)}`;
  return [rows.names[row], ...rows.columns.slice(0, 6).map(line)];
}

/** Fill a table with a line per item, a page at a time as its frame is scrolled. */
function fillTable(table, columns, items, line) {
  const body = element("tbody");
  const frame = table.parentElement;
  const extend = () => {
    const shown = body.childElementCount;
    body.append(...items.slice(shown, shown + PAGE_SIZE).map(line));
  };
  const heading = ({ name, levels }) => element("th", { className: levels ? "" : "number" }, name);
  extend();
  table.replaceChildren(element("thead", {}, element("tr", {}, ...columns.map(heading))), body);
  frame.onscroll = () => frame.scrollTop + 2 * frame.clientHeight > frame.scrollHeight && extend();
  frame.scrollTop = 0;
}

function tableCell(column, row) {
  const text = cellText(column, row);
  return element("td", column.levels ? { title: text } : { className: "number" }, text);
}

function downloadRows(name, members) {
  const exact = (value) => (Number.isNaN(value) ? "" : String(value));
  const line = (row) => [rows.names[row], ...rows.columns.map((c) => cellText(c, row, exact))];
  saveTable(name, [["id", ...rows.columns.map((column) => column.name)], ...members.map(line)]);
}

/**
 * List some rows, out of `total` that belong, in the members' card.
 * `focus(row)` is told which row the reader points at or picks, and then undefined.
 */
function showMembers({ title, members, total = members.length, noun = "row", focus = () => {} }) {
  const partial = members.length < total;
  $("selection-title").textContent = title;
  $("selection-size").textContent = plural(total, noun);
  if (partial) $("selection-size").append(`; this page lists ${WHOLE.format(members.length)}`);
  $("download").disabled = members.length === 0;
  $("download").onclick = () => downloadRows(partial ? `${title} sample` : title, members);
  fillTable($("members"), [{ name: "Name", levels: true }, ...rows.columns], members, (row) => {
    const name = element("td", { title: rows.names[row] }, rows.names[row]);
    const cells = rows.columns.map((column) => tableCell(column, row));
    const line = element("tr", { tabIndex: 0 }, name, ...cells);
    const mark = (current) => () => {
      line.ariaCurrent = current;
      focus(current ? row : undefined);
    };
    line.onpointerenter = line.onfocus = mark(true);
    line.onpointerleave = line.onblur = mark(false);
    return line;
  });
}

const searched = [{ levels: rows.names, values: allRows }, ...rows.columns.filter((c) => c.levels)];

/**
 * The rows that a query finds: those that have it in their name or an annotation, whole matches
 * first. If there is none, the query is a list of whole names.
 */
function findRows(query) {
  const where = (test) => {
    const tested = searched.map((column) => {
      column.lower ??= column.levels.map((level) => level.trim().toLowerCase());
      return [column.lower.map(test), column.values];
    });
    return allRows.filter((row) => tested.some(([passed, values]) => passed[values[row]]));
  };
  const found = new Set([...where((t) => t === query), ...where((t) => t.includes(query))]);
  const names = new Set(query.split(/[\s,;]+/).filter(Boolean));
  return found.size > 0 ? [...found] : where((text) => names.has(text));
}

/** Call `show({title, members, query})` as the reader types, and `reset()` on an empty box. */
function onSearch(show, reset) {
  $("search").oninput = () => {
    const query = $("search").value.trim().toLowerCase();
    if (!query) return reset();
    const members = findRows(query);
    const among = rows.names.length < rows.total ? " among the listed rows" : "";
    show({ title: (members.length > 0 ? "Matches" : "No match") + among, members, query });
  };
}
