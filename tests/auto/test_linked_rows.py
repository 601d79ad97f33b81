"""Auto's estimates and precisions hold for new cases, and for later rows."""

import numpy as np
import pandas as pd
import pytest

from lefa import AutoMDCClassifier, load, save

DAY = np.arange(400)
DATES = pd.Timestamp("2022-01-01") + pd.to_timedelta(DAY, "D")


def auto():
    return AutoMDCClassifier(members=["shared trees"], random_state=0)


def test_an_identifier_does_not_inflate_the_estimate():
    rng, who = np.random.default_rng(0), np.arange(320) // 4
    X = pd.DataFrame(rng.normal(size=(80, 4))[who] + rng.normal(0, 0.05, (320, 4))).add_prefix("x")
    X, y = X.assign(chart=[f"C-{one}" for one in who]), rng.integers(2, size=80)[who]
    assert auto().fit(X, y).estimated_scores_["hamming"] < 0.7
    assert auto().fit(X, y, groups=np.arange(320)).estimated_scores_["hamming"] > 0.85


def test_labels_that_come_in_runs_of_days_promise_nothing(tmp_path):
    X, y = pd.DataFrame({"seen": DATES.astype(str)}), np.random.default_rng(0).integers(4, size=20)[DAY // 20]
    shuffled, model = auto().fit(X, y, time=np.zeros(400)), auto().fit(X, y)
    assert model.estimated_scores_["hamming"] < 0.5 and shuffled.estimated_scores_["hamming"] > 0.7
    np.testing.assert_array_equal(model.predict_proba(X), shuffled.predict_proba(X))
    save(model, tmp_path / "model.lefa")
    assert load(tmp_path / "model.lefa").coverage(0.8)["answered"].tolist() == [0]


def test_a_date_that_does_not_matter_changes_nothing():
    x = np.random.default_rng(0).normal(size=400)
    X = pd.DataFrame({"seen": DATES, "x": x})
    assert auto().fit(X, x > 0).coverage(0.9).equals(auto().fit(X, x > 0, time=np.zeros(400)).coverage(0.9))
    assert auto().fit(X, x > 0, time=DATES).coverage(0.9)["answered"].item() > 0.9


def test_one_heavy_row_is_not_the_whole_estimate():
    rng = np.random.default_rng(0)
    model = auto().fit(rng.normal(size=(100, 2)), rng.integers(2, size=100), [1e12] + [1] * 99)
    assert 0.2 < model.estimated_scores_["hamming"] < 0.8


@pytest.mark.parametrize("time", [[1, 2], ["soon"] * 20, [1, 2] * 10])
def test_a_time_that_gives_no_order_is_refused(time):
    with pytest.raises(ValueError, match="time"):
        auto().fit(np.arange(20.0)[:, None], np.arange(20) % 2, time=time)


def test_later_rows_serve_targets_whose_dependence_follows_the_features():
    rng = np.random.default_rng(0)
    x, first = rng.normal(size=(400, 1)), rng.integers(2, size=400)
    Y = np.column_stack([first, first ^ (x[:, 0] > 0)])
    model = AutoMDCClassifier(members=["boosting"], random_state=0).fit(x, Y, time=DAY)
    assert model.joint_.trees and (model.coverage(0.9)["answered"] == 0).all()
