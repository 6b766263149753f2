"""Columns of numbers that stand among the samples, but describe the rows."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import combinations

import numpy as np
import pandas as pd

from somics._text import listing
from somics.assays.evidence import MOST_COLUMNS, Evidence, median, quantiles
from somics.assays.recognise import PANEL, axis_by_names, has_classes, is_bounded
from somics.data import Table
from somics.io.headings import as_words

_ATTRIBUTE = re.compile(
    r"(.+ )?(length|len|width|start|end|stop|pos|position|coordinate|tss|score|gc|gc content|mw"
    r"|mass|mol weight|m z|mz|rt|retention time|charge|peptides|coverage|rank|level|cluster|entrez"
    r"|taxid|[pq] ?val(ue)?|padj|fdr|(log2? ?)?(fc|fold ?change)|mean|average|median|total|sum|sd"
    r"|stdev|variance|cv)( (bp|kb|kda|min|percent|pct))?"
)
_VALUE = re.compile(r"values?|npx|counts?|expr(ession)?|intensity|abundance|tpm|fpkm|c[tq]")
_VARIABLE = re.compile(
    r"variable|assay|analyte|(gene|feature|protein|metabolite|otu)( ?(id|name))?"
)
_SAMPLE = re.compile(r"(sample|run|file)( ?(id|name))?")
_LEAST_ROWS = 12  # fewer say nothing of a distribution


def unlike_columns(
    table: Table, values: Evidence, wanted: Collection[str], labelled: bool
) -> dict[str, list[str]]:
    """Return the columns that are no measurements, by reason, other than those `wanted`.

    Stop if some look unlike the samples, and their names do not settle it. The rows of a
    `labelled` table are likelier to be samples, and its columns features of any kind.
    """
    if not table.named or len(table) < _LEAST_ROWS or not 1 < table.shape[1] <= MOST_COLUMNS:
        return {}
    names = np.array(table.features, object)
    free = ~table.column_info.index.isin(list(wanted))
    counters = _number_the_rows(values) & free
    found = {"numbers the rows": names[counters].tolist()}
    samples = table.samples or axis_by_names(table)
    attributes = np.array([bool(_ATTRIBUTE.fullmatch(as_words(name))) for name in names])
    usual = ~counters & ~attributes
    rows, width = table.shape
    if usual.sum() < 2 or (samples != "columns" and width >= PANEL and rows < 10 * width):
        return found

    rest = Evidence(values.X[:, usual], (len(table), int(usual.sum())))
    agreement = median(rest.agreement)
    distances = _distances(values.X, rest.X)
    alike = median(distances[usual]) < 0.25
    abundances = agreement > 0.6 and rest.long_tailed > 0.6
    replicates = samples != "rows" and (abundances or (samples == "columns" and alike))
    odd = distances > max(0.3 + len(values.X) ** -0.5, 2.5 * median(distances[usual]))
    ranges = np.diff(values.ends, axis=0)[0]
    odd |= alike & (ranges > 10 * median(ranges[usual]))
    if agreement > 0.6 and samples != "rows":
        # A sample that is only deeper or shallower still agrees with the others.
        own = np.full(len(names), 0.0)
        own[usual] = rest.agreement
        odd = (odd & (own < agreement - 0.25)) | ((own < 0.2) & (len(values.X) >= 50))
    odd &= ~counters

    kin = Counter(mark for name in names[usual & ~odd] for mark in _family_marks(name))
    related = np.array(
        [
            any(kin[mark] > ordinary for mark in _family_marks(name))
            for name, ordinary in zip(names, (usual & ~odd).tolist(), strict=True)
        ]
    )
    patterned = related[usual & ~odd].sum() >= max(2, 0.75 * (usual & ~odd).sum())
    features = samples == "rows" or labelled or has_classes(table) or is_bounded(rest)
    features |= samples is None and (width >= PANEL or rest.zeros > 0.5)
    series = patterned and (replicates or (alike and not features))
    unlike = ~related & ((attributes & replicates) | (odd & series))
    found["unlike the samples"] = names[unlike & free & ~counters].tolist()
    doubtful = odd & ~related & ~unlike & free
    if replicates and doubtful.any() and 2 * doubtful.sum() < usual.sum():
        raise ValueError(
            f"the values of {listing([repr(name) for name in names[doubtful]], 20)} are unlike "
            "those of the other samples. Name the samples with `features` or `metadata`, or else "
            "`ignore` or `keep` these columns"
        )
    return found


def refuse_long_format(table: Table) -> None:
    """Stop at a table that has a line for each pair of a sample and a feature."""
    one_value = table.shape[1] == 1 or any(
        _VALUE.fullmatch(as_words(n)) for n in table.features[:30]
    )
    if table.shape[1] > 30 or table.shape[0] < _LEAST_ROWS or table.kind != "values":
        return
    start = table.row_info.iloc[:200_000, :30]
    keys = [(str(start.index.name or ""), start.index), *((str(n), c) for n, c in start.items())]
    repeating = []
    for name, column in keys:
        codes, distinct = pd.factorize(column.to_numpy())
        if name == keys[0][0] and name and len(distinct) == len(start):
            return  # each line has its own name
        if 1 < len(distinct) <= len(start) / 2:
            repeating.append((name, codes, len(distinct)))
    for (a, first, m), (b, second, n) in combinations(repeating, 2):
        words = as_words(a), as_words(b)
        headed = any(map(_VARIABLE.fullmatch, words)) and any(map(_SAMPLE.fullmatch, words))
        if (one_value or headed) and len(np.unique(first * (n + 1) + second)) > 0.95 * len(start):
            raise ValueError(
                f"the table is in long format, with a line for each {a!r} ({m:,}) and {b!r} "
                f"({n:,}). Pivot it, so that one of them heads the columns; or `keep` a column to "
                "take each line as a row"
            )


def _number_the_rows(values: Evidence) -> np.ndarray:
    """Mark the columns that give each row its own whole number, with few gaps or in order."""
    X, rows = values.X, values.shape[0]
    whole = np.mean(X.round() == X, axis=0) > 0.9
    if not whole.any():
        return np.asarray(whole)
    strays = max(1, len(X) // 50)
    distinct = (np.diff(np.sort(X, axis=0), axis=0) == 0).sum(axis=0) <= strays
    span = np.diff(values.ends, axis=0)[0]
    steps = np.diff(X, axis=0)
    rising = (steps <= 0).sum(axis=0) <= strays
    dense = (span > 0.7 * rows) & (span < np.where(rising, 2, 1.2) * rows) & (rising | (rows >= 30))
    found = whole & distinct & (dense | (rising & (rows >= 30) & (2 * whole.sum() <= len(whole))))
    return np.asarray(found & (2 * found.sum() < len(found)))  # all columns may be ranks


def _distances(X: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Return the Kolmogorov distance of each column from the typical sample."""
    shares = np.linspace(0.02, 0.98, 25).tolist()
    levels = quantiles(quantiles(samples, shares).T, [0.5])[0]

    def below(columns: np.ndarray) -> np.ndarray:
        observed = np.maximum((~np.isnan(columns)).sum(axis=0), 1)
        return np.array([(columns <= level).sum(axis=0) / observed for level in levels])

    typical = np.median(below(samples), axis=1, keepdims=True)
    return np.asarray(np.abs(below(X) - typical).max(axis=0))


def _family_marks(name: str) -> set[tuple[str, str]]:
    """Return what a name may share with those of other samples: its form, first word or last."""
    words = re.findall(r"[^\W\d_]+|\d+", name.casefold())
    marks = {("first", word) for word in words[:1]}
    if len(words) > 1:
        marks.add(("last", words[-1] if not words[-1].isdigit() else words[0]))
    if any(map(str.isdigit, words)):
        marks.add(("form", re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", name))))
    return marks
