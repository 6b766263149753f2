// A map of genes: a portrait of each group and each sample, and the difference of two.

const genes = data.genes;
const samples = genes.designs.at(-1);
const currentDesign = () => genes.designs[menuValue("design")];

const portraits = genes.designs
  .filter((design) => design.portraits)
  .flatMap((design) =>
    design.names.map((name, group) => {
      return { name, design, group, values: mapAt(design.portraits, group) };
    }),
  );

function divergingView(title, caption, values, reach) {
  const scale = { colors: features.plane_colors, low: -reach, high: reach, unit: genes.unit };
  return {
    title,
    caption,
    codes: Uint8Array.from(values, (value) => rampCode(scale, value)),
    scale,
    regions: genes.spots,
    describe: (node) => `${genes.unit}: ${formatNumber(values[node])}`,
  };
}

function portraitView({ name, values, design }) {
  const caption = "Each node's genes against their means over all samples: red is higher.";
  return divergingView(`Portrait of ${name}`, caption, values, design.reach);
}

function differenceView(first, second) {
  const change = second.values.map((value, node) => value - first.values[node]);
  const reach = Number(extent([change.map(Math.abs)])[1].toPrecision(2));
  const caption = `Red genes are higher in ${second.name}, and blue ones in ${first.name}.`;
  return divergingView(`From ${first.name} to ${second.name}`, caption, change, reach);
}

/** The gallery's shelves: one per line of the design, and then the samples, group by group. */
function portraitShelves() {
  const design = currentDesign();
  const items = portraits.map((portrait, value) => {
    const pick = () => showOnMap("portrait", "portrait", value);
    return { ...portrait, value, menu: "portrait", view: () => portraitView(portrait), pick };
  });
  const ofSamples = items.filter((item) => item.design === samples);
  if (design === samples) return [{ items: ofSamples }];
  const shelves = design.series.map(({ name, groups }) => ({
    heading: name || `By ${design.title}`,
    items: items
      .filter((item) => item.design === design && groups.includes(item.group))
      .map((item) => ({ ...item, name: item.name.slice(name && name.length + ", ".length) })),
  }));
  if (`${design.names}` === `${samples.names}`) return shelves; // They were averaged.
  const { codes, names } = design;
  const place = ({ group }) => (codes[group] < 0 ? names.length : codes[group]);
  for (const item of ofSamples) item.note = names[place(item)];
  return [...shelves, { heading: "Samples", items: ofSamples.sort((a, b) => place(a) - place(b)) }];
}

/** Group the samples as the menu says, in the gallery and the profiles. */
function showDesign() {
  profiles.layout = currentDesign();
  showGallery();
  map.show();
  map.showProfiles();
  showCards();
}

{
  const menu = addMenu("design", "Group by");
  menu.append(...genes.designs.map(({ title }, i) => new Option(title, i)));
  menu.onchange = showDesign;
  MENUS.delete("design"); // It belongs to no tab.
  menu.parentElement.hidden = genes.designs.length === 1;
  $("menus").prepend(menu.parentElement);
  const choices = () =>
    genes.designs.map((design) => {
      const option = ({ name, design: own }, i) => (own === design ? [new Option(name, i)] : []);
      return element("optgroup", { label: `By ${design.title}` }, ...portraits.flatMap(option));
    });
  addMenu("reference", "From").append(...choices());
  addMenu("portrait", "Show").append(...choices());
  // The first comparison is of two groups with replicates, if there are such.
  const replicated = ({ design }) => design.names.length < samples.names.length;
  const first = Math.max(0, portraits.findIndex(replicated));
  [$("reference").value, $("portrait").value] = [first, Math.min(first + 1, portraits.length - 1)];

  const picked = (id) => portraits[menuValue(id)];
  const difference = () => differenceView(picked("reference"), picked("portrait"));
  $("tabs").prepend(
    addTab("portrait", "Portrait", ["portrait"], () => portraitView(picked("portrait"))),
    addTab("difference", "Difference", ["reference", "portrait"], difference),
  );
  for (const key of ["portrait", "difference"]) TABS.get(key).button.disabled = !portraits.length;
  const hint = "Each node's genes against their means, on one scale for groups and one for samples.";
  addGallery("portraits", "Portraits", portraitShelves, hint);
  $("gallery-view").value = "portraits";
  $("spots-card").before($("gallery-card"));
}
