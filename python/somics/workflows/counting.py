"""Choose the number of clusters for a workflow, and say on what evidence."""

from collections.abc import Iterable

from sklearn.pipeline import Pipeline

from somics._text import log
from somics.assays import Preprocessing
from somics.data import Table
from somics.granular import CountChoice, choose_count
from somics.granular.consensus import FEW_ROWS
from somics.steps import StandardizeRows
from somics.steps.pipeline import apply_steps


def count_clusters(
    choice: Preprocessing,
    table: Table,
    rows: Table,
    counts: Iterable[int] | None = None,
    *,
    metric: str = "euclidean",
    resamples: int | None = None,
    seed: int = 0,
) -> tuple[CountChoice, list[str]]:
    """Do as `choose_count` does for the `rows` that the fitted steps made of a `table`.

    Returns
    -------
    CountChoice, and the lines that say what was found, for the summary's choices.
    """
    if choice.steps and isinstance(choice.steps[-1][1], StandardizeRows):
        # That is to compare by correlation, whose null needs the rows as that step receives them.
        rows, metric = apply_steps(Pipeline(choice.steps), table), "correlation"
    counts = None if counts is None else list(counts)
    found = choose_count(rows, counts, metric=metric, resamples=resamples, random_state=seed)
    compared, last = len(found.rows), found.table.index[-1]
    among = f"{found.table.index[0]} to {last}"
    if counts and last < max(counts):
        among += f", the most that {compared} rows allow"
    if found.best == 1:
        said = [f"No evidence of clusters ({among}), so all rows are in one"]
    else:
        p = found.table["p"][found.best]
        said = [f"{found.best} clusters are the best of {among} (p = {p:.2g} against none)"]
    if compared < FEW_ROWS:
        said.append(f"{compared} rows are too few to tell clusters from a gradient")
    elif compared < len(rows):
        said.append(f"The counts were compared on {compared:,} of the {len(rows):,} rows")
    for line in said:
        log.info(line)
    return found, said
