"""Tell what a table's values measure, and where its samples are, where its format does not say."""

import re
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from somics.assays.evidence import BRIGHT, Evidence, median, pooled
from somics.data import Table
from somics.io.headings import CLASS, as_words

Axis: TypeAlias = Literal["rows", "columns"]

PANEL = 50  # more features than a clinical record has
_MANY = 100  # more features than a panel of markers has
_GENOME = 1000  # more non-negative features than a set of descriptors has
_LOGGED = 40  # log2 of any intensity or count is smaller
_DETECTED = 1000  # a mass spectrometer reports little below this; counts and arrays do
_WIDELY = 10  # a ratio of ranges

_GENE_HEADING = re.compile(
    r"(ensembl |entrez |hgnc )?(gene|ensgene|probe|probeset|transcript|protein|peptide|otu|asv"
    r"|taxon|taxa|mirna|metabolite|locus|y?orf)s?( ?(set )?(id|name|symbol)s?)?|symbol|id ref"
)
_SAMPLE_HEADING = re.compile(r"(sample|cell|barcode|patient|subject|library)s?( ?(id|name)s?)?")
_GENE_NAME = re.compile(
    r"ENS[A-Z]*[GTP]\d{6}|FBgn\d|WBGene\d|AT[1-5]G\d{5}|Y[A-P][LR]\d{3}[CW]|[NX][MR]_\d|ILMN_\d"
    r"|.*_at$|(?i:(gene|otu|asv)[ _-]?\d+$|[a-z]{3}-(mir|let)-)"
)
_FINGERPRINT = re.compile(r"(?i)([ef]cfp|[ef]cfc|morgan|maccs|bit|fp)[\d_. ]+$")
_SAMPLE_NAME = re.compile(r"(GSM|[SED]R[RXS])\d{4}|TCGA[-.]|GTEX[-.]|.*[ACGT]{14,16}([-.]\d+)?$")


class Finding(NamedTuple):
    """A key of `ASSAYS` or an axis, with the evidence in words."""

    what: str
    why: str


def kind_of(table: Table, values: Evidence) -> Finding:
    """Name the assay whose mark the values bear."""
    if (
        not values.observed.size
        or is_bounded(values)
        or _mostly(_FINGERPRINT, table.column_info.index)
    ):
        return Finding("values", "bits, shares or scores")
    samples = table.samples or axis_by_names(table)
    if why := _counts(values, table.expected == "counts", samples):
        return Finding("counts", why)
    logged = np.nanmax(np.abs(values.ends)) < _LOGGED and not values.whole
    rows, features = values.shape
    if logged and features >= _MANY:
        # A tall table of unnamed things is likelier to be an embedding.
        of_genes = samples or rows <= 3 * features or values.columns_agree
        return Finding("log_values" if of_genes else "values", "small values of many genes")
    if table.expected == "proteomics" and values.non_negative and not logged:
        return Finding("proteomics", "by the producer's headings")
    # A failed sample is no other unit, and neither is an abundant gene.
    abundances = samples == "columns" and values.long_tailed > 0.8 and values.columns_agree
    if not abundances and mixed_units(values):
        return Finding("descriptors", "mixed units")
    if logged and samples == "columns":
        return Finding("log_values", "small values of many genes")
    if not (are_intensities(values) and (samples == "columns" or _shows_genes(table, values))):
        return Finding("values", "one scale")
    gap = values.zeros > 0.01 and pooled(values.positive, [0.01])[0] > BRIGHT
    if values.non_negative and (gap or _has_detection_limit(values)):
        return Finding("proteomics", "large values, and none just above 0")
    return Finding("intensities", "large values with a long tail")


def samples_of(table: Table, values: Evidence) -> Finding | None:
    """Find the axis of the samples in a table of many genes, unless that is in doubt."""
    if axis := axis_by_names(table):
        return Finding(axis, "by the names")
    rows, features = values.shape
    by_shape = _larger(rows, features, 3)
    # Genes differ in level far more than samples do.
    by_level = None
    if table.kind != "log_values":
        by_level = _larger(values.across.level_spread, values.level_spread, 2)
    if by_shape and (by_level in (None, by_shape) or min(rows, features) < 30):
        return Finding(by_shape, "by the shape")
    if by_level and not by_shape:
        return Finding(by_level, "genes differ more in level than samples do")
    if has_classes(table) and "rows" in (by_level, by_shape or "rows"):
        return Finding("rows", "the rows have classes")
    return None


def has_classes(table: Table) -> bool:
    """Say whether the rows have an annotation that is headed as classes are."""
    return any(CLASS.fullmatch(str(name)) for name in table.row_info.columns)


def is_bounded(values: Evidence) -> bool:
    """Bits, shares and scores: a column that varies little there does so for a reason."""
    tops = values.ends[1]
    if not values.non_negative or np.isnan(tops).all():
        return False
    if pooled(values.positive, [0.99])[0] <= 1 and np.nanmax(tops) <= 1:
        return True
    top = pooled(values.observed, [0.999])[0]
    return bool(median(tops) == np.nanmax(tops) == top < 256)


