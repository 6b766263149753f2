// A card per cluster, and the terms that `somics enrich` found in it.

const MAX_CARDS = 100;
const termsOf = new Map(enrichment?.clusters);
const clusterName = (cluster) => data.clusters?.names?.[cluster] ?? `Cluster ${cluster}`;

/** A list of names, each with a figure on its right. */
function figureList(items) {
  const item = ([name, figure]) =>
    element("li", {}, element("span", { title: name }, name), element("span", {}, figure));
  return element("ul", { className: "terms" }, ...items.map(item));
}

function termList(title, terms) {
  const key = element("span", { className: "hint" }, terms.length > 0 ? "genes · FDR" : "");
  const heading = element("div", { className: "bar" }, element("h3", {}, title), key);
  const none = element("p", { className: "hint" }, `No term at an FDR of ${data.fdr}`);
  const figures = ([term, hits, size, fdr]) => [term, `${hits}/${size} · ${fdr.toExponential(0)}`];
  return element("div", {}, heading, terms.length > 0 ? figureList(terms.map(figures)) : none);
}

/** Show some terms beside the members. */
function showTerms(title, terms) {
  $("selection-terms").hidden = false;
  $("selection-terms").replaceChildren(termList(title, terms));
}

/** Show the terms of the members' cluster, if they have only one. */
function showSelectionTerms(clusters) {
  const [cluster] = clusters;
  $("selection-terms").hidden = true;
  if (!enrichment || clusters.size !== 1 || cluster < 0) return;
  showTerms(`Enriched in cluster ${cluster}`, termsOf.get(cluster) ?? []);
}

/** The card of some rows that belong together. `color` and `terms` are optional. */
function moduleCard({ name, color, size, select, content, terms }) {
  const onclick = () => {
    select();
    scrollTo({ top: 0, behavior: "smooth" });
  };
  const chip = element("button", { className: "chip link", onclick }, name);
  if (color) chip.prepend(swatch(color));
  const count = element("span", { className: "hint" }, plural(size, rows.noun ?? "row"));
  const card = element("li", {}, element("div", { className: "bar" }, chip, count), ...content);
  if (terms) card.append(termList("Enriched terms", terms.slice(0, 5)));
  return card;
}

/** Give each cluster a card with its `content`, and return them. Of many: those with terms. */
function showClusterCards({ sizes, scale }, select, content) {
  const wanted = (cluster) => (scale && sizes.length <= MAX_CARDS) || termsOf.has(cluster);
  const clusters = range(sizes.length).filter(wanted).slice(0, MAX_CARDS);
  const card = (cluster) =>
    moduleCard({
      name: clusterName(cluster),
      color: scale?.colors[cluster % scale.colors.length],
      size: sizes[cluster],
      select: () => select(cluster),
      content: [content(cluster)],
      terms: enrichment && (termsOf.get(cluster) ?? []),
    });
  $("clusters-card").hidden = clusters.length === 0;
  $("clusters").replaceChildren(...clusters.map(card));
  return clusters;
}
