// The page of a classifier: its predictions, and its rules if it has any.

function showRules({ count, columns }) {
  const query = $("rule-filter").value.trim().toLowerCase();
  const found = (rule) =>
    columns.some((column) => column.levels && cellText(column, rule).toLowerCase().includes(query));
  const shown = range(count).filter(found);
  const condition = (text) => {
    const [, name, limits] = text.match(/^(.*?)( = \S+| \S+ to \S+|)$/s);
    return element("span", {}, element("b", {}, name), limits);
  };
  const cell = (column, rule) =>
    column.name === "rule"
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
