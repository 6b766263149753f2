"""The viewer: a fitted model and its data as one HTML file that works offline."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier, is_regressor

from somics.data.metric import normalized
from somics.granular import GranularSOM
from somics.io.clsom import read_clsom
from somics.io.files import PathLike
from somics.metrics import internal_indices
from somics.report.bins_section import bins_section
from somics.report.cluster_page import cluster_page
from somics.report.genomes_section import genomes_section
from somics.report.map_page import map_page
from somics.report.page import Report, with_enrichment
from somics.report.portraits import portraits_section
from somics.report.shown import Shown, findings_of, fitted_estimator
from somics.report.study_section import study_section
from somics.report.supervised_section import supervised_section
from somics.results.findings import Findings
from somics.som.base import BaseSOM
from somics.som.lattice import Lattice
from somics.som.layers import Layered
from somics.steps import MissingAbove

__all__ = ["Report", "clsom_report", "draw", "make_report", "with_enrichment"]

# The further parts of a map's page. Each gives None for a result of another kind.
_SECTIONS = (portraits_section, supervised_section, study_section, bins_section, genomes_section)


def draw(findings: Findings) -> Report | None:
    """Return the page of some Findings, or None if there is none for their kind of model."""
    shown = Shown(findings)
    match shown.estimator:
        case BaseSOM() as som:
            sections = [section for make in _SECTIONS if (section := make(shown, som))]
            if shown.predictor is not None:
                from somics.report.validation import validation_section  # slow to load

                sections.append(validation_section(findings))
            return map_page(shown, som.lattice, som, sections)
        case GranularSOM() as model:
            return cluster_page(shown, model)
        case model if is_classifier(model) or is_regressor(model):
            from somics.report.predictor_page import predictor_page  # slow to load

            return predictor_page(shown, model)
    return None


def make_report(
    model: BaseEstimator,
    X: Layered,
    *,
    annotations: pd.DataFrame | None = None,
    labels: ArrayLike | None = None,
    tables: Mapping[str, pd.DataFrame] | None = None,
    quality: Mapping[str, Any] | None = None,
    title: str | None = None,
) -> Report:
    """Make the viewer for a map, a `GranularSOM`, a classifier or a regressor.

    Parameters
    ----------
    model : fitted estimator, or a Pipeline that ends in one
    X : array or DataFrame of shape (rows, features), or a dict of layers
        The rows to show, as the model takes them. A DataFrame's index and columns name them.
    annotations : DataFrame, optional
        Anything known of the rows: to search, to list and to colour by.
        By default, the levels of a MultiIndex, such as that of `kmer_profiles`.
    labels : array of shape (rows,), optional
        The known classes. A Series, like `annotations`, is joined to the rows by its index.
    tables : dict of DataFrames, optional
        Any of "confusion", "counts" (indexed by the number of clusters) and "cross_validation"
        (indexed by model, this one first).
    quality : dict, optional
        The figures to show. By default they are measured on `X`.
    title : str, optional

    Returns
    -------
    Report
        It shows itself in a notebook, and `save` writes it to a file.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from somics import BatchSOM, make_report
    >>> X, species = load_iris(return_X_y=True, as_frame=True)
    >>> make_report(BatchSOM().fit(X), X, labels=species).save("iris.html")
    """
    estimator = fitted_estimator(model)
    predicts = is_classifier(estimator) or is_regressor(estimator)
    if not (predicts or isinstance(estimator, BaseSOM | GranularSOM)):
        raise ValueError(
            "a report shows a map, a GranularSOM, a classifier or a regressor; "
            f"{type(estimator).__name__} is none of these"
        )
    findings = findings_of(model, X, annotations, labels)
    if quality is None:
        quality = findings.quality
        if isinstance(estimator, GranularSOM):
            rows = normalized(estimator.metric, np.asarray(findings.shown))
            quality = {
                **internal_indices(rows, findings.assignments["cluster"].to_numpy()),
                **quality,
            }
    page = draw(replace(findings, quality=quality, tables=tables or {}, title=title))
    assert page is not None
    return page


def clsom_report(path: PathLike, *, missing_above: float | None = None) -> Report:
    """Make the viewer for a CLSOM file, as SimpleSOM or `somics map --simplesom` wrote it.

    SimpleSOM takes values above 10,000 as missing; `missing_above=10_000` does the same.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from somics import map_table
    >>> map_table(load_iris().data, simplesom=True, shape=5).save("iris")
    >>> clsom_report("iris/CLSOM").save("iris.html")
    """
    clsom = read_clsom(path)
    values = clsom.profiles.to_numpy()
    if missing_above is not None:
        values = MissingAbove(missing_above).fit_transform(values)
    places = np.where(clsom.winners < 0, -1, np.divmod(clsom.winners, clsom.shape[1]))
    findings = Findings(
        None,
        pd.DataFrame(places.T, clsom.profiles.index, ["row", "column"]),
        title=Path(path).name,
        annotations=pd.DataFrame({"p-value": clsom.p_values}),
        shown=pd.DataFrame(values, columns=clsom.profiles.columns),
    )
    return map_page(Shown(findings), Lattice(*clsom.shape))
