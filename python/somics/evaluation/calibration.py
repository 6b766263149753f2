"""Correct a classifier's probabilities by how often it was right on rows that it had not seen."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from somics.supervised import Calibration, evidence

# A slope above 0 keeps the order of the rows, also where the model has learnt nothing.
_LEAST_SLOPE = 0.05


def fit_calibration(
    probabilities: np.ndarray, codes: np.ndarray, frequencies: np.ndarray, weights: np.ndarray
) -> Calibration:
    """Fit Platt's scaling, for any number of classes. With few rows it changes little.

    Parameters
    ----------
    probabilities : ndarray of shape (rows, classes)
        What the classifier said of held-out rows. Rows of NaN are left out.
    codes : ndarray of shape (rows,)
        The position of each row's known class.
    frequencies, weights : ndarray of shape (classes,)
        How common each class really is, and its weight when a class is chosen.
    """
    answered = ~np.isnan(probabilities).any(axis=1)
    scores, codes = evidence(probabilities[answered]), codes[answered]
    truth = codes[:, None] == np.arange(len(frequencies))
    row_weights = len(codes) * frequencies[codes] / truth.sum(axis=0)[codes]
    unchanged = np.r_[1.0, np.zeros(len(frequencies))]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(parameters[0] * scores + parameters[1:], axis=1)
        errors, change = row_weights[:, None] * (np.exp(logs) - truth), parameters - unchanged
        gradient = np.r_[np.sum(errors * scores), errors.sum(axis=0)] + change
        return change @ change / 2 - np.sum(row_weights * logs[truth]), gradient

    bounds = [(_LEAST_SLOPE, np.inf)] + [(-np.inf, np.inf)] * len(frequencies)
    best = minimize(loss, unchanged, jac=True, method="L-BFGS-B", bounds=bounds).x
    # Rounded, so that the last bits of the optimiser's arithmetic do not reach the model.
    return {"slope": round(float(best[0]), 4), "offsets": best[1:].round(4), "weights": weights}
