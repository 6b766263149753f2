// How foreign each window is, along its record. All tracks are on one scale of bases.
{
  const { tracks } = data.genomes;
  const canvas = $("tracks");
  const [TRACK, BAR] = [52, 32];
  const endOf = ({ starts }, bar) => starts[bar + 1] ?? 2 * starts[bar] - starts[bar - 1];
  const reach = Math.max(...tracks.map((track) => endOf(track, track.starts.length - 1)));
  const rise = linear([1, 3], [0, BAR]);
  let width;

  function draw() {
    width = widthFor($("tracks-frame")) - 16;
    const context = prepareCanvas(canvas, width, TRACK * tracks.length);
    const x = linear([0, reach], [0, width]);
    tracks.forEach((track, i) => {
      const [base, end] = [TRACK * (i + 1) - 4, endOf(track, track.starts.length - 1)];
      const label = `${track.file} · ${track.record} · ${formatNumber(end / 1e6)} Mb`;
      drawText(context, label, 0, TRACK * i + 8);
      context.fillStyle = GRID;
      context.fillRect(0, base - BAR, x(end), BAR);
      track.scores.forEach((score, bar) => {
        const [left, height] = [x(track.starts[bar]), clamp(rise(score), 0.5, BAR)];
        context.fillStyle = score > 1.5 ? "#c5283d" : ACCENT;
        context.fillRect(left, base - height, Math.max(1, x(endOf(track, bar)) - left), height);
      });
    });
  }

  /** The track at a point, and the highest bar within a few pixels, with the bases that they span. */
  function barsAt(x, y) {
    const track = tracks[Math.floor(y / TRACK)];
    const [from, to] = [x - 3, x + 3].map(linear([0, width], [0, reach]));
    const bars = range(track?.starts.length ?? 0).filter(
      (bar) => track.starts[bar] < to && endOf(track, bar) > from,
    );
    if (bars.length === 0) return null;
    const score = Math.max(...bars.map((bar) => track.scores[bar]));
    return { track, score, start: track.starts[bars[0]], end: endOf(track, bars.at(-1)) };
  }

  const placeOf = ({ track, start, end }) =>
    `${track.record}: ${WHOLE.format(start)} to ${WHOLE.format(end)}`;

  addTooltip(canvas, (x, y) => {
    const found = barsAt(x, y);
    return found && [placeOf(found), `Up to ${formatNumber(found.score)}`];
  });
  canvas.onclick = (event) => {
    const found = barsAt(...pointIn(canvas, event));
    const named = (name) => rows.columns.find((column) => column.name === name);
    const columns = ["file", "record", "position"].map(named);
    if (!found || columns.includes(undefined)) return;
    const members = allRows.filter((row) => {
      const [file, record, position] = columns.map((column) => cellText(column, row, String));
      const inside = found.start <= Number(position) && Number(position) < found.end;
      return inside && file === found.track.file && record === found.track.record;
    });
    map.list(new Set(members.map((row) => rows.groups[row])), { title: placeOf(found), members });
    $("map-card").scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
  draw();
  onResize(draw);
}
