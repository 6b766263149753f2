// How foreign each window is, along its record. All tracks are on one scale of bases.
{
  const { tracks } = data.genomes;
  const canvas = $("tracks");
  const [TRACK_HEIGHT, BAR_HEIGHT] = [52, 32];
  const endOf = ({ starts }, bar) => starts[bar + 1] ?? 2 * starts[bar] - starts[bar - 1];
  const reach = Math.max(...tracks.map((track) => endOf(track, track.starts.length - 1)));
  const rise = linear([1, 3], [0, BAR_HEIGHT]);
  let width;

  function draw() {
    width = widthFor($("tracks-frame")) - 16;
    const context = prepareCanvas(canvas, width, TRACK_HEIGHT * tracks.length);
    const x = linear([0, reach], [0, width]);
    tracks.forEach((track, i) => {
      const [base, end] = [TRACK_HEIGHT * (i + 1) - 4, endOf(track, track.starts.length - 1)];
      const label = `${track.file} · ${track.record} · ${formatNumber(end / 1e6)} Mb`;
      drawText(context, label, 0, TRACK_HEIGHT * i + 8);
      context.fillStyle = GRID;
      context.fillRect(0, base - BAR_HEIGHT, x(end), BAR_HEIGHT);
      track.scores.forEach((score, bar) => {
        const [left, height] = [x(track.starts[bar]), clamp(rise(score), 0.5, BAR_HEIGHT)];
        context.fillStyle = score > 1.5 ? "#c5283d" : ACCENT;
        context.fillRect(left, base - height, Math.max(1, x(endOf(track, bar)) - left), height);
      });
    });
  }

  /** The track at a point, with the top score and the span of the bars within a few pixels. */
  function barsAt(x, y) {
    const track = tracks[Math.floor(y / TRACK_HEIGHT)];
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
    const columns = ["file", "record", "position"].map(columnNamed);
    if (!found || columns.includes(undefined)) return;
    const members = allRows.filter((row) => {
      const [file, record, position] = columns.map((column) => cellText(column, row, String));
      const inside = found.start <= Number(position) && Number(position) < found.end;
      return inside && file === found.track.file && record === found.track.record;
    });
    map.selectRows(placeOf(found), members);
    scrollToMap();
  };
  draw();
  onResize(draw);
}
