"""The viewer: a fitted model and its data as one HTML file that works offline."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from somics.io.files import PathLike
from somics.report.classifier_page import classifier_page
from somics.report.cluster_page import cluster_page
from somics.report.map_page import map_page, som_page
from somics.report.mapped import Mapped
from somics.report.page import Report, with_enrichment
from somics.report.subject import Context, Subject, fitted_estimator, is_map

__all__ = ["Report", "clsom_report", "make_report", "with_enrichment"]


def make_report(
    model: Any,
    X: ArrayLike,
    *,
    annotations: pd.DataFrame | None = None,
    labels: ArrayLike | None = None,
    tables: Mapping[str, pd.DataFrame] | None = None,
    quality: Mapping[str, Any] | None = None,
    title: str | None = None,
) -> Report:
    """Make the viewer for a map, a `GranularSOM` or a classifier.

    Parameters
    ----------
    model : fitted estimator, or a Pipeline that ends in one
    X : array or DataFrame of shape (rows, features)
        The rows to show, as the model takes them. A DataFrame's index and columns name them.
    annotations : DataFrame, optional
        Anything known of the rows, in the order of `X`: to search, to list and to colour by.
        By default, the levels of a MultiIndex, such as that of `kmer_profiles`.
    labels : array of shape (rows,), optional
        The known classes, in the order of `X`.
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
    >>> make_report(BatchSOM().fit(X), X, labels=species).save("iris.html")  # doctest: +SKIP
    """
    estimator = fitted_estimator(model)
    if is_map(estimator):
        page = som_page
    elif hasattr(estimator, "dependency_") and hasattr(estimator, "cluster_centers_"):
        page = cluster_page
    elif hasattr(estimator, "classes_"):
        page = classifier_page
    else:
        raise ValueError(
            "a report shows a map, a GranularSOM or a classifier; "
            f"{type(estimator).__name__} is none of these"
        )
    subject = Subject.of(model, X)
    if annotations is None and isinstance(subject.names, pd.MultiIndex):
        annotations = subject.names.to_frame(index=False, allow_duplicates=True)
    context = Context.of(len(subject.names), annotations, labels, tables, quality, title)
    return page(subject, context)


def clsom_report(path: PathLike, *, missing_above: float | None = None) -> Report:
    """Make the viewer for a CLSOM file, as SimpleSOM or `somics map --simplesom` wrote it.

    SimpleSOM takes values above 10,000 as missing; `missing_above=10_000` does the same.
    """
    from somics.io.clsom import read_clsom

    clsom = read_clsom(path)
    profiles = clsom.profiles
    if missing_above is not None:
        profiles = profiles.mask(profiles > missing_above)
    p_values = pd.DataFrame({"p-value": clsom.p_values})
    context = Context.of(len(profiles), p_values, title=Path(path).name)
    return map_page(Mapped.from_winners(profiles, clsom.winners, clsom.shape), context)
