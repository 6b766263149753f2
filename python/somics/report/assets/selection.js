// Choosing nodes with the pointer and the keyboard.

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const addsToSelection = (event) => event.shiftKey || event.ctrlKey || event.metaKey;

/** The nodes in the block that two nodes span. */
function blockBetween(first, second) {
  const between = (of, node) => (of(node) - of(first)) * (of(node) - of(second)) <= 0;
  return nodes.filter((node) => between(rowOf, node) && between(columnOf, node));
}

/**
 * Listen on the map. `map` has `selected`, `cursor` and `nodeAt(x, y)`; it is told to
 * `mark(nodes)` during a drag, and to `select(nodes)` when the choice is made.
 */
function listenForSelection(target, map) {
  let drag = null;
  const nodeUnder = (event) => map.nodeAt(...pointIn(target, event));
  const dragged = () => {
    const chosen = new Set([...drag.kept, ...blockBetween(drag.first, drag.last)]);
    if (drag.first === drag.last && drag.kept.has(drag.first)) chosen.delete(drag.first);
    return chosen;
  };
  target.addEventListener("pointerdown", (event) => {
    const node = nodeUnder(event);
    if (node < 0 || event.button !== 0) return;
    drag = { first: node, last: node, kept: addsToSelection(event) ? map.selected : new Set() };
    target.setPointerCapture(event.pointerId);
  });
  target.addEventListener("pointermove", (event) => {
    const node = nodeUnder(event);
    if (!drag || node < 0 || node === drag.last) return;
    drag.last = node;
    map.mark(dragged());
  });
  target.addEventListener("pointerup", () => {
    if (!drag) return;
    map.cursor = drag.last;
    map.select(dragged());
    drag = null;
  });
  target.addEventListener("pointercancel", () => {
    drag = null; // A finger is scrolling the page.
    map.mark(map.selected);
  });
  target.addEventListener("keydown", (event) => {
    if (event.key === "Escape") map.select(new Set());
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const [down, across] = ARROWS[event.key];
    const row = clamp(rowOf(map.cursor) + down, 0, lattice.rows - 1);
    const column = clamp(columnOf(map.cursor) + across, 0, lattice.columns - 1);
    map.cursor = nodeOf(row, column);
    map.select(new Set([...(addsToSelection(event) ? map.selected : []), map.cursor]));
  });
}
