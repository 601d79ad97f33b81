"""The report's parts: checks on a table, the page and the verdict."""

from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import association

from lefa import AutoMDCClassifier
from lefa.reporting.diagnostics import (
    _cramers_v,
    find_give_aways,
    row_hashes,
    target_dependence,
)
from lefa.reporting.evidence import Evidence
from lefa.reporting.page import Page, Section, show_row
from lefa.reporting.sections import confusion_matrices
from lefa.reporting.trial import _winner
from lefa.reporting.verdict import write_verdict


def test_cramers_v_is_scipys_on_a_large_table_and_near_zero_by_chance():
    counts = np.array([[5, 1, 2], [1, 7, 2]]) * 100_000
    assert _cramers_v(counts) == pytest.approx(association(counts), abs=1e-5)
    codes = np.random.default_rng(0).integers(10, size=(100, 2))
    assert association(pd.crosstab(*codes.T)) > 0.25 > 0.15 > target_dependence(codes)[0, 1]


def test_a_rows_hash_ignores_its_neighbours_and_dtypes():
    X = pd.DataFrame({"n": [1, 2], "c": pd.Categorical(["u", "v"]), "d": pd.to_datetime(["2020", "2021"])})
    other = X.iloc[[1]].astype({"n": float, "c": object, "d": "datetime64[s]"})
    assert row_hashes(other)[0] == row_hashes(X)[1] != row_hashes(X)[0]


def test_only_a_true_give_away_is_found():
    rng = np.random.default_rng(0)
    y = (rng.random(1000) < 0.03).astype(int)  # so rare that any feature is 97% accurate
    X = pd.DataFrame(
        {
            "noise": rng.normal(size=1000),
            "helpful": y + rng.normal(size=1000),
            "refund": y * rng.uniform(5, 50, 1000),
            "closed": np.where(y, rng.normal(size=1000), np.nan),
            "note": [f"ticket {i} was {'refunded' if paid else 'read'}" for i, paid in enumerate(y)],
        }
    )
    assert {name for name, _, _ in find_give_aways(X, y[:, None], ("note",))} == {"refund", "closed", "note"}
    twice = np.r_[0:1000, 0:1000]
    assert find_give_aways(X.iloc[twice, :2], rng.integers(2, size=(1000, 1))[twice], units=twice) == []


class Parsed(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text)


def test_markup_in_any_place_stays_text():
    odd = "</title><script>alert(1)</script>"
    opening = Section("opening.html", paragraphs=[odd], cautions=[odd])
    shown = show_row(pd.Series({"note": odd, "kind": f"<td>{odd}"}), {"note": "text"})
    sizes = {"n_issues": 1, "n_checked": 1, "n_rows": 1, "as_in_a_sheet": True}
    page = Page(
        odd, [opening, Section("issues.html", rows=[{"row": 2, "shown": shown, "doubts": []}], **sizes)]
    )
    for markup, times in [(page.document(), 6), (page.in_a_cell(), 5)]:
        parsed = Parsed(markup)
        assert "script" not in parsed.tags and "".join(parsed.texts).count(odd) == times


def test_many_classes_show_their_commonest_mistakes_and_weakest_classes():
    """Each class has 20 right rows, and class i has i more that are taken for class 0."""
    pairs = [(i, guess) for i in range(30) for guess in [i] * 20 + [0] * i]
    true, guess = (pd.DataFrame({"y": [f"c{i:02}" for i in side]}) for side in zip(*pairs, strict=True))
    (matrix,) = confusion_matrices(true, guess)
    assert matrix["counts"] is None
    assert matrix["pairs"][1] == {"true": "c28", "guess": "c00", "n": 28, "share": 28 / 48}
    assert matrix["weakest"][0] == {"name": "c29", "n": 49, "right": 20 / 49}
    text = "".join(
        Parsed(Section("mistakes.html", winner="BR", matrices=[matrix], is_weighted=False).render()).texts
    )
    assert "true c29, said c00" in text and "c01" not in text


def folds(metric="hamming", **scores):
    """Scores on so many rows that only the folds' spread counts."""
    rows = [("d", name, i, score) for name, its in scores.items() for i, score in enumerate(its)]
    results = pd.DataFrame(rows, columns=["dataset", "method", "fold", metric]).assign(n_train=80, n_test=20)
    return Evidence(results, dict.fromkeys(scores, pd.DataFrame({metric: [0.0]})), n_rows=np.inf)


