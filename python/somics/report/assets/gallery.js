// Many views at once, as small pictures. Each is painted when it first scrolls into the frame.

const GALLERIES = new Map();

/**
 * Offer a kind of picture. `shelves()` gives lists of `items`, each under its `heading`. An item
 * has a `name`, perhaps a `note`, its `view()`, its `value` in a `menu`, and `pick()` for a click.
 */
function addGallery(key, name, shelves, hint) {
  GALLERIES.set(key, { shelves, hint });
  $("gallery-view").add(new Option(name, key));
}

function showGallery() {
  const { shelves, hint } = GALLERIES.get($("gallery-view").value);
  const aspect = clamp(MAP_WIDTH / MAP_HEIGHT, 0.5, 6);
  const paint = (entries, observer) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      paintThumbnail(target.firstChild, target.item.view());
      observer.unobserve(target);
    }
  };
  const observer = new IntersectionObserver(paint, { root: $("gallery") });
  const picture = (item) => {
    const canvas = element("canvas", { width: 1, height: 1 });
    canvas.style.aspectRatio = aspect;
    const button = element("button", { item, title: item.name, onclick: item.pick }, canvas);
    button.append(element("span", {}, item.name));
    if (item.note) button.append(element("span", { className: "hint" }, item.note));
    observer.observe(button);
    return button;
  };
  const filled = shelves().filter(({ items }) => items.length > 0);
  const parts = filled.flatMap(({ heading, items }) => [
    ...(heading ? [element("h3", {}, heading)] : []),
    ...items.map(picture),
  ]);
  const side = parts.length > 30 ? 84 : 124;
  $("gallery").style.setProperty("--thumbnail", `${side * Math.sqrt(aspect)}px`);
  $("gallery").replaceChildren(...parts);
  $("gallery-hint").textContent = hint;
}

/** Mark the picture that these menus are set to. */
function markThumbnail(menus) {
  for (const button of $("gallery").querySelectorAll("button")) {
    const { menu, value } = button.item;
    button.ariaPressed = menus.includes(menu) && menuValue(menu) === value;
  }
}

/** The listed features, by layer, as the tab `key` draws them. */
function featureShelves(key, view) {
  const item = (value) => ({
    name: features.names[value],
    value,
    menu: "feature",
    view: () => view(value),
    pick: () => showFeature(key, value),
  });
  return features.shelves.map(({ heading, listed }) => ({ heading, items: listed.map(item) }));
}

addGallery("plane", "Component planes", () => featureShelves("plane", planeView), features.hint);
addGallery("feature", "Feature maps", () => featureShelves("feature", featureView), features.hint);
