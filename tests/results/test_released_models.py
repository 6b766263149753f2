"""Models saved by earlier releases open, and answer as they did.

The files in models/vN have format version N, and lie beside their answers of the time. Never
rewrite them; samples.py writes the folder of a new version.
"""

import json

import numpy as np
import pandas as pd
import pytest

import somics
from results.samples import COMMANDS, MODELS, SINCE_2, TABLE, predict, write_inputs
from somics.results.migrations import FORMAT_VERSION


def each(pattern):
    paths = sorted(MODELS.glob(pattern))
    return pytest.mark.parametrize("path", paths, ids=[str(p.relative_to(MODELS)) for p in paths])


@pytest.fixture(scope="module")
def new_rows(tmp_path_factory):
    return write_inputs(tmp_path_factory.mktemp("inputs"), new=True)


@each("*/*.somics")
def test_a_released_model_answers_as_it_did(path):
    expected = json.loads(path.with_name("answers.json").read_text())[path.stem]
    model = somics.load(path)
    np.testing.assert_allclose(model.predict(TABLE), expected, atol=1e-9)
    assert somics.make_report(model, TABLE).html


@each("*/commands/*.somics")
def test_a_commands_model_predicts_as_it_did(tmp_path, new_rows, path):
    expected = pd.read_csv(path.with_suffix(".tsv"), sep="\t")
    found = pd.read_csv(predict(path, new_rows, tmp_path / "out"), sep="\t")
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_each_format_version_has_its_models(version):
    assert len(list(MODELS.glob(f"v{version}/*.somics"))) >= 6
    expected = set(COMMANDS) - set(SINCE_2 if version < 2 else ())
    assert {path.stem for path in MODELS.glob(f"v{version}/commands/*.somics")} == expected
