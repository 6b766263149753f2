// The bins of an assembly: their table, and the contigs by GC and depth. Both select on the map.
{
  const [gc, length, level] = ["GC", "length", data.bins.against].map((n) => columnNamed(n).values);
  const bins = columnNamed("bin"); // There is none if no bin was found.
  const binOf = (row) => (bins ? cellText(bins, row) : "");
  const scale = data.annotations.find((view) => view.title === "bin")?.scale;
  const colors = new Map(scale?.labels.map((label, code) => [label, scale.colors[code]]));
  const binColor = (name) => colors.get(name) ?? (name ? colors.get("Others") : "#b9bec6");
  const heights = Array.from(level, (value) => Math.log10(value + 1));
  const canvas = $("contigs");
  let [points, selected, corner] = [[], [], null];

  function drawAxes(context, width, height) {
    const [across, up] = [extent([gc]), extent([heights])];
    const [x, y] = [linear(across, [64, width - 12]), linear(up, [height - 42, 10])];
    const grid = new Path2D();
    for (const tick of ticks(across)) {
      grid.rect(x(tick), 4, 0, height - 38);
      drawText(context, `${formatNumber(100 * tick)}%`, x(tick), height - 26, "center");
    }
    for (const tick of [0, ...range(8).flatMap((power) => [1, 2, 5].map((n) => n * 10 ** power))]) {
      const at = Math.log10(tick + 1);
      if (at < up[0] || at > up[1]) continue;
      grid.rect(58, y(at), width - 58, 0);
      drawText(context, formatNumber(tick), 54, y(at), "right");
    }
    stroke(context, grid, GRID, 1);
    drawText(context, "GC", width / 2 + 26, height - 8, "center");
    drawTurnedText(context, data.bins.against, 6, height / 2 - 16, -Math.PI / 2, "center");
    return [x, y];
  }

  function draw() {
    const size = [widthFor(canvas), 430];
    const context = prepareCanvas(canvas, ...size);
    const [x, y] = drawAxes(context, ...size);
    points = allRows.map((row) => [x(gc[row]), y(heights[row])]);
    const radius = (row) => clamp(Math.sqrt(length[row] / 2500), 1.2, 7);
    const dot = (row) => fillCircle(context, ...points[row], radius(row), binColor(binOf(row)));
    context.globalAlpha = 0.55;
    allRows.forEach(dot);
    context.globalAlpha = 1;
    for (const row of selected) stroke(context, dot(row), INK, 0.7);
  }

  function showBins() {
    const names = ["Bases", "Contigs", "N50", "GC", ...(level === length ? [] : ["Depth"])];
    const headings = [{ name: "Bin", levels: true }, ...names.map((name) => ({ name }))];
    fillTable($("bins"), headings, data.bins.table, ({ bin, bases, contigs, n50, gc, depth }) => {
      const name = `bin ${bin}`;
      const texts = [...[bases, contigs, n50].map(WHOLE.format), `${(100 * gc).toFixed(1)}%`];
      if (depth !== undefined) texts.push(formatNumber(depth));
      const chip = element("button", { className: "chip link" }, swatch(binColor(name)), name);
      const cells = texts.map((text) => element("td", { className: "number" }, text));
      const onclick = () => map.selectRows(`Bin ${bin}`, allRows.filter((r) => binOf(r) === name));
      return element("tr", { onclick }, element("td", {}, chip), ...cells);
    });
  }

  function inBox(event) {
    const end = pointIn(canvas, event);
    const between = (at, axis) => (at - corner[axis]) * (at - end[axis]) <= 0;
    return allRows.filter((row) => points[row].every(between));
  }

  canvas.onpointerdown = (event) => {
    corner = pointIn(canvas, event);
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!corner) return;
    selected = inBox(event);
    draw();
  };
  canvas.onpointerup = (event) => corner && map.selectRows("Selected contigs", inBox(event));
  canvas.onlostpointercapture = () => (corner = null);
  addTooltip(canvas, (x, y) => {
    const row = points.findLastIndex(([left, top]) => Math.hypot(left - x, top - y) < 4);
    return row < 0 || corner ? null : describeRow(row);
  });
  $("save-names").onclick = () => {
    const lines = selected.map((row) => `${rows.names[row]}\n`);
    saveFile(`${$("selection-title").textContent}.txt`, new Blob(lines, { type: "text/plain" }));
  };

  // Whatever is selected on the map shows in the plot too.
  map.listeners.push((_, members) => {
    selected = members;
    $("save-names").disabled = selected.length === 0;
    draw();
  });
  showBins();
  map.select(map.picked);
  onResize(draw);
}
