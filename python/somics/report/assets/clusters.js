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

const heatLegend = [
  ...legendEntries({ ...data.heatmap.scale, unit: "SD" }, data.heatmap.codes),
  ...data.colorings.slice(1).flatMap(({ scale }) => legendEntries(scale)),
];
$("projection-caption").textContent = data.projection.caption;
showLegend($("legend"), heatLegend);
data.colorings.forEach(({ title }, i) => $("color-by").add(new Option(title, i)));
$("color-by").onchange = () => drawProjection();
$("color-by").parentElement.hidden = data.colorings.length < 2;
$("save").onclick = () =>
  savePicture("Heat map", heatLegend, heatMap.width, heatMap.height, (c) => heatMap.paint(c));
const marker = ([name, raised, dependency]) => [`${raised ? "▲" : "▼"} ${name}`, dependency];
showClusterCards(data.clusters, selectCluster, (c) => figureList(data.markers[c].map(marker)));
onSearch(list, selectCluster);
selectCluster();
onResize(draw);
