// The rows' profiles. Each is stored in a byte per value, between its own lowest and highest.

const profiles = data.profiles;
const MAX_PROFILE_POINTS = 12_000; // More lines than this add ink and time, and show nothing new.
const standardized = $("standardize");
const hasProfile = (row) => profiles.slots[row] >= 0;

function profileOf(row, values = new Float64Array(profiles.names.length)) {
  const slot = profiles.slots[row];
  const low = profiles.low[slot];
  const step = (profiles.high[slot] - low) / (NO_VALUE - 1);
  let [count, sum, squares] = [0, 0, 0];
  for (let i = 0, at = slot * values.length; i < values.length; i++, at++) {
    const code = profiles.codes[at];
    values[i] = code === NO_VALUE ? NaN : code;
    if (code === NO_VALUE) continue;
    count += 1;
    sum += code;
    squares += code * code;
  }
  const mean = sum / count;
  const deviation = Math.sqrt(squares / count - mean * mean) || 1;
  const [offset, factor] = standardized.checked ? [-mean / deviation, 1 / deviation] : [low, step];
  for (let i = 0; i < values.length; i++) values[i] = offset + factor * values[i];
  return values;
}

function meanProfile(members) {
  const [sums, counts, values] = range(3).map(() => new Float64Array(profiles.names.length));
  for (const row of members) {
    profileOf(row, values);
    for (let i = 0; i < values.length; i++) {
      if (Number.isNaN(values[i])) continue;
      sums[i] += values[i];
      counts[i] += 1;
    }
  }
  return sums.map((sum, i) => sum / counts[i]);
}

// A layout puts the features in groups, by their `codes`. Each of its `series` is a line through
// some groups, which lie at `x` on an axis with `ticks` at `positions`. At first there is one line.
const eachFeature = range(profiles.names.length);
profiles.layout = {
  names: profiles.names,
  ticks: profiles.names,
  codes: eachFeature,
  x: eachFeature,
  positions: eachFeature,
  series: [{ color: "#4b8bbf", groups: eachFeature }],
};

/** A profile's mean in each group of the layout. */
function groupMeans(profile) {
  const { names, codes } = profiles.layout;
  const [sums, counts] = range(2).map(() => new Float64Array(names.length));
  profile.forEach((value, i) => {
    if (Number.isNaN(value) || codes[i] < 0) return;
    sums[codes[i]] += value;
    counts[codes[i]] += 1;
  });
  return sums.map((sum, group) => sum / counts[group]);
}

function seriesLegend() {
  const { series } = profiles.layout;
  return series.length > 1 ? series.map(({ name, color }) => ({ label: name, color })) : [];
}

/** Draw the layout's axes. The chart can `trace` the groups' values, by default in colour. */
function profileAxes(canvas, height, limits) {
  const { ticks, positions, axis, series, x } = profiles.layout;
  const titles = [axis, standardized.checked ? "z-score" : profiles.unit];
  const chart = lineChart(canvas, height, ticks, limits, { positions, titles });
  const trace = (values, width, ink) => {
    for (const { groups, color } of series) {
      const path = linePath(groups.map((g) => values[g]), (i) => chart.x(x[groups[i]]), chart.y);
      stroke(chart.context, path, ink ?? color, width);
    }
  };
  return { ...chart, trace };
}

/** The chart of the selected rows' profiles and their mean. */
class ProfileChart {
  constructor(canvas) {
    this.canvas = canvas;
    addTooltip(canvas, (pixel) => {
      const { names, x, positions } = profiles.layout;
      const position = positions[this.chart.indexAt(pixel)];
      const lines = (group) => [names[group], `Mean: about ${formatNumber(this.mean[group])}`];
      return range(names.length).filter((group) => x[group] === position).flatMap(lines);
    });
  }

  show(members, total) {
    const known = members.filter(hasProfile);
    const { names, series } = profiles.layout;
    const limit = clamp(Math.floor(MAX_PROFILE_POINTS / names.length), 1, 200 / series.length);
    this.lines = thin(known, Math.floor(limit)).map((row) => groupMeans(profileOf(row)));
    this.mean = groupMeans(meanProfile(known));
    const drawn = this.lines.length < total ? `${this.lines.length} of the profiles` : "Profiles";
    $("profiles-caption").textContent = `${drawn}, rounded for drawing; mean in bold.`;
    showLegend($("series"), seriesLegend());
    this.draw();
  }

  /** Draw the chart, with one row's profile on top if one is given. */
  draw(row) {
    const focused = row !== undefined && hasProfile(row) ? [groupMeans(profileOf(row))] : [];
    this.chart = profileAxes(this.canvas, 215, extent([...this.lines, this.mean, ...focused]));
    const { context, trace } = this.chart;
    const { names, series } = profiles.layout;
    const opacity = clamp(1.3 / Math.sqrt(this.lines.length), 0.12, 0.7);
    context.globalAlpha = focused.length > 0 && series.length > 1 ? 0.04 : opacity;
    for (const line of this.lines) trace(line, 1);
    if (series.length > 1) {
      // The lines' colours tell the series apart, so the one row takes the mean's place.
      context.globalAlpha = 1;
      trace(focused[0] ?? this.mean, 5, "#ffffff");
      trace(focused[0] ?? this.mean, 2.5);
      return;
    }
    context.globalAlpha = 1;
    trace(this.mean, names.length > 200 ? 1 : 1.8, INK);
    for (const line of focused) trace(line, 2, "#d55e00");
  }
}

/** Draw the mean profile of each list of rows on its canvas, all on one scale. */
function drawMeanProfiles(canvases, lists) {
  const means = lists.map((members) => groupMeans(meanProfile(members.filter(hasProfile))));
  const limits = extent(means);
  const width = canvases.length > 0 ? widthFor(canvases[0]) : 0;
  canvases.forEach((canvas, i) => {
    if (profiles.layout.title) return profileAxes(canvas, 160, limits).trace(means[i], 2);
    const context = prepareCanvas(canvas, width, 56);
    const x = linear([0, means[i].length - 1], [2, width - 2]);
    const y = linear(limits, [54, 2]);
    stroke(context, linePath([0, 0], (end) => end * width, y), GRID, 1);
    stroke(context, linePath(means[i], x, y), ACCENT, 1.4);
  });
}
