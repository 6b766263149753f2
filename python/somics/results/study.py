"""A study of cells: how many each sample has in each cluster, and their marker medians."""

import warnings
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from somics._text import log
from somics._threads import map_in_threads
from somics.data.blocks import row_spans
from somics.results.examine import cluster_count
from somics.results.findings import Findings, Found
from somics.results.names import cluster_names
from somics.steps.pipeline import final_step

# A cluster belongs to some files if it is, in effect, spread over at most this share of them.
_FEW_FILES = 0.6


class Study:
    """The cells of some Findings by cluster and sample. The annotation `sample` tells the latter.

    Attributes
    ----------
    clusters : Index
        Their names, or else their numbers.
    samples : Index
    events : DataFrame
        The marker values that were kept, by the position of their row. It may be empty.
    weights, event_clusters, event_samples : ndarray
        How many cells each of those events stands for; the positions of its cluster and sample.
    """

    def __init__(self, findings: Findings, sample: str = "file") -> None:
        assert findings.model is not None
        estimator, self.findings = final_step(findings.model), findings
        numbers = pd.RangeIndex(cluster_count(estimator))
        self.clusters = pd.Index(cluster_names(estimator) or numbers, name="cluster")
        self._of_cluster = findings.assignments["cluster"].to_numpy()
        if sample in findings.annotations:
            codes, names = pd.factorize(findings.annotations[sample])
        else:
            codes, names = np.zeros(len(self._of_cluster), np.intp), pd.Index(["all"])
        self.samples = pd.Index(list(names), name=sample)
        self.of_sample = codes.astype(np.min_scalar_type(-len(names) - 1))
        self.events: pd.DataFrame = findings.kept.get("events", pd.DataFrame(index=numbers[:0]))
        self.weights: np.ndarray = findings.kept.get("event_weights", np.empty(0))
        self.state_markers: list[str] = findings.kept.get("state_markers", [])
        self.event_clusters = self._of_cluster[self.events.index]
        self.event_samples = self.of_sample[self.events.index].astype(np.intp)

    @cached_property
    def counts(self) -> pd.DataFrame:
        """The cells of each sample (rows) in each cluster (columns)."""
        counts = np.zeros((len(self.samples) + 1, len(self.clusters) + 1), np.int64)
        for span in row_spans(len(self.of_sample), 1, 1 << 20):  # -1 lands in the last place
            np.add.at(counts, (self.of_sample[span], self._of_cluster[span]), 1)
        return pd.DataFrame(counts[:-1, :-1], self.samples, self.clusters)

    @cached_property
    def totals(self) -> np.ndarray:
        """The cells of each sample, with those that are in no cluster."""
        return np.bincount(self.of_sample + 1, minlength=len(self.samples) + 1)[1:]

    @property
    def shares(self) -> pd.DataFrame:
        """`counts` as shares of each sample's cells."""
        return self.counts.div(self.totals, axis=0)

    @cached_property
    def medians(self) -> pd.DataFrame:
        """Each marker's median by cluster and sample; NaN where there is no cell."""
        levels: list[Any] = [self.clusters, self.samples]
        index: pd.Index = pd.MultiIndex.from_product(levels)
        groups = self.event_clusters * len(self.samples) + self.event_samples
        known = (self.event_clusters >= 0) & (self.event_samples >= 0)
        return self._medians(np.where(known, groups, -1), index)

    def condition(self, name: str) -> "pd.Series[Any]":
        """Return an annotation's value for each sample. All its cells must agree."""
        column = self.findings.annotations[name]
        codes, values = pd.factorize(column)
        known = self.of_sample >= 0
        of_sample = np.full(len(self.samples), -1)
        of_sample[self.of_sample[known]] = codes[known]
        if (differs := known & (of_sample[self.of_sample] != codes)).any():
            sample = self.samples[self.of_sample[differs.argmax()]]
            raise ValueError(
                f"{name!r} differs among the cells of {self.samples.name} {sample!r}. The sample "
                "is the unit of the test; name the column that tells it with `sample`"
            )
        texts = np.array([*map(str, values), None], object)
        return pd.Series(texts[of_sample], self.samples, name=name)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables of the result."""
        counts, numbers = self.counts, pd.RangeIndex(len(self.clusters), name="cluster")
        if (unassigned := self.totals - counts.sum(axis=1)).any():
            counts = pd.concat([unassigned.rename(-1), counts], axis=1)
        sizes = self.counts.sum().to_numpy()
        names = "" if self.clusters.dtype.kind == "i" else self.clusters
        facts = {"name": names, "events": sizes, "share": sizes / self.totals.sum()}
        if len(self.samples) == 1 and (self.event_samples == 0).all():
            overall = self.medians.set_axis(numbers)
        else:
            overall = self._medians(self.event_clusters, numbers)
        events = pd.Series(self.counts.T.to_numpy().ravel(), self.medians.index, name="events")
        return {
            "populations": pd.concat([pd.DataFrame(facts, numbers), overall], axis=1),
            "abundance": (counts / self.totals[:, None]).rename_axis(columns="cluster"),
            "event_counts": counts.rename_axis(columns="cluster"),
            "medians": pd.concat([events, self.medians], axis=1),
        }

    def share_bound_to_files(self) -> float:
        """Return the share of the cells that are in clusters which many files all but lack."""
        shares = self.shares.to_numpy()
        of_cluster = shares / np.maximum(shares.sum(axis=0), np.finfo(float).tiny)
        files = np.exp(entr(of_cluster).sum(axis=0))
        # A cluster of a few cells cannot be in every file.
        possible = np.minimum(len(shares), self.counts.sum().to_numpy() / 5)
        return float(shares[:, files <= _FEW_FILES * possible].sum() / len(shares))

    def median_error(self) -> float:
        """Bound the standard error of a median's rank, as a share of its cells; 0 if exact."""
        groups = self.event_clusters * len(self.samples) + self.event_samples + len(self.samples)
        weights = self.weights.astype(np.float64)
        variance, cells = np.bincount(groups, weights * (weights - 1)), np.bincount(groups, weights)
        return float(np.max(0.5 * np.sqrt(variance) / np.maximum(cells, 1)))

    def _medians(self, groups: np.ndarray, index: pd.Index) -> pd.DataFrame:
        values = self.events.to_numpy()
        medians = np.full((len(index), values.shape[1]), np.nan, np.float32)
        members = np.split(groups.argsort(kind="stable"), np.bincount(groups + 1).cumsum()[:-1])[1:]

        def fill(task: tuple[int, slice]) -> None:
            rows, markers = members[task[0]], task[1]
            medians[task] = _weighted_medians(values[rows, markers].T, self.weights[rows])

        tasks = [
            (group, markers)
            for group, rows in enumerate(members)
            if len(rows)
            for markers in row_spans(values.shape[1], len(rows), 1 << 18)
        ]
        map_in_threads(fill, tasks)
        return pd.DataFrame(medians, index, self.events.columns)


