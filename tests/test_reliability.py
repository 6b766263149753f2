"""What every estimator promises: Ctrl-C, forks, threads, and all the ways to copy a model."""

import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_limits

import somics
from somics import _core
from somics._options import thread_count

# For each estimator, options under which a fit to noise takes minutes.
ENDLESS = {
    "BatchSOM": {"shape": (300, 300), "epochs": 1000, "init": "random"},
    "OnlineSOM": {"shape": (100, 100), "epochs": 1000},
    "GranularSOM": {"n_clusters": 50, "epochs": 10_000},
    "NeighborlySOM": {"epochs": 10_000},
    "MLMVNClassifier": {"hidden_layer_sizes": (512, 512)},
    "MLMVNRegressor": {"hidden_layer_sizes": (512, 512)},
}
X, y = make_blobs(600, 30, centers=3, random_state=0)


@pytest.fixture(scope="module", params=ENDLESS)
def model(request):
    return getattr(somics, request.param)(n_jobs=2).fit(X, y)


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_stops_a_fit_within_a_second(name):
    noise = np.random.default_rng(0).normal(size=(40_000, 100))
    estimator = getattr(somics, name)(n_jobs=2, **ENDLESS[name])
    pressed = []

    def press():  # this thread can only run if the kernels release the GIL
        pressed.append(time.monotonic())
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    timer = threading.Timer(0.7, press)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            estimator.fit(noise, np.arange(len(noise)) % 2)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    assert time.monotonic() - pressed[0] < 1


def refit(model):
    return clone(model).fit(X, y).predict(X)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_fit(model):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(refit, [model]).get(60), model.predict(X))


def test_several_threads_can_predict_at_once(model):
    tables = [X + shift for shift in np.linspace(0, 5, 16)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(model.predict, tables))
    np.testing.assert_array_equal(answers, [model.predict(table) for table in tables])


def test_copies_predict_the_same(model, tmp_path):
    somics.save(model, tmp_path / "model.somics")
    for copy in (pickle.loads(pickle.dumps(model)), somics.load(tmp_path / "model.somics")):
        assert vars(copy).keys() == vars(model).keys()
        np.testing.assert_array_equal(copy.predict(X), model.predict(X))
    np.testing.assert_array_equal(refit(model), model.predict(X))


def test_threadpoolctl_limits_the_default():
    with threadpool_limits(1):
        assert thread_count(None) == 1
    with threadpool_limits(3):
        assert thread_count(None) == (3 if _core.built_with_openmp() else 1)


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss counts kB on Linux only")
def test_no_measure_forms_a_rows_by_nodes_matrix():
    code = """
import resource, numpy, somics
X = numpy.random.default_rng(0).normal(size=(200_000, 4))
som = somics.BatchSOM((50, 50), epochs=1)
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before = peak()
som.fit(X), som.quantization_error(X), som.topographic_error(X), som.u_matrix()
print(peak() - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", code])) < 100_000
