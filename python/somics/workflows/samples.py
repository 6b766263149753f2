"""What is asked of clusters of samples: their markers, and what else goes with them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import clone

from somics._text import log
from somics.assays import Preprocessing
from somics.data import Table
from somics.metrics import associations
from somics.results.findings import Findings
from somics.results.markers import marker_table
from somics.steps import Log2, RemoveBatch
from somics.steps.scaling import row_totals

LIBRARY_SIZE = "library size"

_MOST_ROWS = 20_000  # from which markers are found
_LEAST_PER_CLUSTER = 20
_DRAWN_ROWS = 3000  # whose markers' values are kept for the heat map
_STRONG = 0.5  # an association that is worth a line in the log, if it is no chance
_UNLIKELY = 0.05


def with_sample_tables(findings: Findings, choice: Preprocessing, table: Table) -> Findings:
    """Add what applies of `markers` and `associations`. `table` is what the steps were given."""
    if choice.genes_in_rows:
        return findings
    if choice.kind == "counts":
        sizes = row_totals(table.values).ravel().round().astype(np.int64)
        findings = replace(
            findings, annotations=findings.annotations.assign(**{LIBRARY_SIZE: sizes})
        )
    clusters = findings.assignments["cluster"].to_numpy()
    if len(np.unique(clusters[clusters >= 0])) < 2:
        return findings
    findings = _with_associations(findings, clusters)
    return findings if choice.logged is None else _with_markers(findings, clusters, choice, table)


def _with_markers(
    findings: Findings, clusters: np.ndarray, choice: Preprocessing, table: Table
) -> Findings:
    rows = _draw_from_each(clusters, _MOST_ROWS)
    logged = _logged(choice, table if len(rows) == len(table) else table.take(rows))
    markers = marker_table(logged, clusters[rows])
    drawn = _draw_from_each(clusters[rows], _DRAWN_ROWS)
    features = np.flatnonzero(logged.column_info.index.isin(markers["feature"]))
    values = logged.select(features).take(drawn).data.set_axis(pd.Index(rows[drawn]))
    return replace(
        findings,
        tables={**findings.tables, "markers": markers},
        kept={**findings.kept, "marker_values": values},
    )


def _with_associations(findings: Findings, clusters: np.ndarray) -> Findings:
    found = associations(findings.annotations, clusters)
    strong = found["strength"][(found["strength"] >= _STRONG) & (found["p"] <= _UNLIKELY)]
    if len(strong):
        named = ", ".join(f"{name} ({strength:.2f})" for name, strength in strong.items())
        log.info("The clusters go with: %s", named)
    tables = {"associations": found} if len(found) else {}
    return replace(findings, tables={**findings.tables, **tables})


def _logged(choice: Preprocessing, table: Table) -> Table:
    """Repeat the steps before the scaling, but with a plain logarithm, which shrinks no change."""
    changed = False
    for _, step in choice.steps[: choice.logged]:
        if isinstance(step, Log2) and choice.plain_log not in (None, step):
            step, changed = clone(choice.plain_log).fit(table), True
        elif isinstance(step, RemoveBatch) and changed:
            step = clone(step).fit(table)
        table = step.transform(table)
    return table


def _draw_from_each(clusters: np.ndarray, limit: int) -> np.ndarray:
    """Return the positions of about `limit` random rows, with some of each cluster."""
    order = np.random.default_rng(0).permutation(len(clusters))
    places = pd.Series(clusters[order]).groupby(clusters[order]).cumcount().to_numpy()
    return np.sort(order[(np.arange(len(order)) < limit) | (places < _LEAST_PER_CLUSTER)])
