import numpy as np
import pandas as pd
import pytest
from scipy import stats

from somics.metrics import associations

RNG = np.random.default_rng(0)
CLUSTERS = np.arange(90) % 3


def test_strengths_are_the_usual_statistics_less_chance():
    site = np.where(RNG.random(90) < 0.6, CLUSTERS, RNG.integers(4, size=90))
    age = (CLUSTERS + RNG.normal(size=90)).round(2)
    found = associations(pd.DataFrame({"site": site, "age": age.astype(str)}), CLUSTERS)
    phi = stats.chi2_contingency(pd.crosstab(site, CLUSTERS)).statistic / 90
    eta = stats.kruskal(*(age[c == CLUSTERS] for c in range(3))).statistic / 89
    assert found["strength"]["site"] ** 2 == pytest.approx((phi - 6 / 89) / (2 - 6 / 89))
    assert found["strength"]["age"] ** 2 == pytest.approx((eta - 2 / 89) / (1 - 2 / 89))
    assert (found["p"] == 0.001).all()


def test_chance_scores_low_and_names_constants_and_gaps_are_passed_over():
    sheet = pd.DataFrame(
        {
            "plate": RNG.integers(30, size=90).astype(str).astype(object) + "p",
            "name": [f"s{n}" for n in range(90)],
            "organism": "mouse",
            "empty": None,
            "partly": np.where(np.arange(90) < 30, CLUSTERS, np.nan),
        }
    )
    found = associations(sheet, np.where(np.arange(90) == 0, -1, CLUSTERS))
    assert found["rows"].to_dict() == {"partly": 29, "plate": 89}
    assert found["strength"]["partly"] == pytest.approx(1)
    assert found["p"]["plate"] > 0.05
