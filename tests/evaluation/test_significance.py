"""Significance tests, tables and plots, against hand calculations, published examples and SciPy."""

import csv
from itertools import permutations, product

import matplotlib.figure
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lefa.evaluation.plots import _bars, _critical_difference, plot_critical_difference, plot_scores
from lefa.evaluation.significance import (
    _holm,
    _wilcoxon,
    corrected_ttest,
    friedman_test,
    mean_ranks,
    pairwise_wilcoxon,
)
from lefa.evaluation.tables import export_table, score_table, summarize


def results_of(scores):
    """What `compare` would return, from {data set: {method: the score of each fold}}."""
    rows = [
        (dataset, method, fold, score, 2.0, 80, 20, "failed" if np.isnan(score) else "ok", "no luck")
        for dataset, methods in scores.items()
        for method, folds in methods.items()
        for fold, score in enumerate(np.atleast_1d(folds))
    ]
    columns = "dataset method fold hamming cpu_seconds n_train n_test status error".split()
    return pd.DataFrame(rows, columns=columns)


def study(**methods):
    return results_of(pd.DataFrame(methods).rename(index=lambda i: f"set {i}").to_dict("index"))


@pytest.fixture
def pair():
    return results_of({"d": {"A": [0.71, 0.72, 0.73, 0.74, 0.75], "B": [0.7] * 5}})


@pytest.fixture
def ax():
    return matplotlib.figure.Figure().subplots()


# One data set


def test_the_corrected_test_by_hand(pair):
    """The differences have mean 0.03 and variance 0.00025, and t(4) has its 97.5% point at 2.776."""
    test, error = corrected_ttest(pair, "A", "B"), np.sqrt((1 / 5 + 1 / 4) * 0.00025)
    assert (test.difference, test.statistic) == pytest.approx((0.03, 2 * np.sqrt(2)))
    assert (test.low, test.high) == pytest.approx((0.03 - 2.776 * error, 0.03 + 2.776 * error), abs=1e-5)
    assert test.pvalue == pytest.approx(1 - np.sqrt(2 / 3) * 7 / 6)  # the closed form for 4 degrees
    reverse = corrected_ttest(pair.sample(frac=1, random_state=0), "b", "a")
    assert (reverse.statistic, reverse.pvalue) == pytest.approx((-test.statistic, test.pvalue))


def test_the_correction_vanishes_with_endless_training_rows():
    a, b = np.random.default_rng(0).uniform(size=(2, 10))
    test = corrected_ttest(results_of({"d": {"A": a, "B": b}}).assign(n_train=10**15), "A", "B")
    assert (test.statistic, test.pvalue) == pytest.approx(tuple(stats.ttest_rel(a, b)))


def test_folds_that_all_agree_and_a_single_fold():
    results = results_of({"d": {"A": [0.5, 0.75], "B": [0.5, 0.75], "C": [0.25, 0.5]}})
    assert corrected_ttest(results, "A", "B").pvalue == 1
    assert corrected_ttest(results, "A", "C").pvalue == 0
    alone = corrected_ttest(results[results["fold"] == 0], "A", "C")
    assert alone.difference == 0.25 and np.isnan(alone.pvalue)


def test_what_cannot_be_paired_is_refused(pair):
    for results, message in [
        (pair.iloc[:-1], "same folds"),
        (pd.concat([pair, pair.assign(dataset="e")]), "Pass dataset="),
        (results_of({"d": {"A": [0.5, np.nan], "B": [0.5, 0.5]}}), "A has no result on d. no luck"),
    ]:
        with pytest.raises(ValueError, match=message):
            corrected_ttest(results, "A", "B")
    with pytest.raises(ValueError, match="Did you mean 'hamming'"):
        corrected_ttest(pair, "A", "B", "haming")


# Many data sets


def test_friedman_by_hand_with_a_tie():
    """Ranks (1, 2, 3), (1, 3, 2), (1.5, 1.5, 3) and (1, 2, 3) sum to 4.5, 8.5 and 11."""
    results = study(A=[0.9, 0.8, 0.1 + 0.2, 0.6], B=[0.8, 0.6, 0.3, 0.5], C=[0.7, 0.7, 0.2, 0.4])
    assert mean_ranks(results).to_dict() == {"A": 4.5 / 4, "B": 8.5 / 4, "C": 11 / 4}
    statistic = (12 / (4 * 3 * 4) * (4.5**2 + 8.5**2 + 11**2) - 3 * 4 * 4) / (1 - 6 / (4 * 24))
    test = friedman_test(results)
    assert (test.statistic, test.pvalue) == pytest.approx((statistic, np.exp(-statistic / 2)))