def mixed_units(values: Evidence) -> Finding | None:
    """Find the axis, "features" or "rows", along which the units differ."""
    rows, features = values.shape
    # Rows take stronger evidence: a failed sample alone must not have them all z-scored.
    if (
        rows < features
        and not (_one_unit(values) or _one_unit(values.across))
        and values.across.spread > 2 * max(values.spread, 2 * _WIDELY)
    ):
        return Finding("rows", f"the rows' scales differ {_fold(values.across.spread)}")
    if values.spread > _WIDELY and not _one_unit(values):
        return Finding("features", f"the features' scales differ {_fold(values.spread)}")
    return None


def _one_unit(values: Evidence) -> bool:
    """Say whether the columns are abundances of many things, whose levels differ by nature."""
    features = values.shape[1]
    if features >= _GENOME and values.non_negative:
        return True
    tops = values.ends[1]
    if features >= PANEL:
        return median(tops) > BRIGHT and are_intensities(values)
    # A few channels, of which some are dim: a logarithm suits them all.
    return (
        features > 3
        and values.non_negative
        and values.long_tailed > 0.8
        and bool(np.nanmin(tops) > _WIDELY and are_intensities(values))
    )


def _shows_genes(table: Table, values: Evidence) -> bool:
    """Say whether one axis is of genes: many columns, or rows on whose levels the columns agree."""
    return values.shape[1] >= PANEL or (values.columns_agree and not has_classes(table))


def are_intensities(values: Evidence) -> bool:
    """Say whether the values are large, with the long tail that calls for a logarithm."""
    low, middle, upper, high, top = pooled(values.observed, [0.01, 0.5, 0.75, 0.99, 0.999])
    # Negative intensities are noise around a background, far below most values.
    bright = top > BRIGHT if values.non_negative else high > BRIGHT and upper > BRIGHT / 3
    return bool(bright and high > 4 * max(middle, -low))


def _counts(values: Evidence, expected: bool, samples: Axis | None) -> str | None:
    """Give the evidence that the values are counts, or estimates of them."""
    positive = values.positive
    if not values.non_negative or not positive.size or _has_floor(values):
        return None
    middle, top = pooled(positive, [0.5, 0.999])
    whole = values.whole
    if expected and (whole or top > _LOGGED):
        return "by the producer's headings"
    rows, features = values.shape
    mostly_zero = values.zeros > 0.5
    of_genes = max(rows, features) >= _MANY if samples else features >= _GENOME
    if whole and of_genes and mostly_zero and top > 2 * middle:
        return "whole numbers, most of them 0"
    if top < _LOGGED or _has_detection_limit(values):
        return None
    # Each sample counts rare genes and common ones.
    in_columns = rows >= 20 and features > 1 and values.long_tailed > 0.8
    in_columns &= bool(samples or values.columns_agree or mostly_zero)
    in_rows = features >= (PANEL if whole else _GENOME) and values.across.long_tailed > 0.8
    if whole:
        named = samples == "columns" and rows >= 20 and values.spread < _WIDELY**2
        if in_columns or in_rows or named:
            return "whole numbers with no floor"
        return None
    small = positive[(positive > 0.5) & (positive < 100)]
    nearly_whole = len(small) >= 50 and np.mean(np.abs(small - small.round()) < 0.05) > 0.3
    if nearly_whole and (in_rows or (in_columns and values.columns_agree)):
        return "many of the small values are whole"
    return None


def _has_detection_limit(values: Evidence) -> bool:
    return bool(pooled(values.positive, [0.01])[0] > _DETECTED)


def _has_floor(values: Evidence) -> bool:
    """Microarray tables are often whole, but their dim values were raised to a floor such as 10."""
    floor = pooled(values.observed, [0.005])[0]
    at, above = np.sum(values.observed == floor), np.sum(abs(values.observed - floor - 1) < 1)
    return bool(floor > 1 and at > max(5 * above, 10, len(values.observed) / 100))


def axis_by_names(table: Table) -> Axis | None:
    """Find the samples by the accessions of genes or samples, or by the heading over the names."""
    rows, columns = table.row_info.index, table.column_info.index
    if _mostly(_GENE_NAME, rows) or _mostly(_SAMPLE_NAME, columns):
        return "columns"
    if _mostly(_GENE_NAME, columns) or _mostly(_SAMPLE_NAME, rows):
        return "rows"
    for names, own, other in ((rows, "rows", "columns"), (columns, "columns", "rows")):
        heading = as_words(str(names.name or ""))
        if _GENE_HEADING.fullmatch(heading):
            return other  # type: ignore[return-value]
        if _SAMPLE_HEADING.fullmatch(heading):
            return own  # type: ignore[return-value]
    return None


def _mostly(pattern: re.Pattern[str], names: pd.Index) -> bool:
    tried = names[:: max(1, len(names) // 200)]
    return 2 * sum(bool(pattern.match(str(name)[:100])) for name in tried) > len(tried)


def _larger(rows: float, features: float, times: float) -> Axis | None:
    """Take the axis with much more of something for the genes, and return the other."""
    return "columns" if rows > times * features else "rows" if features > times * rows else None


def _fold(ratio: float) -> str:
    return f"{ratio:,.0f}-fold" if ratio < 1e6 else "over a million-fold"
