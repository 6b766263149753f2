// How well the clusters hold: the consensus matrix, and the curve over the number of clusters.

function drawConsensus(canvas) {
  const { rows: order, codes, scale } = data.consensus;
  const [strip, side] = [12, Math.min(widthFor(canvas), 420)];
  const cell = (side - strip - 3) / order.length;
  const edge = (i) => Math.round(strip + 3 + i * cell); // Whole pixels, which leave no seams.
  const context = prepareCanvas(canvas, side, side);
  const [{ codes: clusters, scale: clusterScale }] = data.colorings;
  order.forEach((row, i) => {
    const size = edge(i + 1) - edge(i);
    context.fillStyle = colorOf(clusterScale, clusters[row]);
    context.fillRect(edge(i), 0, size, strip);
    context.fillRect(0, edge(i), strip, size);
    for (let j = 0; j < order.length; j++) {
      context.fillStyle = colorOf(scale, codes[i * order.length + j]);
      context.fillRect(edge(j), edge(i), edge(j + 1) - edge(j), size);
    }
  });
  canvas.describe = (x, y) => {
    const [i, j] = [y, x].map((pixel) => Math.floor((pixel - strip - 3) / cell));
    if (!(i in order && j in order)) return null;
    const share = rampValue(scale, codes[i * order.length + j]);
    const pair = `${rows.names[order[i]]} and ${rows.names[order[j]]}`;
    return [pair, !Number.isNaN(share) && `Together in ${formatShare(share)} of the resamples`];
  };
}

const CURVES = [
  { name: "stability", label: "Stability", color: ACCENT },
  { name: "null_stability", label: "Stability without clusters", color: "#8a94a3" },
  { name: "score", label: "Score", color: "#d55e00" },
];

function drawCurve(canvas) {
  const { counts, chosen } = data.curve;
  const limits = extent([[0, 1], ...CURVES.map(({ name }) => data.curve[name])]);
  const { context, x, y, bottom, indexAt } = lineChart(canvas, 300, counts.map(String), limits);
  if (counts.includes(chosen)) {
    context.fillStyle = "#e8f0f8";
    context.fillRect(x(counts.indexOf(chosen)) - 6, 0, 12, bottom);
  }
  for (const { name, color } of CURVES) stroke(context, linePath(data.curve[name], x, y), color, 2);
  canvas.describe = (pixel) => {
    const at = indexAt(pixel);
    const line = ({ name, label }) => `${label}: ${formatNumber(data.curve[name][at])}`;
    return [plural(counts[at], "cluster"), ...CURVES.map(line)];
  };
}

/** Draw a canvas, if the page has it, now and whenever the page's width changes. */
function showChart(id, draw, entries) {
  const canvas = $(id);
  if (!canvas) return;
  showLegend($(`${id}-legend`), entries());
  addTooltip(canvas, (x, y) => canvas.describe(x, y));
  draw(canvas);
  onResize(() => draw(canvas));
}

showChart("consensus", drawConsensus, () => legendEntries(data.consensus.scale));
showChart("curve", drawCurve, () => CURVES);
