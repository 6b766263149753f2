// A study of cells: the populations' medians, and the cells of the one that is chosen.

const study = data.study;
const FAINT = "#c9ced6";
const studyCells = study.sizes.reduce((sum, size) => sum + size, 0);
const population = { chosen: study.order[0], listeners: [] };
const formatPercent = (share) => `${formatNumber(100 * share)}%`;

function choosePopulation(cluster) {
  population.chosen = cluster;
  for (const row of document.querySelectorAll(".matrix tbody tr")) {
    row.ariaCurrent = Number(row.dataset.cluster) === cluster;
  }
  population.listeners.forEach((draw) => draw());
}

/** Fill a table with a line per cluster: its name, what `lead` gives, and a `cell` per feature. */
function showMatrix(table, headings, names, gapAt, lead, cell) {
  const gap = (i) => (i === gapAt ? " state" : "");
  const marker = (name, i) =>
    element("th", { className: `marker${gap(i)}` }, element("span", {}, name));
  const line = (cluster) => {
    const chip = element("button", { className: "chip" }, swatch(study.colors[cluster]));
    chip.append(study.labels[cluster]);
    const cells = names.map((_, i) => {
      const { color, text = "", ...properties } = cell(cluster, i);
      const box = element("td", { className: `cell${gap(i)}`, ...properties }, text);
      Object.assign(box.style, { background: color, color: inkOn(color) });
      return box;
    });
    const onclick = () => choosePopulation(cluster);
    const row = element("tr", { onclick }, element("th", {}, chip), ...lead(cluster), ...cells);
    row.dataset.cluster = cluster;
    row.ariaCurrent = cluster === population.chosen;
    return row;
  };
  const head = [...headings.map((text) => element("th", {}, text)), ...names.map(marker)];
  table.replaceChildren(
    element("thead", {}, element("tr", {}, ...head)),
    element("tbody", {}, ...study.order.map(line)),
  );
}

const nameInputs = study.labels.map((label, cluster) =>
  element("input", { value: study.names?.[cluster] ?? "", ariaLabel: `Name of ${label}` }),
);

function showPopulations() {
  const largest = Math.max(...study.sizes);
  const lead = (cluster) => {
    const size = study.sizes[cluster];
    const meter = element("span", { className: "meter" });
    meter.style.setProperty("--share", `${(100 * size) / largest}%`);
    return [
      element("td", {}, nameInputs[cluster]),
      element("td", { className: "number" }, WHOLE.format(size)),
      element("td", { className: "number share" }, meter, formatPercent(size / studyCells)),
    ];
  };
  const cell = (cluster, marker) => {
    const at = cluster * study.markers.length + marker;
    const title = `${study.markers[marker]}: median ${formatNumber(study.medians[at])}`;
    return { color: colorOf(study.ramp, study.heat[at]), title };
  };
  const headings = ["", "Name", "Cells", "Share"];
  showMatrix($("populations"), headings, study.markers, study.lineage, lead, cell);
}

function downloadNames() {
  const lines = nameInputs.map((input, cluster) => [String(cluster), input.value.trim()]);
  saveTable("names", [["cluster", "name"], ...lines]);
}

function drawDistributions() {
  const [width, height, count] = [104, 44, study.labels.length];
  const figure = (name, marker) => {
    const of = (cluster) => {
      const start = (marker * count + cluster) * study.bins;
      return study.histograms.subarray(start, start + study.bins);
    };
    const all = range(study.bins).map((bin) => study.order.reduce((n, c) => n + of(c)[bin], 0));
    const canvas = element("canvas");
    const context = prepareCanvas(canvas, width, height);
    const x = linear([0, study.bins - 1], [0, width]);
    const area = (counts, color) => {
      // Roots keep a small positive peak in sight beside a tall negative one.
      const heights = Array.from(counts, Math.sqrt);
      const path = linePath(heights, x, linear([0, Math.max(...heights, 1)], [height, 2]));
      path.lineTo(width, height);
      path.lineTo(0, height);
      context.fillStyle = color;
      context.fill(path);
      return path;
    };
    area(all, GRID);
    stroke(context, area(of(population.chosen), `${study.colors[population.chosen]}b0`), INK, 0.6);
    return element("figure", {}, name, canvas);
  };
  $("distributions-title").textContent = `Markers of ${study.labels[population.chosen]}`;
  $("distributions").replaceChildren(...study.markers.map(figure));
}

