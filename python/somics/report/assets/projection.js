// The rows on their first two principal components.

class Projection {
  constructor(canvas, pick) {
    this.canvas = canvas;
    addTooltip(canvas, (x, y) => {
      const row = this.rowAt(x, y);
      return row === undefined ? null : describeRow(row);
    });
    canvas.onclick = (event) => pick(rows.groups[this.rowAt(...pointIn(canvas, event))]);
  }

  rowAt(x, y) {
    let [nearest, reach] = [undefined, 12];
    for (const point of this.points) {
      const distance = Math.hypot(point.x - x, point.y - y);
      if (distance < reach) [nearest, reach] = [point.row, distance];
    }
    return nearest;
  }

  /** Draw the points; those that are not among the `members` are faint. */
  draw({ codes, scale }, members) {
    const { rows: shown, first, second, shares } = data.projection;
    const [width, height] = [widthFor(this.canvas), 260];
    const context = prepareCanvas(this.canvas, width, height);
    const x = linear(extent([first]), [32, width - 10]);
    const y = linear(extent([second]), [height - 32, 10]);
    const frame = new Path2D();
    frame.rect(20.5, 0.5, width - 21, height - 21);
    stroke(context, frame, GRID, 1);
    const title = (axis) => `PC ${axis + 1} (${formatShare(shares[axis])} of the variance)`;
    drawText(context, title(0), width / 2 + 10, height - 8, "center");
    drawTurnedText(context, title(1), 8, height / 2 - 10, -Math.PI / 2, "center");

    const radius = clamp(45 / Math.sqrt(shown.length), 1.5, 4.5);
    const wanted = new Set(members);
    this.points = Array.from(shown, (row, i) => ({ row, x: x(first[i]), y: y(second[i]) }));
    for (const point of this.points) {
      context.globalAlpha = wanted.has(point.row) ? 1 : 0.18;
      const dot = fillCircle(context, point.x, point.y, radius, colorOf(scale, codes[point.row]));
      if (radius > 2.5) stroke(context, dot, "#1d243080", 0.6);
      if (shown.length > 16) continue;
      const [shift, align] = point.x > width / 2 ? [-7, "right"] : [7, "left"];
      drawText(context, shorten(rows.names[point.row], 16), point.x + shift, point.y, align);
    }
  }
}
