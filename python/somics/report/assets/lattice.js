// The map's cells: where they lie, and how they are painted. Row 0 is at the top.

const lattice = data.lattice;
const nodes = range(lattice.rows * lattice.columns);
const rowOf = (node) => Math.floor(node / lattice.columns);
const columnOf = (node) => node % lattice.columns;
const shiftOf = (row) => (lattice.hexagonal && row % 2 ? 0.5 : 0);
const MOST_HITS = extent([lattice.hits])[1];

/** The node at a row and a column, or -1 outside the map. */
function nodeOf(row, column) {
  const inside = row >= 0 && row < lattice.rows && column >= 0 && column < lattice.columns;
  return inside ? row * lattice.columns + column : -1;
}

// In cell widths: a cell's corners around its centre, and the whole map's size.
const CORNERS = lattice.corners;
const HALF_HEIGHT = Math.max(...CORNERS.map(([, y]) => y));
const ROW_STEP = lattice.hexagonal ? Math.sqrt(3) / 2 : 1;
const MAP_WIDTH = lattice.columns + (lattice.rows > 1 ? shiftOf(1) : 0);
const MAP_HEIGHT = (lattice.rows - 1) * ROW_STEP + 2 * HALF_HEIGHT;

const centerOf = (node) => [
  columnOf(node) + shiftOf(rowOf(node)) + 0.5,
  rowOf(node) * ROW_STEP + HALF_HEIGHT,
];

/** The node whose cell holds a point, or -1. */
function nodeAt(x, y) {
  const above = Math.floor((y - HALF_HEIGHT) / ROW_STEP);
  const [first, second] = [above, above + 1].map((row) => {
    const column = Math.floor(x - shiftOf(row));
    const gap = Math.hypot(column + shiftOf(row) + 0.5 - x, row * ROW_STEP + HALF_HEIGHT - y);
    return { row, column, gap };
  });
  const { row, column } = first.gap <= second.gap ? first : second;
  return nodeOf(row, column);
}

// Each side of a cell: its ends, and the steps in rows and columns to the cell across it, from an
// even and from an odd row.
const SIDES = CORNERS.map((start, i) => {
  const end = CORNERS[(i + 1) % CORNERS.length];
  const down = Math.round((start[1] + end[1]) / ROW_STEP);
  const across = (row) => Math.round(start[0] + end[0] + shiftOf(row) - shiftOf(row + down));
  return { start, end, down, across: [across(0), across(1)] };
});

const MAP_MARGIN = 3; // Pixels, for the outlines of the outer cells.
const mapSize = (cell) => [MAP_WIDTH, MAP_HEIGHT].map((span) => span * cell + 2 * MAP_MARGIN);
const pixelOf = (node, cell) => centerOf(node).map((at) => at * cell + MAP_MARGIN);

/** The sides of some nodes' cells for which `parted(node, neighbor)` holds; -1 is the outside. */
function borderPath(members, cell, parted) {
  const path = new Path2D();
  for (const node of members) {
    for (const { start, end, down, across } of SIDES) {
      const neighbor = nodeOf(rowOf(node) + down, columnOf(node) + across[rowOf(node) % 2]);
      if (!parted(node, neighbor)) continue;
      const [x, y] = pixelOf(node, cell);
      path.moveTo(x + start[0] * cell, y + start[1] * cell);
      path.lineTo(x + end[0] * cell, y + end[1] * cell);
    }
  }
  return path;
}

function paintCells(context, cell, { codes, scale }) {
  // Small cells overlap a little, or the page would show through their smoothed edges.
  const size = cell < 9 ? cell + 0.7 : cell;
  context.lineWidth = cell < 16 ? 0.5 : 1;
  for (const node of nodes) {
    const [x, y] = pixelOf(node, cell);
    context.beginPath();
    for (const corner of CORNERS) context.lineTo(x + corner[0] * size, y + corner[1] * size);
    context.closePath();
    context.fillStyle = colorOf(scale, codes[node]);
    context.fill();
    if (size > cell) continue;
    context.strokeStyle = context.fillStyle === "#ffffff" ? "#d3d8df" : "#ffffff90";
    context.stroke();
  }
}

/** The font size at which the counts fit their cells, or 0 if that is too small to read. */
function countSize(cell) {
  const digits = String(MOST_HITS).length;
  const size = Math.min(13, 0.44 * cell + 1, (1.5 * cell) / digits);
  return size >= 7 ? size : 0;
}

function paintCounts(context, cell, { codes, scale }) {
  const inks = scale.colors.map(inkOn);
  context.font = `${countSize(cell)}px ${FONT}`;
  for (const node of nodes) {
    if (lattice.hits[node] === 0) continue;
    const [x, y] = pixelOf(node, cell);
    drawText(context, lattice.hits[node], x, y + 0.5, "center", inks[codes[node]] ?? INK);
  }
}

function paintNumbers(context, cell, anchors) {
  context.font = `600 13px ${FONT}`;
  anchors.forEach((node, number) => {
    const [x, y] = pixelOf(node, cell);
    stroke(context, fillCircle(context, x, y, 11, "#ffffff"), INK, 1);
    drawText(context, number, x, y + 0.5, "center", INK);
  });
}

/** What a view outlines and numbers: the clusters, unless it has regions of its own. */
const regionsOf = (view) => view.regions ?? (data.clusters.anchors && data.clusters);

function paintMap(context, cell, view, { counts, outlines }) {
  paintCells(context, cell, view);
  if (counts && countSize(cell)) paintCounts(context, cell, view);
  const { of_node: region, anchors } = regionsOf(view) ?? {};
  if (outlines && region) {
    const parted = (node, other) => other > node && region[node] !== region[other];
    stroke(context, borderPath(nodes, cell, parted), INK, clamp(cell / 20, 0.8, 1.5));
  }
  if (view.numbered) paintNumbers(context, cell, anchors);
}

/** Paint a view with two pixels a node, for CSS to enlarge. */
function paintThumbnail(canvas, { codes, scale }) {
  const image = new ImageData(2 * MAP_WIDTH, lattice.rows);
  const pixels = new Uint32Array(image.data.buffer);
  const bytes = range(NO_VALUE + 1).flatMap((code) => [...channels(colorOf(scale, code)), 255]);
  const palette = new Uint32Array(Uint8Array.from(bytes).buffer);
  for (const node of nodes) {
    const at = rowOf(node) * image.width + 2 * (columnOf(node) + shiftOf(rowOf(node)));
    pixels[at] = pixels[at + 1] = palette[codes[node]];
  }
  Object.assign(canvas, { width: image.width, height: image.height });
  canvas.getContext("2d").putImageData(image, 0, 0);
}
