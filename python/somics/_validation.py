"""scikit-learn's check of X, without its cost on plain tables."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def float_table(estimator: BaseEstimator, X: Any, *, reset: bool) -> np.ndarray:
    """Return `X` as a C-contiguous float array, and record or compare its features.

    NaN and infinity pass, and what a masked array hides is missing.
    """
    if isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.nan, np.asarray(X))
    # scikit-learn would inspect a DataFrame column by column, which is slow for 50,000 genes.
    array = np.asarray(X) if isinstance(X, pd.DataFrame) and set(X.dtypes) <= set(_FLOATS) else X
    if not (
        type(array) is np.ndarray and array.dtype in _FLOATS and array.ndim == 2 and array.size
    ):
        array = check_array(array, dtype=_FLOATS, ensure_all_finite=False, estimator=estimator)
    named = hasattr(X, "columns")
    if (
        reset
        or named
        or hasattr(estimator, "feature_names_in_")
        or array.shape[1] != estimator.n_features_in_
    ):
        validate_data(estimator, X if named else array, reset=reset, skip_check_array=True)
    return np.ascontiguousarray(array)
