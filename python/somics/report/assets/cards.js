// A card per cluster, and the terms that `somics enrich` found in it.

const MAX_CARDS = 100;
const termsOf = new Map(enrichment?.clusters);

/** A list of names, each with a figure on its right. */
function figureList(items) {
  const item = ([name, figure]) =>
    element("li", {}, element("span", { title: name }, name), element("span", {}, figure));
  return element("ul", { className: "terms" }, ...items.map(item));
}

function termList(cluster, title, limit) {
  const terms = (termsOf.get(cluster) ?? []).slice(0, limit);
  const key = element("span", { className: "hint" }, terms.length > 0 ? "genes · FDR" : "");
  const heading = element("div", { className: "bar" }, element("h3", {}, title), key);
  const none = element("p", { className: "hint" }, `No term at an FDR of ${enrichment.fdr}`);
  const figures = ([term, hits, size, fdr]) => [term, `${hits}/${size} · ${fdr.toExponential(0)}`];
  return element("div", {}, heading, terms.length > 0 ? figureList(terms.map(figures)) : none);
}

/** Show the terms beside the members, if these are all of one cluster. */
function showSelectionTerms(clusters) {
  const target = $("selection-terms");
  target.hidden = !enrichment || clusters.size !== 1 || clusters.has(-1);
  const [cluster] = clusters;
  if (!target.hidden) target.replaceChildren(termList(cluster, `Enriched in cluster ${cluster}`));
}

/** Give each cluster a card with its `content`, and return them. Of many: those with terms. */
function showClusterCards({ sizes, scale }, select, content) {
  const wanted = (cluster) => (scale && sizes.length <= MAX_CARDS) || termsOf.has(cluster);
  const clusters = range(sizes.length).filter(wanted).slice(0, MAX_CARDS);
  const card = (cluster) => {
    const onclick = () => {
      select(cluster);
      scrollTo({ top: 0, behavior: "smooth" });
    };
    const name = element("button", { className: "chip link", onclick }, `Cluster ${cluster}`);
    if (scale) name.prepend(swatch(scale.colors[cluster % scale.colors.length]));
    const size = element("span", { className: "hint" }, plural(sizes[cluster], "row"));
    const terms = enrichment ? [termList(cluster, "Enriched terms", 5)] : [];
    const heading = element("div", { className: "bar" }, name, size);
    return element("li", {}, heading, content(cluster), ...terms);
  };
  $("clusters-card").hidden = clusters.length === 0;
  $("clusters").replaceChildren(...clusters.map(card));
  return clusters;
}