def test_friedman_on_equal_methods_and_too_few():
    assert friedman_test(study(A=[1, 0.5], B=[1, 0.5], C=[1, 0.5])).pvalue == 1
    with pytest.raises(ValueError, match="three methods"):
        friedman_test(study(A=[1, 0.5], B=[1, 0.5]))


def test_a_missing_score_is_never_ranked_in_silence():
    results = results_of(
        {"d": {"A": [0.9, np.nan], "B": [0.1, 0.1]}, "e": {"A": [0.9, 0.9], "B": [0.1, 0.1]}}
    )
    with pytest.raises(ValueError, match="A: no score"):
        mean_ranks(results)
    assert mean_ranks(results, missing="last").to_dict() == {"A": 1.5, "B": 1.5}
    assert mean_ranks(results, missing="drop").to_dict() == {"B": 1}
    with pytest.raises(ValueError, match="same fold of a method twice"):
        mean_ranks(pd.concat([results, results]))


def test_the_shortest_time_ranks_first():
    results = study(slow=[0.9], quick=[0.1]).assign(cpu_seconds=[5.0, 1.0])
    assert mean_ranks(results, "cpu_seconds").index.tolist() == ["quick", "slow"]


@pytest.mark.parametrize("n", [2, 7, 16])
def test_wilcoxon_matches_a_count_of_all_patterns_of_signs(n):
    differences = np.random.default_rng(n).normal(0.5, size=n)
    ranks = stats.rankdata(abs(differences))
    totals = np.array(list(product([-1, 1], repeat=n))) @ ranks
    assert _wilcoxon(differences) == pytest.approx((abs(totals) >= abs(np.sign(differences) @ ranks)).mean())


def test_wilcoxon_by_hand_with_ties():
    """The signed ranks are 2.5, -2.5 and 4. Of eight patterns of signs, only ±(5 - 4) fall short of 4."""
    assert _wilcoxon(np.array([0, 1, -1, 2.0])) == 6 / 8
    assert _wilcoxon(np.zeros(20)) == 1


def test_holm_by_hand_in_any_order():
    adjusted = {0.005: 0.02, 0.01: 0.03, 0.03: 0.06, 0.04: 0.06}  # 4 × 0.005, 3 × 0.01, 2 × 0.03, no lower
    for order in permutations(adjusted):
        assert _holm(order) == pytest.approx([adjusted[p] for p in order])
    assert _holm([0.6, 0.7]).tolist() == [1, 1]


def test_pairs_are_counted_and_corrected():
    base = np.linspace(0.3, 0.6, 8)
    results = study(A=base + np.arange(1, 9) / 100, B=base, C=base)
    tests = pairwise_wilcoxon(results)
    assert tests.iloc[:, :5].to_numpy().tolist() == [
        ["A", "B", 8, 0, 0],
        ["A", "C", 8, 0, 0],
        ["B", "C", 0, 8, 0],
    ]
    assert tests["holm"].tolist() == [3 * 2 / 256, 3 * 2 / 256, 1]
    against = pairwise_wilcoxon(results, against="b")
    assert against["losses"].tolist() == [8, 0] and against["holm"].tolist() == [2 * 2 / 256, 1]


# Tables


def test_a_summary_by_hand(pair):
    row = summarize(pair).loc["d", "A"]
    margin = 2.776 * np.sqrt(0.45 * 0.00025)
    expected = [0.73, np.sqrt(0.00025), 0.73 - margin, 0.73 + margin, 5, 10]
    assert row.tolist() == pytest.approx(expected, abs=1e-5)


def test_a_cell_with_no_score_says_why():
    results = results_of(
        {"d": {"A": [0.5, 0.7], "B": [0.9, np.nan], "C": [0.9]}, "e": {"A": [0.25], "B": [np.nan]}}
    )
    results.loc[results.index[-1], "status"] = "timeout"
    assert score_table(results, digits=2).to_numpy().tolist() == [
        ["0.60 ± 0.14", "failed", "incomplete"],
        ["0.25", "timeout", "not run"],
    ]