def test_the_verdict_tells_a_real_lead_from_noise():
    results = folds(A=[0.8, 0.9, 0.7], BR=[0.82, 0.85, 0.7], Majority=[0.5, 0.59, 0.41])
    headline, standing, guessing, independent = write_verdict(results, "A", "hamming")
    assert standing == "The model is A, which did best." and "80.0%" in headline
    # By hand: 0.3 ± 2.776 × 0.01 × sqrt(1/3 + 1/4).
    assert "30.0 points ahead" in guessing and "more than noise (95% interval: +27.9 to +32.1" in guessing
    assert "1.0 points ahead" in independent and "within noise" in independent


def test_the_headline_does_not_flatter():
    results = folds(A=[0.55, 0.5, 0.48], BR=[0.4, 0.5, 0.45], Majority=[0.5, 0.5, 0.5])
    assert "not clearly better than guessing" in write_verdict(results, "A", "hamming")[0]
    without = folds(BR=[0.4, 0.5, 0.45], Majority=[0.5, 0.5, 0.5])
    assert write_verdict(without, "Majority", "hamming")[0].startswith("No method did better than guessing")
    results = folds(A=[0.7, 0.71, 0.69], BR=[0.9, 0.9, 0.9], Majority=[0.5, 0.5, 0.5])
    _, standing, _, independent = write_verdict(results, "A", "hamming")
    assert "best of the methods you chose" in standing and "20.0 points behind" in independent


def test_the_lead_is_over_the_better_simple_method():
    results = folds(A=[0.9, 0.91, 0.89], BR=[0.7, 0.7, 0.7], Linear=[0.88] * 3, Majority=[0.5] * 3)
    *_, simple = write_verdict(results, "A", "hamming")
    assert simple.startswith("It is 2.0 points ahead of the best simple method, a linear classifier")


def test_a_smaller_error_is_a_lead():
    results = folds("mae", A=[0.5, 0.49, 0.51], BR=[0.4] * 3, Majority=[0.8] * 3)
    headline, standing, guessing, simple = write_verdict(results, "A", "mae")
    assert "best of the methods you chose" in standing and "off by 0.50 steps" in headline
    assert "0.300 steps ahead" in guessing and "+0.279 to +0.321 steps" in guessing
    assert "0.100 steps behind" in simple


@pytest.mark.parametrize(("auto", "winner"), [([0.82, 0.85, 0.7], "Auto"), ([0.7, 0.8, 0.6], "A")])
def test_auto_wins_when_it_is_within_noise_of_the_best(auto, winner):
    results = folds(A=[0.8, 0.9, 0.7], Auto=auto)
    assert _winner(results, "hamming", {"A": None, "Auto": AutoMDCClassifier()}) == winner
    assert ("ties for best" in write_verdict(results, winner, "hamming")[1]) == (winner == "Auto")


def test_a_confusion_matrix_follows_the_order_and_the_weights():
    true = pd.DataFrame({"y": pd.Categorical(["S", "M", "L", None], ["S", "M", "L"], ordered=True)})
    (matrix,) = confusion_matrices(true, pd.DataFrame({"y": list("SLLS")}), np.array([1, 3, 4, 9]))
    assert matrix["classes"] == ["S", "M", "L"] and matrix["counts"] == [[1, 0, 0], [0, 0, 3], [0, 0, 4]]
    assert (matrix["accuracy"], matrix["guessing"]) == (5 / 8, 4 / 8)
    assert matrix["pairs"] == [{"true": "M", "guess": "L", "n": 3, "share": 1}]


def test_a_wide_table_has_the_give_aways_of_its_columns_taken_one_by_one():
    rng = np.random.default_rng(0)
    codes = np.column_stack([rng.integers(3, size=120), rng.integers(-1, 2, size=120)])
    X = pd.DataFrame(rng.normal(size=(120, 40))).add_prefix("x")
    X["near"], X["gap"] = codes[:, 0] + rng.normal(0, 0.05, 120), X["x0"].where(codes[:, 1] == 1)
    X["word"] = np.array(["a", "b", "c"])[codes[:, 0]]
    found = find_give_aways(X, codes)
    assert {(one.feature, one.target) for one in found} == {("near", 0), ("word", 0), ("gap", 1)}
    assert set(found) == {one for name in X for one in find_give_aways(X[list({"x1", name})], codes)}


def test_a_row_hash_is_the_same_whatever_the_columns_dtypes():
    X = pd.DataFrame({"a": [1.0, -0.0, np.nan], "b": ["u", "v", "w"], "c": [2.0, 3.0, 4.0]})
    assert (row_hashes(X) == row_hashes(X.astype({"a": "Int64", "c": int}))).all()
