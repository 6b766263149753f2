// A study's samples: their shares of each population, and what differs between conditions.

const shareOf = (sample, cluster) => study.shares[sample * study.labels.length + cluster];

/** The samples of each condition, as [name, samples], with a comparison's reference first. */
function sampleGroups() {
  const values = study.conditions[$("condition").selectedIndex]?.[1];
  const samples = range(study.samples.length);
  if (!values) return [["All samples", samples]];
  const first = (level) => level === study.design.reference;
  const levels = [...new Set(values)].sort(
    (a, b) => first(b) - first(a) || a.localeCompare(b, "en", { numeric: true }),
  );
  return levels.map((level) => [level, samples.filter((sample) => values[sample] === level)]);
}

let abundanceParts = [];

function drawAbundance() {
  const [groups, width] = [sampleGroups(), widthFor($("abundance"))];
  const step = clamp(560 / study.samples.length, 2, 18);
  const height = 24 * groups.length + step * study.samples.length;
  const context = prepareCanvas($("abundance"), width, height);
  const names = step >= 11 ? study.samples : [];
  const left = Math.min(widest(context, names) + 8, width / 2);
  let top = 0;
  abundanceParts = [];
  for (const [level, samples] of groups) {
    drawText(context, level, left, top + 14, "left", INK);
    top += 24;
    for (const sample of samples) {
      drawText(context, names[sample] ?? "", left - 6, top + step / 2, "right");
      let start = left;
      for (const cluster of study.order) {
        const length = shareOf(sample, cluster) * (width - left - 1);
        context.fillStyle = study.colors[cluster];
        context.fillRect(start, top, length, step - 1);
        if (cluster === population.chosen) context.strokeRect(start, top, length, step - 1);
        abundanceParts.push({ sample, cluster, right: (start += length), bottom: top + step });
      }
      top += step;
    }
  }
}

const partAt = (x, y) => abundanceParts.find(({ right, bottom }) => x < right && y < bottom);
let sampleDots = [];

function drawDots() {
  const [cluster, marker] = [population.chosen, $("measure").selectedIndex - 1];
  const at = (sample) => (cluster * study.samples.length + sample) * study.markers.length + marker;
  const values = study.samples.map((_, sample) =>
    marker < 0 ? shareOf(sample, cluster) : study.sample_medians[at(sample)],
  );
  const [groups, width, left, bottom] = [sampleGroups(), widthFor($("dots")), 56, 276];
  const context = prepareCanvas($("dots"), width, 300);
  const format = marker < 0 ? formatPercent : formatNumber;
  const y = drawLevels(context, extent([values, [0]]), [left, width], [bottom, 8], format);
  const room = (width - left) / groups.length;
  sampleDots = groups.flatMap(([level, samples], group) => {
    const middle = left + (group + 0.5) * room;
    drawText(context, level, middle, bottom + 16, "center", INK);
    const x = linear([0, samples.length - 1], [middle - room / 8, middle + room / 8]);
    const dot = (sample, i) => {
      return { sample, at: [x(i), y(values[sample])], text: format(values[sample]) };
    };
    return samples.map(dot).filter(({ sample }) => !Number.isNaN(values[sample]));
  });
  const [lines, last] = [new Path2D(), new Map()];
  for (const { sample, at } of sampleDots) {
    const pair = $("condition").selectedIndex === 0 ? study.pairs?.[sample] : null;
    lines.moveTo(...(last.get(pair) ?? at));
    lines.lineTo(...at);
    if (pair) last.set(pair, at);
  }
  stroke(context, lines, FAINT, 1);
  for (const { at } of sampleDots) {
    stroke(context, fillCircle(context, ...at, 4.5, study.colors[cluster]), INK, 0.7);
  }
  $("dots-title").textContent = `${study.labels[cluster]} in each sample`;
}

function showDifferences() {
  const { features, effects, fdrs, codes, scale } = study.comparisons[$("contrast").selectedIndex];
  const cell = (cluster, i) => {
    const at = cluster * features.length + i;
    return {
      color: colorOf(scale, Number.isNaN(fdrs[at]) ? NO_VALUE : codes[at]),
      text: fdrs[at] <= data.fdr ? "●" : "",
      title: `${features[i]}: ${formatNumber(effects[at])}, FDR ${formatNumber(fdrs[at])}`,
      onclick: () => {
        $("measure").selectedIndex = i === 0 ? 0 : study.markers.indexOf(features[i]) + 1;
      },
    };
  };
  showMatrix($("differences"), [""], features, 1, () => [], cell);
  showLegend($("differences-legend"), legendEntries(scale));
  const design = study.design.paired ? `, paired by ${study.design.paired}` : "";
  $("comparison-caption").textContent =
    `The change in log2 abundance and in each marker's median${design}. ` +
    `A dot marks an FDR of at most ${data.fdr}. Click a cell to see its samples above.`;
}

study.conditions.forEach(([name]) => $("condition").add(new Option(name)));
$("condition").parentElement.hidden = study.conditions.length === 0;
for (const name of ["Abundance", ...study.markers.map((marker) => `Median ${marker}`)]) {
  $("measure").add(new Option(name));
}
$("condition").onchange = $("measure").onchange = () => choosePopulation(population.chosen);
$("abundance").onclick = (event) => {
  const part = partAt(...pointIn($("abundance"), event));
  if (part) choosePopulation(part.cluster);
};
addTooltip($("abundance"), (x, y) => {
  const { sample, cluster } = partAt(x, y) ?? {};
  if (sample === undefined) return null;
  const share = formatPercent(shareOf(sample, cluster));
  return [study.samples[sample], `${study.labels[cluster]}: ${share}`];
});
addTooltip($("dots"), (x, y) => {
  const dot = sampleDots.find(({ at }) => Math.hypot(at[0] - x, at[1] - y) < 7);
  return dot && [study.samples[dot.sample], dot.text];
});
if (study.comparisons.length > 0) {
  study.comparisons.forEach(({ title }) => $("contrast").add(new Option(title)));
  $("contrast").onchange = showDifferences;
  $("comparison-card").hidden = false;
  showDifferences();
}
if (study.samples.length > 1) population.listeners.push(drawAbundance, drawDots);
choosePopulation(population.chosen);
