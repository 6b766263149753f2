// A map of genes: its spots of over-expression, each with its profile, its genes and its terms.
{
  const spots = genes.spots;
  const terms = spots.terms && new Map(spots.terms);
  const symbols = columnNamed(genes.symbol);
  const geneName = (row) => (symbols && cellText(symbols, row)) || rows.names[row];
  const selectionTitles = spots.high_in.map((where, spot) => `Spot ${spot}: high in ${where}`);
  const select = (spot) => map.select(nodesIn(spots, spot), selectionTitles[spot]);
  const members = spots.high_in.map((_, spot) => rowsOn(nodesIn(spots, spot)));

  const card = (where, spot) => {
    const names = [...new Set(members[spot].slice(0, 8).map(geneName))].join(", ");
    return moduleCard({
      name: `Spot ${spot}: ${where}`,
      color: spots.view.scale.colors[spot],
      size: hitsOn(nodesIn(spots, spot)),
      select: () => select(spot),
      content: [element("canvas", { width: 1 }), element("p", { className: "hint" }, names)],
      terms: terms && (terms.get(spot) ?? []),
    });
  };
  $("spots-card").hidden = members.length === 0;
  $("spots").replaceChildren(...spots.high_in.map(card));
  cardPainters.push(() => {
    drawMeanProfiles($("spots").querySelectorAll("canvas"), members);
    showLegend($("spots-legend"), seriesLegend());
  });

  // Beside genes of one spot, its terms say more than those of a cluster or a node.
  map.listeners.push((selected) => {
    const [spot, ...others] = new Set([...selected].map((node) => spots.of_node[node]));
    if (!terms || !(spot >= 0) || others.length > 0 || map.key === "clusters") return;
    showTerms(`Enriched in spot ${spot}`, terms.get(spot) ?? []);
  });

  const view = { ...categoryView(spots.view), regions: spots, numbered: true, selectionTitles };
  $("tabs").prepend(addTab("spots", "Spots", [], () => view));
  if (members.length > 0 && !data.labelled) map.key = "spots";
  showDesign();
  if (members.length > 0) select(0);
}
