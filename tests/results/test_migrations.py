import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from somics import BatchSOM, InputError, load, save
from somics.preprocessing import Log2
from somics.results import migrations, model_file
from somics.results.archive import write_archive


def add_a_step(model):
    model.steps.insert(0, ("first", Log2()))
    return model


def add_an_attribute(model):
    for estimator in migrations.estimators_in(model):
        estimator.new_ = True
    return model


@pytest.mark.parametrize(("version", "steps", "new"), [(1, 2, True), (2, 1, True), (3, 1, False)])
def test_later_steps_run_in_order(tmp_path, monkeypatch, version, steps, new):
    monkeypatch.setattr(migrations, "STEPS", {1: add_a_step, 2: add_an_attribute})
    monkeypatch.setattr(model_file, "FORMAT_VERSION", 3)
    write_archive(tmp_path / "m", model_file.FORMAT, version, make_pipeline(BatchSOM()))
    assert [hasattr(step, "new_") for step in load(tmp_path / "m")] == [new] * steps


def test_a_step_runs_on_old_files_only_and_its_failure_names_the_file(tmp_path, monkeypatch):
    monkeypatch.setitem(migrations.STEPS, 1, add_a_step)
    save(BatchSOM(), tmp_path / "m")
    assert isinstance(load(tmp_path / "m"), BatchSOM)
    write_archive(tmp_path / "m", model_file.FORMAT, 1, BatchSOM())
    with pytest.raises(InputError, match="m is a truncated or damaged model"):
        load(tmp_path / "m")


def test_estimators_are_found_at_any_depth():
    model = make_pipeline(make_pipeline(SimpleImputer(add_indicator=True).fit([[1]])), BatchSOM())
    found = [type(estimator).__name__ for estimator in migrations.estimators_in(model)]
    assert found == ["Pipeline", "Pipeline", "SimpleImputer", "MissingIndicator", "BatchSOM"]
