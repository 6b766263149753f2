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

/** The chart of the selected rows' profiles and their mean. */
class ProfileChart {
  constructor(canvas) {
    this.canvas = canvas;
    addTooltip(canvas, (x) => {
      const i = this.chart.indexAt(x);
      return [profiles.names[i], `Mean: about ${formatNumber(this.mean[i])}`];
    });
  }

  show(members, total) {
    const known = members.filter(hasProfile);
    const limit = clamp(Math.floor(MAX_PROFILE_POINTS / profiles.names.length), 1, 200);
    this.lines = thin(known, limit).map((row) => profileOf(row));
    this.mean = meanProfile(known);
    const drawn = this.lines.length < total ? `${this.lines.length} of the profiles` : "Profiles";
    $("profiles-caption").textContent = `${drawn}, rounded for drawing; mean in bold.`;
    this.draw();
  }

  /** Draw the chart, with one row's profile on top if one is given. */
  draw(row) {
    const focused = row !== undefined && hasProfile(row) ? [profileOf(row)] : [];
    const limits = extent([...this.lines, this.mean, ...focused]);
    this.chart = lineChart(this.canvas, 215, profiles.names, limits);
    const { context, x, y } = this.chart;
    context.globalAlpha = clamp(1.3 / Math.sqrt(this.lines.length), 0.12, 0.7);
    for (const line of this.lines) stroke(context, linePath(line, x, y), "#4b8bbf", 1);
    context.globalAlpha = 1;
    stroke(context, linePath(this.mean, x, y), INK, profiles.names.length > 200 ? 1 : 1.8);
    for (const line of focused) stroke(context, linePath(line, x, y), "#d55e00", 2);
  }
}

/** Draw some mean profiles, each on its canvas, on one scale and without axes. */
function drawSparklines(canvases, means) {
  const limits = extent(means);
  const width = canvases.length > 0 ? widthFor(canvases[0]) : 0;
  canvases.forEach((canvas, i) => {
    const context = prepareCanvas(canvas, width, 56);
    const x = linear([0, means[i].length - 1], [2, width - 2]);
    const y = linear(limits, [54, 2]);
    stroke(context, linePath([0, 0], (end) => end * width, y), GRID, 1);
    stroke(context, linePath(means[i], x, y), ACCENT, 1.4);
  });
}
