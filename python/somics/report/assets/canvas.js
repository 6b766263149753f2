// Drawing on canvases: sharp pixels, text, axes and lines.

const INK = "#1d2430";
const MUTED = "#5c6674";
const GRID = "#e2e5ea";
const ACCENT = "#24619c";
const FONT = getComputedStyle(document.body).fontFamily;
const MAX_CANVAS_PIXELS = 16e6; // Safari draws nothing on a larger canvas.

/** Size and clear a canvas; its context then counts in CSS pixels. */
function prepareCanvas(canvas, width, height, density = devicePixelRatio) {
  const ratio = Math.min(density, Math.sqrt(MAX_CANVAS_PIXELS / (width * height)));
  canvas.width = Math.max(1, Math.round(width * ratio));
  canvas.height = Math.max(1, Math.round(height * ratio));
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  context.scale(ratio, ratio);
  context.font = `11px ${FONT}`;
  context.textBaseline = "middle";
  context.lineJoin = context.lineCap = "round";
  return context;
}

/** The width that a canvas has in its card. */
function widthFor(canvas) {
  const { paddingLeft } = getComputedStyle(canvas.parentElement);
  return Math.max(120, canvas.parentElement.clientWidth - 2 * parseFloat(paddingLeft));
}

function drawText(context, text, x, y, align = "left", color = MUTED) {
  context.textAlign = align;
  context.fillStyle = color;
  context.fillText(text, x, y);
}

function drawTurnedText(context, text, x, y, angle, align) {
  context.save();
  context.translate(x, y);
  context.rotate(angle);
  drawText(context, text, 0, 0, align);
  context.restore();
}

const shorten = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
const widest = (context, texts) => Math.max(0, ...texts.map((t) => context.measureText(t).width));

function stroke(context, path, color, width) {
  context.strokeStyle = color;
  context.lineWidth = width;
  context.stroke(path);
}

/** Fill a circle, and return its path. */
function fillCircle(context, x, y, radius, color) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  context.fillStyle = color;
  context.fill(path);
  return path;
}

/** A path through values, which `x(index)` and `y(value)` place. NaN breaks it. */
function linePath(values, x, y) {
  const path = new Path2D();
  values.forEach((value, i) => {
    if (Number.isNaN(value)) return;
    const starts = i === 0 || Number.isNaN(values[i - 1]);
    if (starts) path.moveTo(x(i) - 0.01, y(value)); // So that a lone value leaves a dot.
    path.lineTo(x(i), y(value));
  });
  return path;
}

/** A linear map from an interval of values to one of pixels. */
function linear([low, high], [start, end]) {
  return (value) => start + (high > low ? (value - low) / (high - low) : 0.5) * (end - start);
}

/** About four round numbers between two values. */
function ticks([low, high]) {
  if (!(high > low)) return [low];
  const unit = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = unit * [1, 2, 5, 10].find((factor) => (high - low) / (unit * factor) <= 5.5);
  const first = Math.ceil(low / step);
  return range(Math.floor(high / step) - first + 1).map((i) => (first + i) * step);
}

/** Draw labelled grid lines between some limits, and return where a value lies. */
function drawLevels(context, limits, [left, right], [bottom, top], format = formatNumber) {
  const y = linear(limits, [bottom, top]);
  for (const level of ticks(limits)) {
    context.fillStyle = GRID;
    context.fillRect(left, Math.round(y(level)), right - left, 1);
    drawText(context, format(level), left - 6, y(level), "right");
  }
  return y;
}

/**
 * Draw the axes for lines over named positions, and return how to place and find things.
 * The `positions` rise, by default in steps of 1 from 0. `titles` name the two axes.
 */
function lineChart(canvas, height, names, limits, options = {}) {
  const { positions = range(names.length), titles: [across, up] = [] } = options;
  const width = widthFor(canvas);
  const context = prepareCanvas(canvas, width, height);
  const labels = names.map((name) => shorten(name, 15));
  const labelWidth = widest(context, thin(labels, 50));
  const turned = labelWidth > 24 && (labelWidth + 8) * names.length > width - 50;
  const margin = widest(context, ticks(limits).map(formatNumber)) + (up ? 26 : 10);
  const left = Math.max(margin, 0.7 * labelWidth);
  const right = width - (turned ? 6 : 4 + labelWidth / 2);
  const bottom = height - (turned ? 0.72 * labelWidth + 16 : 22) - (across ? 14 : 0);
  const x = linear([positions[0], positions.at(-1)], [left, right]);
  const y = drawLevels(context, limits, [left, right], [bottom, 8]);
  let free = -Infinity; // A label that would touch the last one is left out.
  positions.map(x).forEach((at, i) => {
    const half = turned ? 7 : widest(context, [labels[i]]) / 2 + 3;
    if (at - half < free) return;
    free = at + half;
    if (turned) drawTurnedText(context, labels[i], at + 2, bottom + 9, -Math.PI / 4, "right");
    else drawText(context, labels[i], at, bottom + 14, "center");
  });
  if (across) drawText(context, across, (left + right) / 2, height - 7, "center");
  if (up) drawTurnedText(context, up, 6, bottom / 2 + 4, -Math.PI / 2, "center");
  const indexAt = (pixel) => {
    const gaps = positions.map((position) => Math.abs(x(position) - pixel));
    return gaps.indexOf(extent([gaps])[0]);
  };
  return { context, x, y, bottom, indexAt };
}
