"""Models saved by earlier releases open, and answer as they did.

Each file in models/vN was written in format version N from the table below, and answers.json has
its predictions of the time. Never rewrite them; a new format version gets a new folder.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import somics
from somics.results.migrations import FORMAT_VERSION

MODELS = Path(__file__).with_name("models")
KIND = np.arange(45) % 3
TABLE = pd.DataFrame(
    np.arange(180).reshape(45, 4) ** 2 % 17 + 40.0 * np.eye(4)[KIND], columns=list("abcd")
)


@pytest.mark.parametrize(
    "path", sorted(MODELS.glob("*/*.somics")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_released_model_answers_as_it_did(path):
    expected = json.loads(path.with_name("answers.json").read_text())[path.stem]
    model = somics.load(path)
    np.testing.assert_allclose(model.predict(TABLE), expected, atol=1e-9)
    if path.stem != "MLMVNRegressor":
        assert somics.make_report(model, TABLE).html


def test_each_format_version_has_its_models():
    for version in range(1, FORMAT_VERSION):
        assert len(list(MODELS.glob(f"v{version}/*.somics"))) >= 6
