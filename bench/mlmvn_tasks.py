"""The four tasks that the MLMVN paper cites: parity, two spirals, sonar and Mackey-Glass."""

import warnings

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold, TimeSeriesSplit

from somics import MLMVNClassifier, MLMVNRegressor
from timing import labelled, print_table

SEEDS = range(10)
PAPER = {"rule": "paper", "phase_range": np.pi, "n_networks": 1, "tol": None}
TO_THE_END = {"phase_range": np.pi, "n_networks": 1, "tol": None, "init_scale": 1.0}


def parity(bits):
    X = np.arange(2**bits)[:, None] >> np.arange(bits) & 1
    return X, X.sum(axis=1) % 2


def mackey_glass(length, steps=10, delay=17):
    """Integrate dx/dt = 0.2 x(t-17) / (1 + x(t-17)^10) - 0.1 x from x(0) = 1.2, by Runge-Kutta."""

    def slope(now, before):
        return (0.2 * before / (1 + before**10) - 0.1 * now) / steps

    lag = delay * steps
    x = [0.0] * lag + [1.2]
    for _ in range(length * steps):
        first, last = x[-1 - lag], x[-lag]
        a = slope(x[-1], first)
        b = slope(x[-1] + a / 2, (first + last) / 2)
        c = slope(x[-1] + b / 2, (first + last) / 2)
        x.append(x[-1] + (a + 2 * b + 2 * c + slope(x[-1] + c, last)) / 6)
    return np.array(x[lag::steps])


def fits(model, X, y):
    return [clone(model).set_params(random_state=seed).fit(X, y) for seed in SEEDS]


def learned_completely():
    """These tasks have no test rows: the question is whether every row can be learned."""
    backprop = {"hidden_layer_sizes": 128, "max_iter": 2000}
    solved = {"hidden_layer_sizes": 256, "max_iter": 20, "solver": "least_squares", "alpha": 1e-4}
    forms = [TO_THE_END | backprop, TO_THE_END | solved, PAPER | backprop, PAPER | solved, {}]
    tasks = {f"parity {bits}": parity(bits) for bits in range(2, 10)}
    for name, (X, y) in (tasks | {"two spirals": labelled("two_spirals")}).items():
        scores = [[m.score(X, y) for m in fits(MLMVNClassifier(**form), X, y)] for form in forms]
        yield [name, *(f"{s.count(1)} ({np.mean(s):.2f})" for s in scores)]


def on_test_rows(forms, grid, search, train, measure):
    """Choose each form's settings within the training rows, then measure it over the seeds."""
    for name, model in forms.items():
        chosen = {}
        if name != "defaults":
            # The paper's rule has its own start, so it has no use for a scale.
            tried = {k: v for k, v in grid.items() if k != "init_scale" or model.rule != "paper"}
            chosen = GridSearchCV(model, tried, **search).fit(*train).best_params_
        figures = [measure(fitted) for fitted in fits(model.set_params(**chosen), *train)]
        settings = ", ".join(f"{key}={value}" for key, value in chosen.items())
        yield [name, settings, *(f"{f(figures):.4f}" for f in (np.mean, np.min, np.max))]


def sonar():
    test = labelled("sonar_test")
    forms = {
        "defaults": MLMVNClassifier(),
        "tuned, 60-128-1": MLMVNClassifier(128, alpha=10),
        "paper's form, tuned, 60-128-1": MLMVNClassifier(128, **PAPER, alpha=10, max_iter=50),
    }
    grid = {
        "phase_range": [3.1, 4.7, 6.2],
        "init_scale": [0.3, 0.6, 1],
        "solver": ["backprop", "least_squares"],
    }
    search = {"cv": RepeatedStratifiedKFold(n_splits=10, n_repeats=2, random_state=0)}
    return on_test_rows(forms, grid, search, labelled("sonar_train"), lambda m: m.score(*test))


def mackey_glass_forecast():
    """x(t + 6) from x(t - 18), x(t - 12), x(t - 6) and x(t): 500 points, then the next 500."""
    series, t = mackey_glass(1200), np.arange(118, 1118)
    X, y = series[t[:, None] - [18, 12, 6, 0]], series[t + 6]
    forms = {
        "defaults": MLMVNRegressor(),
        "tuned, 4-50-1": MLMVNRegressor(50, solver="least_squares", tol=0.001),
        "paper's form, tuned, 4-50-1": MLMVNRegressor(50, **PAPER, solver="least_squares"),
    }
    grid = {"alpha": [1e-8, 1e-6, 1e-4], "init_scale": [0.3, 0.6]}
    search = {"cv": TimeSeriesSplit(2, test_size=75), "scoring": "neg_root_mean_squared_error"}

    def error(model):
        return root_mean_squared_error(y[500:], model.predict(X[500:]))

    return on_test_rows(forms, grid, search, (X[:500], y[:500]), error)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    forms = ["backprop", "least squares", "paper's backprop", "paper's least squares", "defaults"]
    print_table(["Task", *forms], learned_completely())
    print_table(["Sonar, accuracy", "Chosen", "Mean", "Lowest", "Highest"], sonar())
    print_table(
        ["Mackey-Glass, RMSE", "Chosen", "Mean", "Lowest", "Highest"], mackey_glass_forecast()
    )
