// The page of a classifier or a regressor: its predictions, and its rules if it has any.

function showRules({ count, columns }) {
  const query = $("rule-filter").value.trim().toLowerCase();
  const [classes, texts] = ["class", "rule"].map((name) => columns.find((c) => c.name === name));
  const found = classes.levels.some((level) => level.toLowerCase() === query)
    ? (rule) => cellText(classes, rule).toLowerCase() === query
    : (rule) => cellText(texts, rule).toLowerCase().includes(query);
  const shown = range(count).filter(found);
  const condition = (text) => {
    const [, name, limits] = text.match(/^(.*?)( = \S+| \S+ to \S+|)$/s);
    return element("span", {}, element("b", {}, name), limits);
  };
  const cell = (column, rule) =>
    column === texts
      ? element("td", { className: "rule" }, ...cellText(column, rule).split("; ").map(condition))
      : tableCell(column, rule);
  $("rule-count").textContent = plural(shown.length, "region");
  fillTable($("rules"), columns, shown, (rule) =>
    element("tr", {}, ...columns.map((column) => cell(column, rule))),
  );
}

const showAll = () => showMembers({ title: "Predictions", members: allRows, total: rows.total });
onSearch(showMembers, showAll);
showAll();
$("rules-card").hidden = !data.rules;
if (data.rules) {
  $("rule-filter").oninput = () => showRules(data.rules);
  showRules(data.rules);
}
