"""Genome signatures: the k-mer frequencies of windows of DNA."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from somics.assays.base import Assay, Plan, Proposal, Request
from somics.data import Table
from somics.io.genomes import KMER
from somics.steps.signatures import WhitenSignatures


class Signatures(Assay):
    """Whitened for a map. The windows of a record vote for its bin."""

    kind = "kmers"

    def unused_columns(self, table: Table) -> dict[str, list[str]]:
        return {"not k-mers": [name for name in table.features if not KMER.fullmatch(name)]}

    def default_labels(self, table: Table) -> str | None:
        return "file" if self.origins(table) and table.row_info["file"].nunique() > 1 else None

    def default_groups(self, table: Table) -> str | None:
        if "record" not in table.row_info or table.labels is None:
            return None
        # A class that is a single record can only be tested on other windows of that record.
        records = table.row_info["record"].groupby(table.labels.to_numpy()).nunique()
        return "record" if table.labels.dtype.kind == "f" or records.min() > 1 else None

    def check_features(self, table: Table, features: list[str]) -> None:
        # Each canonical k-mer has the name of a plain one, and about twice its frequency.
        if (wanted := kmer_options(features)) and wanted != kmer_options(table.features):
            raise ValueError("it holds plain k-mers, and the model was fitted to canonical ones")

    def plan(self, sample: Table, request: Request) -> Plan:
        plan, places = Plan("k-mer frequencies"), sample.row_info.filter(["file", "record"])
        # The noise is learnt from the windows of one record.
        cut = "record" in places and places.duplicated().any()
        whole = kmer_options(sample.features) and (sample.array() >= 0).all()
        if request.purpose != "map" or not (cut and whole):
            return plan
        what = "whiten by the noise within records"
        return replace(plan, transform=Proposal("whiten", WhitenSignatures(), what))

    def origins(self, table: Table) -> list[str]:
        return ["file"] if "file" in table.row_info else []

    def summaries(self, rows: pd.DataFrame, count: int) -> dict[str, pd.DataFrame]:
        placed = {"file", "record"} <= set(rows.columns)
        return {"bins": contig_bins(rows, rows["cluster"])} if placed else {}


def kmer_options(features: Collection[str]) -> dict[str, Any]:
    """Return the `k` and `canonical` of `kmer_profiles` that give these features, if any do."""
    k = len(next(iter(features)))
    word = re.compile(f"[ACGT]{{{k}}}")
    if k < 2 or not all(map(word.fullmatch, features)) or 2 * len(features) < 4**k:
        return {}
    return {"k": k, "canonical": len(features) < 4**k}


def contig_bins(row_info: pd.DataFrame, clusters: ArrayLike) -> pd.DataFrame:
    """Give each record, whole, to the cluster of most of its windows; in a tie, the lowest.

    Returns a row per record, in their order: `file`, `record`, `bin`, its number of `windows`, and
    their `agreement`, the share of them that is in the bin. Unassigned windows (-1) have no vote.
    """
    windows = pd.DataFrame({name: row_info[name].to_numpy() for name in ("file", "record")})
    windows["bin"] = np.asarray(clusters)
    records = windows.groupby(["file", "record"], sort=False).size().rename("windows").reset_index()
    votes = windows[windows["bin"] >= 0].value_counts().rename("agreement").reset_index()
    votes = votes.sort_values(["agreement", "bin"], ascending=[False, True])
    bins = records.merge(votes.drop_duplicates(["file", "record"]), on=["file", "record"])
    bins["agreement"] /= bins["windows"]
    return bins[["file", "record", "bin", "windows", "agreement"]]
