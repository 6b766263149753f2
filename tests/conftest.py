from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from somics import _core

settings.register_profile(
    "somics",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.register_profile("brief", settings.get_profile("somics"), max_examples=10)
settings.load_profile("somics")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(params=_core.supported_instruction_sets())
def instruction_set(request):
    """Run the test once on each build of the kernels that this CPU has."""
    before = _core.instruction_set()
    _core.use_instruction_set(request.param)
    yield request.param
    _core.use_instruction_set(before)
