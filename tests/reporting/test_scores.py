"""The headline is what new rows will get. Where the labels are coin tosses, that is 50%."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from lefa import AutoMDCClassifier, make_report


def report_on(table, **settings):
    """The tree's score and the verdict. A tree remembers whatever it can."""
    settings = {"methods": {"Tree": DecisionTreeClassifier()}, "folds": 3} | settings
    report = make_report(table, "y", minutes=None, verbose=False, **settings)
    return report.scores.loc["Tree", "hamming"], " ".join(str(report).split()), report


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def patients(rng):
    who = rng.permutation(np.arange(320) // 4)
    table = pd.DataFrame(rng.normal(size=(80, 4))[who] + rng.normal(0, 0.01, (320, 4))).add_prefix("x")
    return table.assign(chart=[f"C-{one}" for one in who], y=rng.choice(["a", "b"], 80)[who])


def test_an_identifiers_rows_stay_together_unless_the_user_says_otherwise(patients):
    score, text, report = report_on(patients)
    assert score < 0.65 and "kept together rows with the same 'chart'" in text and "group=none" in text
    assert "chart" not in report.model.feature_names_in_
    score, text, _ = report_on(patients, group="none")
    assert score > 0.85 and "kept together" not in text


def test_an_identifier_that_is_ignored_still_ties_its_rows(patients, tmp_path):
    patients.to_csv(tmp_path / "visits.csv", index=False)
    score, text, _ = report_on(tmp_path / "visits.csv", ignore="chart")
    assert score < 0.65 and "the same 'chart'" in text


def test_with_a_time_the_precision_is_that_of_later_rows(rng):
    """The rule turns round every 50 days, and `season` tells only which of the past rules held."""
    day, x = np.arange(400), rng.normal(size=400)
    table = pd.DataFrame({"day": day, "season": day // 50, "x": x, "y": (x > 0) ^ (day // 50 % 2 == 0)})
    methods = {"Auto": AutoMDCClassifier(members=[DecisionTreeClassifier()])}
    report = make_report(table, "y", methods=methods, time="day", folds=2, minutes=None, verbose=False)
    assert report.model.coverage(0.9)["answered"].tolist() == [0]
    assert (
        report.model.estimated_scores_["hamming"] < 0.6 and "supported by later rows" in report._repr_html_()
    )


def test_copies_stay_together(patients):
    score, text, _ = report_on(pd.concat([patients.drop_duplicates("chart").drop(columns="chart")] * 4))
    assert score < 0.65 and "240 duplicate rows" in text


def test_a_country_is_shared_with_new_rows(rng):
    country = rng.integers(30, size=300)
    table = pd.DataFrame(
        {"from": [f"c{one}" for one in country], "x": rng.normal(size=300), "y": country % 2}
    )
    score, text, _ = report_on(table)
    assert score > 0.9 and "kept together" not in text


def test_later_rows_are_the_headline_only_where_they_score_clearly_lower(rng):
    day, x = rng.permutation(600), rng.normal(size=600)
    table = pd.DataFrame({"placed": pd.Timestamp("2022-01-01") + pd.to_timedelta(day, "D"), "x": x})
    in_runs = table[["placed"]].assign(y=rng.choice(["a", "b"], 40)[day // 15])
    score, text, _ = report_on(in_runs)
    assert (
        score < 0.65 and f"gets {score:.1%}" in text and "That score is for later rows, by 'placed'" in text
    )
    assert report_on(in_runs, time="none")[0] > 0.75
    score, text, _ = report_on(table.assign(y=x + rng.normal(0, 0.3, 600) > 0))
    assert score > 0.8 and "On later rows, by 'placed', it scores 8" in text


@pytest.mark.parametrize("others", [["x"], []])
def test_the_verdict_gives_the_score_without_a_give_away(rng, others):
    table = pd.DataFrame({"x": rng.normal(size=200), "y": rng.choice(["kept", "left"], 200)})
    table["refund"] = np.where(table["y"] == "left", rng.uniform(5, 50, 200), 0)
    score, text, _ = report_on(table[[*others, "refund", "y"]], kinds={"refund": "number"})
    assert score > 0.98 and "'refund' gives 'y' away" in text
    if others:
        assert 40 < float(re.search(r"Without it, the model scores ([\d.]+)%", text)[1]) < 62
    else:
        assert "ignore" not in text  # the only feature can't be left out


def intervals(report):
    found = re.findall(r">([\d.]+)%–([\d.]+)%<", report._repr_html_())
    return [(float(low), float(high)) for low, high in found]


def test_two_folds_give_intervals_as_wide_as_the_rows_warrant(rng):
    x = rng.normal(size=200)
    table = pd.DataFrame({"x": x, "y": (x + rng.normal(size=200)).argsort().argsort() < 160})
    _, text, report = report_on(table, folds=2)
    assert (74.4, 85.6) in intervals(report)  # guessing: 80% ± 1.972 × sqrt(0.8 × 0.2 / 200)
    assert all(high > low for low, high in intervals(report))
    for low, high in re.findall(r"interval: (\S+) to (\S+) points", text):
        assert -40 < float(low) < float(high) < 40


def test_a_row_with_all_the_weight_proves_nothing(rng):
    x = rng.normal(size=100)
    table = pd.DataFrame({"x": x, "w": [1e12] + [1] * 99, "y": x + rng.normal(0, 0.5, 100) > 0})
    _, text, report = report_on(table, weight="w")
    assert set(intervals(report)) == {(0, 100)} and "not clearly better than guessing" in text
