// The page of a map: it holds the view and the selection, and ties the parts together.

const nodeName = (node) => `Node at row ${rowOf(node)}, column ${columnOf(node)}`;
const rankedRows = rows.order ? [...rows.order] : allRows;
const rowsOn = (selected) => rankedRows.filter((row) => selected.has(rows.groups[row]));
const hitsOn = (selected) => [...selected].reduce((sum, node) => sum + lattice.hits[node], 0);
const nodesIn = (regions, number) => new Set(nodes.filter((n) => regions.of_node[n] === number));
const profileChart = new ProfileChart($("profiles"));

const map = {
  cursor: lattice.hits.indexOf(MOST_HITS),
  selected: new Set(), // The nodes that are outlined.
  picked: new Set(), // Those that the reader last chose, to which an emptied search returns.
  listeners: [], // Each is called with the outlined nodes and the listed rows, when they change.

  nodeAt(x, y) {
    return nodeAt((x - MAP_MARGIN) / this.cell, (y - MAP_MARGIN) / this.cell);
  },

  get layers() {
    return { counts: $("show-counts").checked, outlines: $("show-outlines").checked };
  },

  get legend() {
    return legendEntries(this.view.scale, this.view.codes);
  },

  /** Colour the map by a tab's view. */
  show(key = this.key) {
    const tab = TABS.get(key);
    $("show-counts").checked = tab.counts;
    Object.assign(this, { key, view: tab.view() });
    for (const button of $("tabs").children) button.ariaPressed = button.value === key;
    for (const menu of MENUS) $(menu).parentElement.hidden = !tab.menus.includes(menu);
    for (const [i, menu] of tab.menus.entries()) {
      const label = $(menu).previousSibling;
      label.ownText ??= label.textContent;
      label.textContent = i > 0 ? "to" : label.ownText;
    }
    $("show-outlines").parentElement.hidden = !regionsOf(this.view);
    $("view-title").textContent = this.view.title;
    $("view-caption").textContent = this.view.caption;
    showLegend($("legend"), this.legend, (code, event) => {
      const alike = nodes.filter((node) => this.view.codes[node] === code);
      if (addsToSelection(event)) this.select(new Set([...this.selected, ...alike]));
      else this.select(new Set(alike), this.view.selectionTitles?.[code]);
    });
    markThumbnail(tab.menus);
    this.draw();
  },

  draw() {
    const room = [widthFor($("map-frame")), clamp(innerHeight - 290, 380, 900)];
    const [width, height] = room.map((pixels) => pixels - 2 * MAP_MARGIN - 1);
    this.cell = Math.min(width / MAP_WIDTH, height / MAP_HEIGHT, 110) * menuValue("zoom");
    $("show-counts").disabled = countSize(this.cell) === 0;
    $("show-counts").parentElement.title = countSize(this.cell) ? "" : "Zoom in to see the counts";
    paintMap(prepareCanvas($("cells"), ...mapSize(this.cell)), this.cell, this.view, this.layers);
    this.mark(this.selected);
  },

  /** Outline some nodes, and one more that the reader points at in the list. */
  mark(selected, focused = -1) {
    const context = prepareCanvas($("marks"), ...mapSize(this.cell));
    const outline = (members, color) => {
      const path = borderPath(members, this.cell, (_, other) => !members.has(other));
      // A few tiny cells would be lost without a ring around each.
      for (const node of this.cell < 8 && members.size <= 20 ? members : []) {
        const [x, y] = pixelOf(node, this.cell);
        path.moveTo(x + 12, y);
        path.arc(x, y, 12, 0, 2 * Math.PI);
      }
      stroke(context, path, color, clamp(this.cell / 3, 3.5, 6));
      stroke(context, path, "#000000", clamp(this.cell / 9, 1.2, 2));
    };
    outline(selected, "#ffd84a");
    if (focused >= 0) outline(new Set([focused]), "#ff7a1a");
  },

  /** Select whole nodes. */
  select(selected, title) {
    const [first] = selected;
    $("search").value = "";
    $("found-features").hidden = true;
    this.picked = selected;
    this.list(selected, {
      title: title ?? (selected.size === 1 ? nodeName(first) : plural(selected.size, "node")),
      members: rowsOn(selected),
      total: hitsOn(selected),
    });
  },

  /** Show some rows beside the map, and outline the nodes that they are on. */
  selectRows(title, members) {
    const homes = members.map((row) => rows.groups[row]).filter((node) => node >= 0);
    this.list(new Set(homes), { title, members });
  },

  list(selected, { title, members, total = members.length }) {
    const focus = (row) => {
      profileChart.draw(row);
      this.mark(selected, rows.groups[row]);
    };
    Object.assign(this, { selected, showProfiles: () => profileChart.show(members, total) });
    showMembers({ title, members, total, noun: "member", focus });
    showComposition(members);
    showSelectionTerms(new Set([...selected].map((node) => data.clusters.of_node[node])));
    this.showProfiles();
    this.mark(selected);
    for (const listener of this.listeners) listener(selected, members);
  },
};