@pytest.fixture
def awkward():
    names = pd.Index(["water_quality", "=1+1"], name="data set")
    return pd.DataFrame({"a|b": ["0.5 ± 0.1", "<script>"], "50% & more": [0.25, np.nan]}, names)


def test_markdown(awkward, tmp_path):
    export_table(awkward, tmp_path / "t.md")
    assert (tmp_path / "t.md").read_text("utf-8").splitlines() == [
        r"| data set | a\|b | 50% &amp; more |",
        "| --- | --- | --- |",
        r"| water\_quality | 0.5 ± 0.1 | 0.25 |",
        "| =1+1 | &lt;script> |  |",
    ]


def test_latex(awkward, tmp_path):
    export_table(awkward, tmp_path / "t.TEX")
    assert (tmp_path / "t.TEX").read_text("ascii").splitlines() == [
        r"\begin{tabular}{llr}",
        r"\toprule",
        r"data set & a\textbar{}b & 50\% \& more \\",
        r"\midrule",
        r"water\_quality & 0.5 $\pm$ 0.1 & 0.25 \\",
        r"=1+1 & \textless{}script\textgreater{} &  \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_csv(awkward, pair, tmp_path):
    export_table(awkward, tmp_path / "t.csv")
    assert list(csv.reader((tmp_path / "t.csv").read_text("utf-8").splitlines())) == [
        ["data set", "a|b", "50% & more"],
        ["water_quality", "0.5 ± 0.1", "0.25"],
        ["'=1+1", "<script>", ""],
    ]
    export_table(summarize(pair), tmp_path / "new" / "s.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "new" / "s.csv", index_col=[0, 1]), summarize(pair))


def test_an_unknown_format_is_refused(awkward, tmp_path):
    with pytest.raises(ValueError, match=r"\.md, \.csv, \.tex"):
        export_table(awkward, tmp_path / "t.docx")
    assert not list(tmp_path.iterdir())


# Plots


@pytest.mark.parametrize(("k", "alpha", "q"), [(2, 0.05, 1.960), (5, 0.05, 2.728), (10, 0.10, 2.920)])
def test_the_critical_difference_uses_the_tabulated_quantiles(k, alpha, q):
    assert _critical_difference(k, 14, alpha) == pytest.approx(q * np.sqrt(k * (k + 1) / 84), abs=1e-3)


def test_no_bar_covers_a_pair_that_differs():
    assert _bars(3, set()) == [(0, 2)]
    assert _bars(3, {(0, 1), (0, 2), (1, 2)}) == []
    assert _bars(4, {(1, 2)}) == [(0, 1), (2, 3)]


@pytest.mark.parametrize(("test", "bars"), [("nemenyi", [[1, 2], [2, 3]]), ("wilcoxon", [])])
def test_the_diagram_joins_what_its_test_cannot_separate(ax, test, bars):
    """Ranks 1, 2 and 3 on eight sets: the critical difference is 1.17, and Holm's p is 3 × 2 / 256."""
    results = study(C=[0.1] * 8, A=[0.9] * 8, B=[0.5] * 8)
    plot_critical_difference(results, test=test, ax=ax)
    assert [list(line.get_xdata()) for line in ax.lines if line.get_color() == "black"] == bars
    assert [text.get_text() for text in ax.texts] == ["A (1.00)", "B (2.00)", "C (3.00)"]


def test_scores_are_drawn_where_they_are_and_names_stay_text(ax):
    plot_scores(results_of({"d": {r"$\nonsense$": [0.5, 0.7], "B": [0.9, np.nan]}}), ax=ax)
    ax.figure.draw_without_rendering()
    np.testing.assert_allclose(ax.lines[0].get_xdata(), [0.6, np.nan])
    assert [text.get_text() for text in ax.texts] == ["no score"]


def test_two_folds_give_intervals_that_have_width_and_are_possible():
    results = pd.DataFrame({"method": list("AABB"), "fold": [0, 1] * 2, "hamming": [1.0, 1.0, 0.5, 0.9]})
    results = results.assign(dataset="d", n_train=50, n_test=50, cpu_seconds=0)
    assert summarize(results).loc[("d", "A"), "low"] == pytest.approx(0.025 ** (1 / 100))
    test = corrected_ttest(results, "A", "B")
    assert (test.low, test.high) == (-1, 1)
