// The ways to colour the map. A view has a title, a caption, a code per node and a scale, and
// `describe(node)` puts a node's value into words.

const features = data.features;

/** One of several maps that lie end to end, each with a value per node. */
const mapAt = (maps, index) => maps.subarray(index * nodes.length, (index + 1) * nodes.length);

function categoryView(view) {
  return { ...view, describe: (node) => view.scale.labels[view.codes[node]] };
}

/** A view that came ready, with the number behind each ramp colour or each majority. */
function storedView(view) {
  const { codes, scale, values } = view;
  const describe = (node) => {
    if (!values || codes[node] === NO_VALUE) return "";
    if (!scale.labels) return `${view.title}: ${formatNumber(values[node])}`;
    return `${scale.labels[codes[node]]}: ${formatShare(values[node])}`;
  };
  return { ...view, describe };
}

function featureView(feature) {
  const mean = formatNumber(features.mean[feature]);
  const deviation = formatNumber(features.deviation[feature]);
  return categoryView({
    title: `Feature map of ${features.names[feature]}`,
    caption: `Each node's members against the mean of all rows (${mean}, SD ${deviation}).`,
    codes: mapAt(features.states, feature),
    scale: features.state_scale,
  });
}

function planeView(feature) {
  const codes = mapAt(features.planes, feature);
  const [low, high] = [features.low[feature], features.high[feature]];
  const scale = { colors: features.plane_colors, low, high };
  const name = features.names[feature];
  return {
    title: `Component plane of ${name}`,
    caption: features.plane_caption,
    codes,
    scale,
    describe: (node) => `${name}: about ${formatNumber(rampValue(scale, codes[node]))}`,
  };
}

function comparisonView(first, second) {
  const after = mapAt(features.states, second);
  const compare = (state, node) => features.comparison[state]?.[after[node]] ?? NO_VALUE;
  return categoryView({
    title: `From ${features.names[first]} to ${features.names[second]}`,
    caption: "The nodes that change sides between the two feature maps.",
    codes: mapAt(features.states, first).map(compare),
    scale: features.comparison_scale,
  });
}

const menuValue = (menu) => Number($(menu).value);

// A tab has a button, the menus that go with it, its view for what they are set to, and whether
// the counts are written on the nodes.
const TABS = new Map();
const MENUS = new Set();

/** Add a tab after the others, and return its button. */
function addTab(key, name, menus, view, counts = false) {
  const button = element("button", { value: key, onclick: () => map.show(key) }, name);
  TABS.set(key, { button, menus, view, counts });
  return $("tabs").appendChild(button);
}

/** Add a menu, which shows with the tabs that name it, and return it. */
function addMenu(id, label) {
  const menu = element("select", { id, onchange: () => map.show() });
  $("menus").append(element("label", { hidden: true }, element("span", {}, label), menu));
  MENUS.add(id);
  return menu;
}

addMenu("annotation", "Annotation");
addMenu("baseline", "From");
addMenu("feature", "Feature");

const { counts: countsView, u_matrix: distanceView, clusters: clusterView } = data.views;
addTab("counts", "Counts", [], () => storedView(countsView), true);
if (distanceView) addTab("distances", "U-matrix", [], () => storedView(distanceView));
if (clusterView) {
  addTab("clusters", "Clusters", [], () => storedView({ ...clusterView, numbered: true }));
}
if (data.annotations.length > 0) {
  const view = () => storedView(data.annotations[menuValue("annotation")]);
  addTab("annotation", "Annotation", ["annotation"], view);
}
addTab("plane", "Component plane", ["feature"], () => planeView(menuValue("feature")));
addTab("feature", "Feature map", ["feature"], () => featureView(menuValue("feature")), true);
const COMPARED = ["baseline", "feature"];
addTab("compare", "Compare", COMPARED, () => comparisonView(...COMPARED.map(menuValue)), true);
