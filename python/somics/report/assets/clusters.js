// The page of a clustering: it holds the chosen rows, and ties the parts together.

let members = allRows;
let selected; // The cluster whose rows these are, if any.
const toggleCluster = (cluster) => selectCluster(cluster === selected ? undefined : cluster);
const heatMap = new HeatMap($("heatmap"), toggleCluster);
const projection = new Projection($("projection"), toggleCluster);

function drawProjection(shown = members) {
  const coloring = data.colorings[$("color-by").value];
  const pick = $("color-by").value === "0" ? toggleCluster : null;
  projection.draw(coloring, shown);
  showLegend($("projection-legend"), legendEntries(coloring.scale), pick);
}

function draw() {
  heatMap.draw(members === allRows ? [] : members);
  drawProjection();
}

function list(selection) {
  ({ members, cluster: selected } = selection);
  const focus = (row) => drawProjection(row === undefined ? members : [row]);
  showMembers({ ...selection, focus });
  showSelectionTerms(new Set(members.map((row) => rows.groups[row])));
  draw();
}

/** List one cluster's rows, or all rows. */
function selectCluster(cluster) {
  $("search").value = "";
  if (!(cluster >= 0)) return list({ title: "All rows", members: allRows, total: rows.total });
  list({
    cluster,
    title: `Cluster ${cluster}`,
    members: allRows.filter((row) => rows.groups[row] === cluster),
    total: data.clusters.sizes[cluster],
  });
}

const valueLegend = legendEntries({ ...data.heatmap.scale, unit: "SD" }, data.heatmap.codes);
const heatLegend = [...valueLegend];
for (const { title, scale, codes, informative } of data.colorings.slice(1)) {
  if (!informative) continue; // Its values are in the tooltip.
  const [entries, line] = [legendEntries(scale, codes), element("dd", { className: "legend" })];
  showLegend(line, entries);
  $("track-legends").append(element("dt", {}, title), line);
  heatLegend.push(...entries.map((entry) => ({ ...entry, label: `${entry.label} (${title})` })));
}
$("projection-caption").textContent = data.projection.caption;
showLegend($("legend"), valueLegend);
data.colorings.forEach(({ title }, i) => $("color-by").add(new Option(title, i)));
$("color-by").onchange = () => drawProjection();
$("color-by").parentElement.hidden = data.colorings.length < 2;
$("save").onclick = () =>
  savePicture("Heat map", heatLegend, heatMap.width, heatMap.height, (c) => heatMap.paint(c));
const marker = ([name, raised, figure]) => [`${raised ? "▲" : "▼"} ${name}`, figure];
showClusterCards(data.clusters, selectCluster, (c) => figureList(data.markers[c].map(marker)));
onSearch(list, selectCluster);
selectCluster();
onResize(draw);
