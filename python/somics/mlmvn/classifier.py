"""Classes as sectors of the unit circle."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.utils import check_random_state

from somics._options import RandomStateLike, check_choice, check_real
from somics.assignment import ClassAssignment
from somics.data import TableLike, validate_array
from somics.mlmvn.base import BaseMLMVN, Complexes, Floats
from somics.supervised import BaseClassifier

_FOLDS = 8
_CALIBRATION_ROWS = 2000


class MLMVNClassifier(BaseClassifier, BaseMLMVN):
    """A multilayer network of multi-valued neurons that predicts classes.

    Each feature becomes a point on the unit circle. A neuron weights its inputs with complex
    numbers and passes on the direction of their sum, and learning corrects errors without
    derivatives. The features need no scaling, and NaN is a missing value.

    Parameters
    ----------
    hidden_layer_sizes : int or sequence of int, optional
        The neurons of each hidden layer; `()` is none. The default is one layer: 32 neurons, 64
        from 3,000 rows, and 128 from 10,000.
    solver : {"backprop", "least_squares"}, default "backprop"
        Correct the weights after each row, or a whole layer for all rows at once.
    rule : {"least_change", "paper"}, default "least_change"
        How errors are measured and shared out. "paper" is Aizenberg's rule and his random start.
    output_coding : {"per_class", "sectors"}, default "per_class"
        A two-sector neuron for each class or, as in the paper, one neuron with a sector for each.
    hidden_sectors : int, optional
        Makes the hidden neurons discrete, with this many values. By default they are continuous.
    phase_range : float, optional
        Spread each feature's training range evenly over this arc, in radians, and clip beyond it.
        By default the phase is the arctangent of half the z-score, which outliers cannot squeeze.
    margin : float, optional
        A row teaches nothing once its output is within this angle of the middle of its sector. It
        must be under half a sector; the default is a third of that.
    n_networks : int, optional
        Networks to train in parallel and average. If there are several, each leaves out a
        different eighth of the rows, and those rows calibrate `predict_proba`. The default is 8,
        4 from 3,000 rows, and 2 from 10,000.
    init_scale : float, optional
        The size of the first layer's starting weights. Small values start from a nearly linear
        model, which suits noisy data; 1 or more suits intricate borders in few features. The
        default is a quarter of the rows per feature, but from 0.1 to 1, or to 0.3 from 3,000 rows.
    learning_rate : float, optional
        The share of an error that a step corrects: 0.3 for the default solver and rule, else 1.
    alpha : float, default 1.0
        The ridge penalty of the least-squares solver.
    max_iter : int, default 300
        The most epochs or least-squares iterations. Reaching it gives a `ConvergenceWarning`.
    tol : float, "auto" or None, default "auto"
        The learning rate halves when the error stops falling by this share, and training ends at
        the sixth halving. "auto" goes from 0.05 on small tables to 0.01 on large ones. With None,
        training ends only when every row is within the margin.
    random_state : int, RandomState or None, default 0
    n_jobs : int, optional
        Threads. They do not change the result.

    Attributes
    ----------
    classes_ : ndarray
    weights_ : list of list of ndarray
        `weights_[network][layer]` is complex, of shape (1 + inputs, neurons), with the bias first.
    input_center_, input_scale_ : ndarray of shape (features,)
    sharpness_ : float
        The factor on the class scores inside the softmax.
    loss_curves_ : list of ndarray
        Each network's mean squared error at each iteration.
    n_iter_ : int
    converged_ : bool

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> MLMVNClassifier().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.95
    True
    """

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] | None = None,
        *,
        solver: str = "backprop",
        rule: str = "least_change",
        output_coding: str = "per_class",
        hidden_sectors: int | None = None,
        phase_range: float | None = None,
        margin: float | None = None,
        n_networks: int | None = None,
        init_scale: float | None = None,
        learning_rate: float | None = None,
        alpha: float = 1.0,
        max_iter: int = 300,
        tol: float | str | None = "auto",
        random_state: RandomStateLike = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.solver = solver
        self.rule = rule
        self.output_coding = output_coding
        self.hidden_sectors = hidden_sectors
        self.phase_range = phase_range
        self.margin = margin
        self.n_networks = n_networks
        self.init_scale = init_scale
        self.learning_rate = learning_rate
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Train the networks on rows `X` of classes `y`."""
        check_choice("output_coding", self.output_coding, ("per_class", "sectors"))
        values = validate_array(self, X, reset=True, dtype=np.float64)
        codes = self._learn_classes(X, y, len(values))
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class; a classifier needs two or more")

        sectors = len(self.classes_) if self._has_one_output() else 2
        margin = np.pi / sectors / 3
        if self.margin is not None:
            margin = check_real("margin", self.margin, 0, 0.999 * np.pi / sectors)
        if self._has_one_output():
            targets = self._bisectors()[codes, None]
        else:
            targets = np.where(codes[:, None] == np.arange(len(self.classes_)), 1j, -1j)

        order = check_random_state(self.random_state).permutation(len(codes))
        held_out_by = self._deal_folds(codes, order)
        self._train(values, targets, held_out_by, sectors, margin)
        self._calibrate(values, codes, held_out_by, order)
        return self

    def assign(self, X: TableLike) -> ClassAssignment:
        """Return each row's class and all probabilities, in one pass over `X`.

        A row with no value is unassigned.
        """
        probabilities = self._answers(
            X, lambda sums: softmax(self.sharpness_ * self._scores(sums).mean(axis=1), axis=1)
        )
        return ClassAssignment(self.classes_, *self._decide(probabilities))

    def predict_proba(self, X: TableLike) -> Floats:
        """The probability of each class, in the order of `classes_`; NaN for an unassigned row."""
        return np.asarray(self.assign(X).probabilities)

    def _has_one_output(self) -> bool:
        return self.output_coding == "sectors" or len(self.classes_) == 2

    def _bisectors(self) -> Complexes:
        count = len(self.classes_)
        return np.exp(2j * np.pi * (np.arange(count) + 0.5) / count)

    def _scores(self, sums: Complexes) -> Floats:
        """How far each network's output reaches towards each class."""
        if self.rule == "paper":
            sums = np.sign(sums)
        return (sums * self._bisectors().conj()).real if self._has_one_output() else sums.imag

    def _deal_folds(self, codes: NDArray[np.intp], order: NDArray[np.intp]) -> NDArray[np.int64]:
        """Deal each class's rows round the networks, to be left out. -1 is seen by all."""
        networks = self._networks(len(codes))
        folds = np.empty(len(codes), np.int64)
        dealt = order[np.argsort(codes[order], kind="stable")]
        folds[dealt] = np.arange(len(codes)) % max(networks, _FOLDS)
        return np.where((folds < networks) & (networks > 1), folds, -1)

    def _calibrate(
        self,
        X: Floats,
        codes: NDArray[np.intp],
        held_out_by: NDArray[np.int64],
        order: NDArray[np.intp],
    ) -> None:
        """Fit the softmax to each row's score from a network that never saw it, if there is one."""
        held_out = order[held_out_by[order] >= 0]
        rows = (held_out if held_out.size else order)[:_CALIBRATION_ROWS]
        judges = np.maximum(held_out_by[rows], 0)
        scores = np.empty((len(rows), len(self.classes_)))
        for network in np.unique(judges):
            sums = self._output_sums(X[rows[judges == network]], slice(network, network + 1))
            scores[judges == network] = self._scores(sums[:, 0])
        # As in Platt's scaling, a little doubt keeps the fit finite when every row is right.
        doubt = 1 / (len(rows) + 2)
        wanted = np.full(scores.shape, doubt / (scores.shape[1] - 1))
        wanted[np.arange(len(rows)), codes[rows]] = 1 - doubt
        best = minimize_scalar(
            lambda power: -(wanted * log_softmax(10**power * scores, axis=1)).sum(),
            bounds=(-2, 3),
            options={"xatol": 0.01},
        )
        self.sharpness_ = float(10**best.x)
