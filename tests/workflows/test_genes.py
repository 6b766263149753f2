"""Maps of genes, on a time course with planted modules."""

import numpy as np
import pandas as pd
import pytest

import somics
from reference.time_course import MODULES, time_course
from somics.metrics import adjusted_rand
from somics.results.expression import GeneMap, design_of


@pytest.fixture(scope="module")
def study():
    return time_course()


@pytest.fixture(scope="module")
def result(study):
    return somics.map_table(study.counts, metadata=study.sheet, counts=True)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("average", [None, ["strain", "hour"]])
def test_the_spots_are_the_planted_modules(seed, average):
    counts, sheet, modules = time_course(seed)
    result = somics.map_table(counts, metadata=sheet, counts=True, average=average)
    spots, planted = result.assignments["spot"], modules.notna()
    assert sorted(result.tables["spots"]["high_in"]) == sorted(MODULES)
    assert (spots[planted] >= 0).mean() > 0.9
    assert (spots[~planted] >= 0).mean() < 0.02
    assert adjusted_rand(modules[planted], spots[planted]) > 0.9
    assert result.tables["spots"]["genes"].tolist() == np.bincount(spots[spots >= 0]).tolist()


def test_portraits_and_profiles_are_fold_changes_and_not_z_scores(study, result):
    spot = result.tables["spots"]["high_in"].tolist().index("mut")
    profile = result.tables["spot_profiles"].loc[spot]
    assert profile["mut, hour 2"] - profile["wt, hour 2"] == pytest.approx(3, abs=0.2)
    genes, mutant = GeneMap.of(result), (study.sheet["strain"] == "mut").to_numpy()
    inside = genes.portraits[genes.spots == spot]
    # The nodes around dilute it; z-scores could differ by no more than 2.
    assert 2.4 < np.median(inside[:, mutant] - inside[:, ~mutant]) < 3.2


def test_by_changes_the_groups_and_not_the_map(study, result):
    other = somics.map_table(study.counts, metadata=study.sheet, counts=True, by="strain")
    assert other.tables["spot_profiles"].columns.tolist() == design_of(other).names == ["wt", "mut"]
    assert other.assignments["row"].equals(result.assignments["row"])
    with pytest.raises(ValueError, match="`by=day` is no column of the sample sheet"):
        somics.map_table(study.counts, metadata=study.sheet, counts=True, by="day")


def test_a_saved_model_averages_new_genes_without_the_sheet(study, tmp_path):
    options = {"metadata": study.sheet, "counts": True, "average": ["strain", "hour"]}
    fitted = somics.cluster_table(study.counts, 4, output=tmp_path / "out", **options)
    assert fitted.shown.shape[1] == 8
    placed = somics.predict(tmp_path / "out", study.counts.iloc[:, ::-1])
    assert placed.assignments["cluster"].equals(fitted.assignments["cluster"])


def test_spots_outlast_saving_and_regrouping_and_get_their_terms(study, result, tmp_path):
    result.save(tmp_path / "out")
    loaded = somics.Result.load(tmp_path / "out")
    assert loaded.report.html == result.report.html
    sets = {
        name: genes.tolist() for name, genes in study.modules.groupby(study.modules).groups.items()
    }
    with pytest.warns(UserWarning, match="clusters: enrichment.tsv$"):
        later = loaded.enrich(sets, background="all").regroup(k=4)
    pd.testing.assert_series_equal(later.assignments["spot"], result.assignments["spot"])
    best = later.tables["spot_enrichment"].sort_values("p_value").groupby("spot")["term"].first()
    assert best.tolist() == later.tables["spots"]["high_in"].tolist()


def test_other_maps_have_no_spots(study):
    assert "spot" not in somics.map_table(study.counts, simplesom=True).assignments
    samples = somics.map_table(study.counts, metadata=study.sheet, counts=True, transpose=True)
    assert "spot" not in samples.assignments
