// Every feature as a small portrait. Each is painted when it first scrolls into the frame.

function showGallery(pick) {
  const kind = $("gallery-view").value;
  const view = kind === "plane" ? planeView : featureView;
  const aspect = clamp(MAP_WIDTH / MAP_HEIGHT, 0.5, 6);
  const paint = (entries, observer) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      paintPortrait(target.firstChild, view(Number(target.value)));
      observer.unobserve(target);
    }
  };
  const observer = new IntersectionObserver(paint, { root: $("gallery") });
  const portrait = (feature) => {
    const name = features.names[feature];
    const canvas = element("canvas", { width: 1, height: 1 });
    canvas.style.aspectRatio = aspect;
    const properties = { value: feature, title: name, onclick: () => pick(kind, feature) };
    const button = element("button", properties, canvas, element("span", {}, name));
    observer.observe(button);
    return button;
  };
  const side = features.listed.length > 30 ? 84 : 124;
  $("gallery").style.setProperty("--portrait", `${side * Math.sqrt(aspect)}px`);
  $("gallery").replaceChildren(...Array.from(features.listed, portrait));
}

function markPortrait(feature) {
  for (const button of $("gallery").children) button.ariaPressed = Number(button.value) === feature;
}
