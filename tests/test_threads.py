import os
import subprocess
import sys

import pytest

from somics import _core

SCRIPT = """
import sys, somics, threadpoolctl
assert "numpy" not in sys.modules
with threadpoolctl.threadpool_limits(1):
    somics.BatchSOM()
    print(somics._core.available_threads())
print(somics._core.available_threads())
"""


@pytest.mark.skipif(not _core.built_with_openmp(), reason="built without OpenMP")
def test_threadpool_limits_hold_around_the_first_use():
    environment = {**os.environ, "OMP_NUM_THREADS": "3"}
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True)
    assert printed.split() == ["1", "3"]