/** Say which known classes some rows have. */
function showComposition(members) {
  const [column, view] = [rows.columns[0], data.annotations[0]];
  $("composition").hidden = !(data.labelled && column.name === view.title && view.scale.labels);
  if ($("composition").hidden) return;
  const counts = new Map();
  for (const row of members) {
    const level = cellText(column, row);
    if (level) counts.set(level, (counts.get(level) ?? 0) + 1);
  }
  const entry = ([level, count]) => ({
    label: `${level}: ${formatShare(count / members.length)}`,
    color: view.scale.colors.at(view.scale.labels.indexOf(level)),
  });
  showLegend($("composition"), [...counts].sort((a, b) => b[1] - a[1]).slice(0, 4).map(entry));
}

function offerFeature(feature) {
  for (const menu of COMPARED) $(menu).add(new Option(features.names[feature], feature));
}

const scrollToMap = () => $("map-card").scrollIntoView({ block: "nearest", behavior: "smooth" });

/** Set a menu, and bring a tab's view before the reader. */
function showOnMap(key, menu, value) {
  $(menu).value = value;
  map.show(key);
  scrollToMap();
}

/** Put a feature on the map. The menus of a wide table gain it if they lack it. */
function showFeature(key, feature) {
  if (![...$("feature").options].some((option) => Number(option.value) === feature)) {
    offerFeature(feature);
  }
  showOnMap(key, "feature", feature);
}

function showMatches(found) {
  const named = range(features.names.length)
    .filter((feature) => features.names[feature].toLowerCase().includes(found.query))
    .sort((a, b) => features.names[a].length - features.names[b].length);
  const link = (feature) => {
    const onclick = () => showFeature("plane", feature);
    return element("button", { className: "link", onclick }, features.names[feature]);
  };
  $("found-features").replaceChildren("Features:", ...named.slice(0, 8).map(link));
  $("found-features").hidden = named.length === 0;
  map.selectRows(found.title, found.members);
}

function showClusters() {
  // Without clusters, the cards would be those of single nodes, and spots say more.
  $("clusters-card").hidden = !clusterView && Boolean(data.genes);
  if ($("clusters-card").hidden) return;
  const select = (cluster) => map.select(nodesIn(data.clusters, cluster), clusterName(cluster));
  const shown = showClusterCards(data.clusters, select, () => element("canvas", { width: 1 }));
  const members = new Map(shown.map((cluster) => [cluster, []]));
  for (const row of allRows) {
    members.get(data.clusters.of_node[rows.groups[row]])?.push(row);
  }
  drawMeanProfiles($("clusters").querySelectorAll("canvas"), [...members.values()]);
}

const cardPainters = [showClusters]; // Whatever draws mean profiles.
const showCards = () => cardPainters.forEach((show) => show());

function showConvergence() {
  const costs = data.convergence;
  $("convergence-card").hidden = costs.length < 2;
  if (costs.length < 2) return;
  const epochs = range(costs.length).map((epoch) => String(epoch + 1));
  const { context, x, y } = lineChart($("convergence"), 170, epochs, extent([costs]));
  stroke(context, linePath(costs, x, y), ACCENT, 2);
}

data.annotations.forEach(({ title }, i) => $("annotation").add(new Option(title, i)));
features.shelves.flatMap(({ listed }) => listed).forEach(offerFeature);
$("feature").selectedIndex = Math.min(1, $("feature").length - 1);
standardized.checked = profiles.standardize;

for (const id of ["show-outlines", "zoom"]) $(id).onchange = () => map.show();
$("show-counts").onchange = ({ target }) => {
  TABS.get(map.key).counts = target.checked;
  map.draw();
};
$("gallery-view").onchange = showGallery;
standardized.onchange = () => {
  map.showProfiles();
  showCards();
};
$("save").onclick = () => {
  const draw = (context) => paintMap(context, map.cell, map.view, map.layers);
  savePicture(map.view.title, map.legend, ...mapSize(map.cell), draw);
};
onSearch(showMatches, () => map.select(map.picked));
listenForSelection($("map"), map);
addTooltip($("map"), (x, y) => {
  const node = map.nodeAt(x, y);
  if (node < 0) return null;
  const number = data.clusters.of_node[node];
  const cluster = clusterView ? `, in ${data.clusters.names?.[number] ?? `cluster ${number}`}` : "";
  return [nodeName(node), plural(lattice.hits[node], "member") + cluster, map.view.describe(node)];
});

showGallery();
map.show(data.labelled ? "annotation" : "counts");
map.select(new Set([map.cursor]));
showClusters();
showConvergence();
onResize(() => {
  map.draw();
  profileChart.draw();
  showCards();
  showConvergence();
});