function drawScatter() {
  const [width, height, left, bottom] = [widthFor($("scatter")), 380, 56, 344];
  const context = prepareCanvas($("scatter"), width, height);
  const [across, up] = [$("scatter-x"), $("scatter-y")].map((menu) => menu.selectedIndex);
  drawLevels(context, study.limits[up], [left, width], [bottom, 4]);
  for (const level of ticks(study.limits[across])) {
    const at = linear(study.limits[across], [left, width - 8])(level);
    drawText(context, formatNumber(level), at, bottom + 12, "center");
  }
  drawText(context, study.markers[across], (left + width) / 2, height - 7, "center", INK);
  drawTurnedText(context, study.markers[up], 7, bottom / 2, -Math.PI / 2, "center");
  const x = linear([0, NO_VALUE - 1], [left, width - 8]);
  const y = linear([0, NO_VALUE - 1], [bottom, 4]);
  const [owners, all] = [study.point_clusters, $("scatter-all").checked];
  for (const onTop of [false, true]) {
    owners.forEach((cluster, i) => {
      const [a, b] = [across, up].map((marker) => study.points[marker * owners.length + i]);
      if ((cluster === population.chosen) !== onTop || a === NO_VALUE || b === NO_VALUE) return;
      context.fillStyle = all || onTop ? study.colors[cluster] : FAINT;
      context.fillRect(x(a) - 1, y(b) - 1, 2, 2);
    });
  }
}

let treeCircles = [];

function drawTree() {
  const { tree } = study;
  const [width, height, margin] = [widthFor($("tree")), 400, 12];
  const context = prepareCanvas($("tree"), width, height);
  const x = linear(extent([tree.x]), [margin, width - margin]);
  const y = linear(extent([tree.y]), [margin, height - margin]);
  treeCircles = Array.from(tree.nodes, (node, i) => ({
    node,
    cluster: data.clusters.of_node[node],
    at: [x(tree.x[i]), y(tree.y[i])],
    radius: Math.max(2, 6.5 * Math.sqrt(lattice.hits[node] / MOST_HITS)),
  }));
  const edges = new Path2D();
  treeCircles.forEach(({ at }, i) => {
    edges.moveTo(...at);
    edges.lineTo(...treeCircles[tree.parents[i]].at);
  });
  stroke(context, edges, FAINT, 1);
  for (const { cluster, at, radius } of treeCircles) {
    const circle = fillCircle(context, ...at, radius, study.colors[cluster]);
    const chosen = cluster === population.chosen;
    stroke(context, circle, chosen ? INK : "#ffffff", chosen ? 1.2 : 0.5);
  }
}

function circleAt(x, y) {
  return treeCircles.findLast(({ at, radius }) => Math.hypot(at[0] - x, at[1] - y) < radius + 2);
}

for (const [i, menu] of [$("scatter-x"), $("scatter-y")].entries()) {
  study.markers.forEach((name) => menu.add(new Option(name)));
  menu.selectedIndex = Math.min(i, study.markers.length - 1);
  menu.onchange = drawScatter;
}
$("scatter-all").onchange = drawScatter;
$("download-names").onclick = downloadNames;
$("tree-card").hidden = !study.tree;
$("tree").onclick = (event) => {
  const circle = circleAt(...pointIn($("tree"), event));
  if (circle) choosePopulation(circle.cluster);
};
addTooltip($("tree"), (x, y) => {
  const circle = circleAt(x, y);
  return circle && [study.labels[circle.cluster], plural(lattice.hits[circle.node], "cell")];
});

population.listeners.push(drawDistributions, drawScatter, ...(study.tree ? [drawTree] : []));
showPopulations();
onResize(() => choosePopulation(population.chosen));