def _weighted_medians(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the median of each row's observed values. With equal weights it is the usual one."""
    values = np.ascontiguousarray(values)
    order, rows = values.argsort(), np.arange(len(values))  # NaN comes last
    below = weights[order].cumsum(axis=1, dtype=np.float64)
    half = below[rows, np.count_nonzero(~np.isnan(values), axis=1) - 1][:, None] / 2
    lower, upper = (below >= half).argmax(axis=1), (below > half).argmax(axis=1)
    return np.asarray((values[rows, order[rows, lower]] + values[rows, order[rows, upper]]) / 2)


def with_study(findings: Found) -> Found:
    """Add the study's tables, and its facts to the summary."""
    study = Study(findings)
    facts = {
        "state_markers": study.state_markers,
        "events_kept": len(study.events),
        "median_error": study.median_error(),
        "share_bound_to_files": study.share_bound_to_files(),
    }
    summary = {**findings.summary, "study": facts}
    return replace(findings, tables={**findings.tables, **study.tables()}, summary=summary)


def log_study(findings: Findings) -> None:
    """Say what must be said of a study, if this is one."""
    if "study" not in findings.summary:
        return
    if note := sampling_note(findings):
        log.info(note)
    if note := files_note(findings):
        warnings.warn(note, stacklevel=2)


def sampling_note(findings: Findings) -> str | None:
    """Say how close the medians are, unless they are exact."""
    facts = findings.summary["study"]
    if not facts["median_error"]:
        return None
    return (
        f"Counts are exact. Medians come from {facts['events_kept']:,} of "
        f"{len(findings.assignments):,} events: each is the 50th percentile with a standard error "
        f"of at most {100 * facts['median_error']:.2g} percentiles."
    )


def files_note(findings: Findings) -> str | None:
    """Say so if the clusters follow the files."""
    if (share := findings.summary["study"]["share_bound_to_files"]) <= 0.5:
        return None
    return (
        f"The clusters follow the files, not the kinds of cell: {share:.0%} of the events are in "
        "clusters that many files lack. Unless the files hold different cells, look for a batch "
        "effect or a barcode, and choose the lineage markers with `features`."
    )
