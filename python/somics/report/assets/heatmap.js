// The heat map: a column per row of the table, grouped by cluster, and a line per feature.
// Above the lines are the rows' certainties as bars, and a strip for each colouring.

const BAR_HEIGHT = 36;
const STRIPS_TOP = BAR_HEIGHT + 4;

class HeatMap {
  constructor(canvas, pick) {
    const { rows: order, names, codes, scale } = data.heatmap;
    this.canvas = canvas;
    addTooltip(canvas, (x, y) => {
      const column = this.columnAt(x);
      if (column < 0) return null;
      const title = data.colorings[Math.floor((y - STRIPS_TOP) / this.stripHeight)]?.title;
      const known = columnNamed(title);
      if (known) return [rows.names[order[column]], `${title}: ${cellText(known, order[column])}`];
      const line = Math.floor((y - this.top) / this.lineHeight);
      const value = formatNumber(rampValue(scale, codes[line * order.length + column]));
      return [...describeRow(order[column]), line in names && `${names[line]}: about ${value} SD`];
    });
    canvas.onclick = (event) => {
      const column = this.columnAt(pointIn(canvas, event)[0]);
      if (column >= 0) pick(rows.groups[order[column]]);
    };
  }

  columnAt(x) {
    return this.lefts.findIndex((left) => x >= left && x < left + this.columnWidth);
  }

  /** Lay the picture out for the room that it has, and draw it with marks under some rows. */
  draw(marked = []) {
    const { rows: order, names } = data.heatmap;
    this.width = widthFor(this.canvas);
    this.labels = names.map((name) => shorten(name, this.width < 500 ? 12 : 26));
    this.strips = data.colorings.map(({ title }) => shorten(title, this.width < 500 ? 12 : 22));
    const context = prepareCanvas(this.canvas, 1, 1);
    this.right = this.width - widest(context, [...this.labels, ...this.strips, "Certainty"]) - 8;
    let gaps = 0;
    const gapsBefore = Array.from(order, (row, i) =>
      i > 0 && rows.groups[row] !== rows.groups[order[i - 1]] ? ++gaps : gaps,
    );
    const gap = Math.min(5, this.right / (5 * gaps));
    this.columnWidth = (this.right - gap * gaps) / order.length;
    this.lefts = gapsBefore.map((count, i) => i * this.columnWidth + count * gap);
    this.stripHeight = data.colorings.length > 6 ? 13 : 18;
    this.top = STRIPS_TOP + 4 + this.stripHeight * data.colorings.length;
    this.lineHeight = clamp(Math.floor(630 / names.length), 11, 100);
    this.bottom = this.top + names.length * this.lineHeight;
    const fit = this.columnWidth >= 7;
    this.rowNames = fit ? Array.from(order, (row) => shorten(rows.names[row], 30)) : [];
    context.font = this.nameFont = `${Math.min(11, Math.floor(this.columnWidth + 1))}px ${FONT}`;
    this.height = this.bottom + (fit ? 12 + widest(context, this.rowNames) : 0);
    const screen = prepareCanvas(this.canvas, this.width, this.height + 10);
    this.paint(screen);
    const wanted = new Set(marked);
    this.band(screen, this.bottom + 3, (row) => (wanted.has(row) ? [INK, 0, 5] : null));
  }

  /** Fill each column with the [color, offset, height] that `bar(row, column)` gives, if any. */
  band(context, top, bar) {
    this.lefts.forEach((left, column) => {
      const [color, offset, height] = bar(data.heatmap.rows[column], column) ?? [];
      if (!color) return;
      context.fillStyle = color;
      // Whole pixels, or the page would show through the smoothed edges.
      const [start, end] = [Math.floor(left), Math.ceil(left + this.columnWidth)];
      context.fillRect(start, top + offset, end - start, height);
    });
  }

  paint(context) {
    const { rows: order, certainty, codes, scale } = data.heatmap;
    const label = (text, y) => drawText(context, text, this.right + 7, y, "left", INK);
    const bar = (share) => [BAR_HEIGHT * (1 - share), BAR_HEIGHT * share];
    this.band(context, 0, () => ["#eef0f3", ...bar(1)]);
    this.band(context, 0, (row) => ["#7f8a99", ...bar(certainty[row])]);
    label("Certainty", BAR_HEIGHT / 2);
    data.colorings.forEach((coloring, i) => {
      const color = (row) => colorOf(coloring.scale, coloring.codes[row]);
      const [top, height] = [STRIPS_TOP + this.stripHeight * i, this.stripHeight - 2];
      this.band(context, top, (row) => [color(row), 0, height]);
      label(this.strips[i], top + height / 2);
    });
    this.labels.forEach((name, line) => {
      const top = this.top + line * this.lineHeight;
      const color = (column) => colorOf(scale, codes[line * order.length + column]);
      this.band(context, top, (_, column) => [color(column), 0, this.lineHeight]);
      label(name, top + this.lineHeight / 2);
    });
    const { colors } = data.clusters.scale;
    for (const cluster of range(data.clusters.sizes.length)) {
      const lefts = this.lefts.filter((_, column) => rows.groups[order[column]] === cluster);
      if (lefts.length * this.columnWidth < 14) continue;
      const ink = inkOn(colors[cluster % colors.length]);
      const middle = (lefts[0] + lefts.at(-1) + this.columnWidth) / 2;
      drawText(context, cluster, middle, STRIPS_TOP + this.stripHeight / 2, "center", ink);
    }
    context.font = this.nameFont;
    this.rowNames.forEach((name, column) => {
      const x = this.lefts[column] + this.columnWidth / 2;
      drawTurnedText(context, name, x, this.bottom + 11, -Math.PI / 2, "right");
    });
  }
}
