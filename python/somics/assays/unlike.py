"""Columns of numbers that stand among the samples, but describe the rows."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import combinations, compress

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
_COVARIATE = re.compile(
    r"age( .+)?|sex|gender|bmi|batch|plate|replicate|dose|day|time ?point"
    r"|(run|injection) ?order|(library|lib) size|total (reads|counts)"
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
    rows, width = table.shape
    if not table.named or rows < _LEAST_ROWS or not 1 < width <= MOST_COLUMNS:
        return {}
    names = np.array(table.features, object)
    free = ~table.column_info.index.isin(list(wanted))
    counters = _number_the_rows(values)
    found = {"numbers the rows": names[counters & free].tolist()}
    attributes = np.array([bool(_ATTRIBUTE.fullmatch(as_words(name))) for name in names])
    usual, samples = ~counters & ~attributes, table.samples or axis_by_names(table)
    genes_across = samples != "columns" and width >= PANEL and rows < 10 * width
    if usual.sum() < 2 or samples == "rows" or genes_across:
        return found

    rest = Evidence(values.X[:, usual], (rows, int(usual.sum())))
    odd, alike = _odd_values(values, rest, usual)
    related = _related(names.tolist(), usual & ~odd)
    abundances = rest.columns_agree and rest.long_tailed > 0.6
    are_samples = abundances or (samples == "columns" and alike)
    # Bits, counts of fragments and many descriptors are alike too, but are features.
    small = rest.zeros > 0.5 and np.nanmax(rest.ends) < 20
    are_features = labelled or has_classes(table) or is_bounded(rest) or small or width >= PANEL
    named_alike = related[usual & ~odd].sum() >= max(2, 0.75 * (usual & ~odd).sum())
    in_series = named_alike and (are_samples or (alike and not are_features))

    strangers = ~related & ~counters & free
    unlike = strangers & ((attributes & are_samples) | (odd & in_series))
    doubtful = strangers & odd & ~unlike
    if are_samples and 0 < 2 * doubtful.sum() < usual.sum():
        raise ValueError(
            f"the values of {listing([repr(name) for name in names[doubtful]], 20)} are unlike "
            "those of the other samples. Name the samples with `features` or `metadata`, or else "
            "`ignore` or `keep` these columns"
        )
    return {**found, "unlike the samples": names[unlike].tolist()}


def covariates(table: Table) -> list[str]:
    """Return the columns that are headed as facts about samples, in a table of genes in columns."""
    if table.shape[1] < PANEL or table.samples == "columns":
        return []
    return [name for name in table.features if _COVARIATE.fullmatch(as_words(name))]


def _odd_values(values: Evidence, rest: Evidence, usual: np.ndarray) -> tuple[np.ndarray, bool]:
    """Mark the columns that are distributed unlike the `usual` ones, and say if those are alike."""
    distances, ranges = _distances(values.X, rest.X), np.diff(values.ends, axis=0)[0]
    typical, rows = median(distances[usual]), len(values.X)
    alike = typical < 0.25
    odd = distances > max(0.3 + rows**-0.5, 2.5 * typical)
    odd |= alike & (ranges > 10 * median(ranges[usual])) & (rest.zeros < 0.5)
    if rest.columns_agree:
        # A sample that is only deeper or shallower still agrees with the others.
        own = np.zeros(len(usual))
        own[usual] = rest.agreement
        odd = (odd & (own < median(rest.agreement) - 0.15)) | ((own < 0.2) & (rows >= 50))
    return odd, alike


def _related(names: list[str], ordinary: np.ndarray) -> np.ndarray:
    """Mark the names that share their first word, last word or form with an `ordinary` other."""
    words = [re.findall(r"[^\W\d_]+|\d+", name.casefold()) or [name] for name in names]
    firsts = Counter(own[0] for own in words)
    marks = []
    for name, own in zip(names, words, strict=True):
        found = {("first", own[0])}
        if len(own) > 1 and not own[-1].isdigit():
            found.add(("last", own[-1]))
        # A lone word with a number, such as score2, has the form of a sample's name by chance.
        lone = firsts[own[0]] == 1 and re.fullmatch(r"[^\W\d_]{2,}\d+", name)
        if any(map(str.isdigit, own)) and not lone:
            found.add(("form", re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", name))))
        marks.append(found)
    kin = Counter(mark for found in compress(marks, ordinary) for mark in found)
    pairs = zip(marks, ordinary.tolist(), strict=True)
    return np.array([any(kin[mark] > itself for mark in found) for found, itself in pairs])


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
