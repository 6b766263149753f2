"""Differences between conditions in each cluster's abundance and state. The sample is the unit."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from somics._text import count_of, log, quoted
from somics.data import Table
from somics.io.sheets import Sheet, join_sheet
from somics.results.findings import Found
from somics.results.significance import SIGNIFICANT_FDR
from somics.results.study import Study

_FEWEST_CELLS = 5  # A sample with fewer in a cluster has no median there.
_FEWEST_SAMPLES = 2  # in each condition, or pairs
_LOGGED = 10
_CONTROL = re.compile(
    r"(?i)ref(erence)?|control|ctr?l|unstim\w*|untreated|healthy|normal|baseline|basal|vehicle"
    r"|dmso|mock|placebo|wt|wild.?type|pre|before"
)


class _Measures(NamedTuple):
    """A number for each sample (rows) and test (columns), and its variance from counting cells."""

    values: pd.DataFrame
    noise: pd.DataFrame


def with_sheet(findings: Found, sheet: Sheet) -> Found:
    """Add a sample sheet to the annotations of the rows."""
    known, source = findings.annotations, findings.summary["input"]
    rows = known.set_axis(findings.assignments.index)
    table = Table(np.empty((len(rows), 0)), rows, pd.DataFrame(), source["kind"])
    table, _ = join_sheet(table, sheet)
    source = {**source, "metadata": list(dict.fromkeys([*source["metadata"], *table.metadata]))}
    summary = {**findings.summary, "input": source}
    return replace(findings, annotations=table.row_info.set_axis(known.index), summary=summary)


def compared(
    findings: Found, by: str, paired: str | None, reference: str | None, sample: str | None
) -> Found:
    """Return the findings with the table `comparison`; see `Result.compare`."""
    if "cluster" not in findings.assignments or findings.model is None:
        raise ValueError("this result holds no clusters with their model; use one of map")
    known = findings.annotations.columns
    for option, name in {"by": by, "paired": paired, "sample": sample}.items():
        if name is not None and name not in known:
            raise ValueError(
                f"`{option}={name}` is no annotation of this result, which has "
                f"{quoted(known) or 'none'}; give a sample sheet with `metadata`"
            )
    if sample is None and "file" not in known:
        raise ValueError("name the column that tells each cell's sample with `sample`")
    study = Study(findings, sample or "file")
    conditions = study.condition(by).dropna()
    pairs = None if paired is None else study.condition(paired)
    if absent := study.samples.difference(conditions.index).tolist():
        log.info(f"Left out, with no {by}: {quoted(absent)}")
    levels = sorted(set(conditions))
    reference = _reference(levels, by, reference)

    measures, tables = _measures(study), []
    for level in (level for level in levels if level != reference):
        sides = [conditions.index[conditions == side] for side in (level, reference)]
        if pairs is not None:
            sides = _in_pairs(pairs, sides)
        if min(map(len, sides)) < _FEWEST_SAMPLES:
            raise ValueError(
                f"{level!r} against {reference!r} has {len(sides[0])} and {len(sides[1])} samples"
                f"{' in pairs' if paired else ''}. The sample is the unit of the test, so each "
                f"condition needs {_FEWEST_SAMPLES} or more"
            )
        test = _welch if pairs is None else _paired
        tables.append(test(measures, *sides).assign(condition=level, reference=reference))
        how = f"paired by {paired}" if paired else "not paired"
        log.info(f"{level} against {reference}: {len(sides[0])} and {len(sides[1])} samples, {how}")

    table = pd.concat(tables).reset_index()
    tested = table["p"].notna()
    table.insert(4, "fdr", np.nan)
    table.loc[tested, "fdr"] = stats.false_discovery_control(table.loc[tested, "p"])
    table = table.sort_values("p", kind="stable", ignore_index=True)
    _log_found(table)
    design = {"by": by, "paired": paired, "reference": reference, "sample": sample}
    return replace(
        findings,
        tables={**findings.tables, "comparison": table},
        summary={**findings.summary, "comparison": design},
    )


def _reference(levels: list[str], by: str, given: str | None) -> str:
    if len(levels) < 2:
        raise ValueError(
            f"`by={by}` must have two values or more; it has {quoted(levels) or 'none'}"
        )
    if given is None:
        return next(filter(_CONTROL.fullmatch, levels), levels[0])
    if str(given) not in levels:
        raise ValueError(f"`reference={given}` is no value of {by!r}, which has {quoted(levels)}")
    return str(given)


def _in_pairs(pairs: "pd.Series[Any]", sides: list[pd.Index]) -> list[pd.Index]:
    """Return the samples of both sides that have a partner, in the same order."""
    owners = [pairs[side].dropna() for side in sides]
    for owner in owners:
        if owner.duplicated().any():
            raise ValueError(
                f"`paired={pairs.name}`: {quoted(owner[owner.duplicated()].unique())} has several "
                "samples in one condition; pool them with `sample`, a column that they share"
            )
    both = sorted(set(owners[0]) & set(owners[1]))
    matched = [owner.index[pd.Index(owner).get_indexer(pd.Index(both))] for owner in owners]
    if single := sides[0].union(sides[1]).difference(matched[0].union(matched[1])).tolist():
        log.info(f"Left out, with no partner: {quoted(single)}")
    return matched


def _measures(study: Study) -> _Measures:
    """Return log2 shares and marker medians: of the state markers, or without any, of all."""
    counts, totals = study.counts, study.totals[:, None]
    # One offset for all samples, so that an absent cluster does not differ with their sizes.
    shares = study.shares + 0.5 / np.median(totals)
    values, noise = {"abundance": np.log2(shares)}, {}
    noise["abundance"] = (1 - study.shares) / (shares * totals * np.log(2) ** 2)
    values["abundance"].loc[:, counts.sum() == 0] = np.nan
    for marker in study.state_markers or study.events.columns:
        medians = study.medians[marker].to_numpy(np.float64).reshape(-1, len(counts)).T
        values[marker] = pd.DataFrame(medians, counts.index, counts.columns)
        values[marker] = values[marker].where(counts >= _FEWEST_CELLS)
        spread = study.events[marker].groupby(study.event_clusters).var()
        variances = spread.reindex(range(counts.shape[1])).to_numpy(np.float64)
        noise[marker] = (np.pi / 2 * variances / counts).where(counts >= _FEWEST_CELLS)
    wide = (pd.concat(part, axis=1, names=["feature"]) for part in (values, noise))
    return _Measures(*(part.swaplevel(axis=1) for part in wide))


def _moments(values: pd.DataFrame, noise: pd.DataFrame) -> tuple[np.ndarray, ...]:
    """Return each column's mean, standard deviation and count.

    Among few samples some deviations are tiny by chance, so none is taken to be less than that of
    counting so many cells. A test with no deviation at all has no p-value.
    """
    variance = np.maximum(values.var().to_numpy(), noise.mean().to_numpy())
    return values.mean().to_numpy(), np.sqrt(variance), values.count().to_numpy()


def _welch(measures: _Measures, treated: pd.Index, control: pd.Index) -> pd.DataFrame:
    (a, a_sd, a_n), (b, b_sd, b_n) = (
        _moments(measures.values.loc[side], measures.noise.loc[side]) for side in (treated, control)
    )
    a_sd[a_sd + b_sd == 0] = np.nan
    p = stats.ttest_ind_from_stats(a, a_sd, a_n, b, b_sd, b_n, equal_var=False).pvalue
    return pd.DataFrame({"effect": a - b, "p": p, "samples": a_n + b_n}, measures.values.columns)


def _paired(measures: _Measures, treated: pd.Index, control: pd.Index) -> pd.DataFrame:
    change, deviation, pairs = _moments(
        measures.values.loc[treated] - measures.values.loc[control].to_numpy(),
        measures.noise.loc[treated] + measures.noise.loc[control].to_numpy(),
    )
    t = change * np.sqrt(pairs) / np.where(deviation > 0, deviation, np.nan)
    p = 2 * stats.t.sf(abs(t), pairs - 1)
    return pd.DataFrame({"effect": change, "p": p, "samples": 2 * pairs}, measures.values.columns)


def _log_found(table: pd.DataFrame) -> None:
    found = table[table["fdr"] <= SIGNIFICANT_FDR]
    tests = count_of(table["p"].count(), "test")
    log.info(f"{len(found):,} of {tests} differ at FDR {SIGNIFICANT_FDR}")
    for test in found.head(_LOGGED).itertuples():
        cluster = test.cluster if isinstance(test.cluster, str) else f"cluster {test.cluster!s}"
        what = f"{test.feature} in {cluster}, {test.condition}"
        log.info(f"  FDR {test.fdr:<8.2g} {test.effect:+6.2f}  {what}")
