import io
import json
import pickle
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import decomposition, feature_selection, impute, preprocessing
from sklearn.pipeline import make_pipeline

import somics
from somics import BatchSOM, InputError, load, save
from somics.results.state import decode, encode

X = pd.DataFrame(np.random.default_rng(0).lognormal(size=(40, 6)), columns=list("abcdef"))
Y = np.arange(40) % 2
STEPS = [
    somics.preprocessing.Arcsinh(5),
    somics.preprocessing.CenterFeatures(),
    somics.preprocessing.LibrarySize("columns"),
    somics.preprocessing.Log2(),
    somics.preprocessing.MostVariable(3).set_output(transform="pandas"),
    somics.preprocessing.StandardizeFeatures(),
    somics.preprocessing.StandardizeRows(),
    decomposition.PCA(3),
    decomposition.TruncatedSVD(3, random_state=np.random.RandomState(1)),
    feature_selection.SelectKBest(k=3),
    feature_selection.SelectPercentile(feature_selection.chi2, percentile=50),
    feature_selection.VarianceThreshold(),
    impute.KNNImputer(),
    impute.SimpleImputer(add_indicator=True),
    preprocessing.MaxAbsScaler(),
    preprocessing.MinMaxScaler(),
    preprocessing.Normalizer(),
    preprocessing.PowerTransformer(),
    preprocessing.QuantileTransformer(n_quantiles=10),
    preprocessing.RobustScaler(),
    preprocessing.StandardScaler(),
    "passthrough",
]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.somics"
    save(make_pipeline(preprocessing.StandardScaler(), BatchSOM((2, 3))).fit(X), path)
    return path.read_bytes()


def entries(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(files, compression=zipfile.ZIP_STORED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def edited(content, old, new):
    files = entries(content)
    assert old in files["model.json"]
    return packed(files | {"model.json": files["model.json"].replace(old, new)})


def load_bytes(folder, content):
    (folder / "m.somics").write_bytes(content)
    return load(folder / "m.somics")


@pytest.mark.parametrize("step", STEPS, ids=lambda step: type(step).__name__)
def test_a_pipeline_comes_back(tmp_path, step):
    model = make_pipeline(step, BatchSOM((2, 3))).fit(X, Y)
    save(model, tmp_path / "a")
    back = load(tmp_path / "a")
    assert back.score(X) == model.score(X)
    save(back, tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize(
    "value",
    [
        {1: (None, True, float("inf")), "tuple": [np.float32(2), np.str_("x"), 2**70]},
        np.array([["a", None], [1, (2, 3)]], dtype=object),
        np.array([1 + 2j]),
        np.zeros((0, 3), dtype=np.int32),
        pd.DataFrame({"n": [1, 2], "t": ["a", "b"]}, index=pd.Index(["x", "x"], name="id")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_state_keeps_its_types(value):
    arrays = []
    text = json.dumps(encode(value, arrays), allow_nan=False)
    assert repr(decode(json.loads(text), arrays.__getitem__)) == repr(value)


def test_an_estimator_can_be_saved_once_it_is_public(tmp_path, monkeypatch):
    class Doubled(somics.preprocessing.Log2):
        pass

    monkeypatch.setattr(somics.preprocessing, "Doubled", Doubled, raising=False)
    with pytest.raises(ValueError, match="cannot save a Doubled"):
        save(Doubled(), tmp_path / "m")
    monkeypatch.setattr(somics.preprocessing, "__all__", ["Doubled"])
    save(Doubled(), tmp_path / "m")
    assert type(load(tmp_path / "m")) is Doubled


def test_the_file_names_no_module(saved):
    assert b"sklearn." not in saved
    assert b"somics." not in saved


def test_an_unlisted_class_is_refused_and_the_old_file_stays(tmp_path):
    class StandardScaler(preprocessing.StandardScaler):
        pass

    (tmp_path / "m").write_text("old")
    with pytest.raises(ValueError, match="cannot save a StandardScaler"):
        save(make_pipeline(StandardScaler(), BatchSOM()), tmp_path / "m")
    assert (tmp_path / "m").read_text() == "old"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda saved: b"", "not a somics model"),
        (lambda saved: pickle.dumps([1]), "not a somics model"),
        (lambda saved: packed({"sheet.xml": "x"}), "not a somics model"),
        (lambda saved: packed(entries(saved), zipfile.ZIP_DEFLATED), "compressed"),
        (lambda saved: saved[:-30], "truncated or damaged"),
        (lambda saved: saved.replace(b"BatchSOM", b"BatchSOm"), "truncated or damaged"),
        (lambda saved: edited(saved, b'_version": ', b'_version": 9'), "newer somics"),
        (lambda saved: edited(saved, b'_version": ', b'_version": -'), "damaged"),
        (lambda saved: edited(saved, b"BatchSOM", b"Table"), "'Table', which this version"),
        (lambda saved: edited(saved, b"BatchSOM", b"save"), "'save', which this version"),
        (lambda saved: edited(saved, b"BatchSOM", b"Popen"), "'Popen', which this version"),
        (lambda saved: edited(saved, b'"array": 1', b'"array": 0'), "damaged"),
    ],
)
def test_a_bad_file_gets_its_message(tmp_path, saved, change, message):
    with pytest.raises(InputError, match=rf"m\.somics .*{message}"):
        load_bytes(tmp_path, change(saved))


@pytest.mark.parametrize("dtype", ["<f8", "|O", "<U0"])
def test_a_huge_array_is_refused_before_it_is_allocated(tmp_path, saved, dtype):
    header = io.BytesIO()
    declared = {"descr": dtype, "fortran_order": False, "shape": (10**5, 10**4)}
    np.lib.format.write_array_header_1_0(header, declared)
    content = packed(entries(saved) | {"0.npy": header.getvalue()})
    tracemalloc.start()
    with pytest.raises(InputError, match="declares the shape"):
        load_bytes(tmp_path, content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7


@st.composite
def mutations(draw, content):
    start = draw(st.integers(0, len(content)))
    patch = draw(st.binary(max_size=4) | st.sampled_from([b"9" * 12, b"null", b"[]", b"-1", b'"']))
    return (
        content[:start] + patch + content[start + draw(st.integers(0, 8) | st.just(len(patch))) :]
    )


@settings(max_examples=300)
@given(st.data())
def test_a_mutated_file_loads_or_raises_our_error(tmp_path, saved, data):
    files = entries(saved)
    name = data.draw(st.sampled_from([None, "model.json", "0.npy"]))
    if name is None:
        content = data.draw(mutations(saved))
    else:  # repacked, so that the checksums let the change through
        content = packed(files | {name: data.draw(mutations(files[name]))})
    with suppress(InputError):
        assert hasattr(load_bytes(tmp_path, content), "fit")
