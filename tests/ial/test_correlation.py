"""The correlation index, against the paper's tables, loops and other libraries."""

import tracemalloc
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif

from lefa import FeatureOrdering, FeaturePreparer, correlation_index, load_dataset
from lefa.ial.correlation import corrected_index, correlation_table, shuffled_relevance
from lefa.ial.published import CLASS_NUMBERS, index_table


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=80)
    X = rng.normal(size=(80, 5)) @ rng.normal(size=(5, 5)) + rng.normal(size=(3, 5))[y]
    return X, y


def telling_table(seed, n=400, shares=(0.5, 0.3, 0.2)):
    """Four columns that follow the class and each other, and a category of 50 values that does neither."""
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), size=n, p=shares)
    signal = 3 * y + rng.normal(size=n)
    table = pd.DataFrame({name: rng.normal(signal, 0.5) for name in "abcd"})
    return table.assign(noise=[f"value {v}" for v in rng.integers(50, size=n)]), y


@pytest.mark.parametrize("name", ["diabetes", "cancer", "thyroid"])
def test_the_papers_tables_are_matched(name, benchmark_files):
    data = load_dataset(name)
    train = data.splits[0][0]
    X, y = data.X.iloc[train], np.array(CLASS_NUMBERS[name])[data.Y.iloc[train, 0]]
    ours = correlation_table(X, y, "numeric", as_published=True).set_axis(range(1, X.shape[1] + 1))
    ours, printed = ours.sort_values("index", ascending=False), index_table(name)
    assert ours.index.tolist() == printed.index.tolist()
    assert ours["relevance"].round(4).tolist() == printed["relevance"].tolist()

    # The paper rounded each correlation to four places before adding. Done that way, every digit agrees.
    terms = np.abs(np.corrcoef(X, y, rowvar=False))[printed.index - 1]
    assert np.allclose(ours["redundancy"], terms.sum(axis=1) - 1)
    assert np.allclose(ours["index"], ours["relevance"] / ours["redundancy"] / len(ours))
    sums = terms.round(4).sum(axis=1) - 1
    assert sums.round(4).tolist() == printed["redundancy"].tolist()
    assert np.abs(ours["relevance"].round(4) / sums / len(ours) - printed["index"]).max() <= 5e-7
    assert np.abs(ours - printed).max().lt([5e-5, 4e-4, 2e-5]).all()

    assert (np.argsort(-correlation_index(X, y, "numeric").to_numpy()) + 1).tolist() == printed.index.tolist()


@pytest.mark.parametrize("measure, pair", [("pearson", np.corrcoef), ("covariance", np.cov)])
@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_matrix])
def test_equation_one_as_loops(data, measure, pair, form):
    X, y = data
    X = X + 6 * (y == 1)[:, None]  # every feature is far above chance, so none is corrected
    options = {"bias": True} if measure == "covariance" else {}

    def r(a, b):
        return abs(pair(a, b, **options)[0, 1])

    for target, kind in [(y * 0.37 + X[:, 0], "numeric"), (y == 1, "nominal")]:
        expected = [
            r(X[:, i], target) / np.mean([r(X[:, i], X[:, j]) for j in range(5) if j != i]) for i in range(5)
        ]
        index = correlation_index(form(X), target, kind, measure=measure, preprocess=FeaturePreparer())
        assert np.allclose(index, expected)


def test_relevance_is_the_correlation_ratio_of_an_anova(data):
    X, y = data
    F = f_classif(X, y)[0]
    assert np.allclose(correlation_table(X, y, preprocess=None)["relevance"], np.sqrt(2 * F / (2 * F + 77)))


@pytest.mark.parametrize(
    ("n", "shares"), [(100, (0.5, 0.5)), (400, (0.5, 0.3, 0.2)), (1000, (0.98, 0.02)), (5000, (0.5, 0.5))]
)
def test_a_shuffled_category_comes_last_and_the_rest_keep_equation_one(n, shares):
    for seed in range(5):
        X, y = telling_table(seed, n, shares)
        table = correlation_table(X, y, preprocess=FeaturePreparer())
        assert table["index"].idxmin() == "noise"
        assert np.allclose(table["index"][:4], (table["relevance"] / table["redundancy"])[:4])
    assert FeatureOrdering().fit(X, y).get_feature_names_out()[-1] == "noise"


def test_the_papers_form_is_not_corrected():
    X, y = telling_table(0)
    assert correlation_index(X, y, as_published=True).idxmax() == "noise"


def test_noise_of_any_kind_comes_after_the_telling_columns():
    X, y = telling_table(0)
    rng = np.random.default_rng(1)
    X["normal"], X["skewed"], X["rare"] = (
        rng.normal(size=400),
        rng.lognormal(0, 2, 400),
        rng.random(400) < 0.01,
    )
    X["words"] = [" ".join(f"w{word}" for word in rng.integers(300, size=6)) for _ in range(400)]
    Y = pd.DataFrame({"whole": y, "gappy": np.where(rng.random(400) < 0.3, np.nan, y > 0)})
    index = correlation_index(X, Y)
    assert index[list("abcd")].min() > 5 * index.drop(list("abcd")).max()


def test_a_telling_category_and_a_weak_independent_feature_keep_their_lead():
    X, y = telling_table(0, n=2000)
    rng = np.random.default_rng(1)
    X["postcode"] = [f"area {k}-{v}" for k, v in zip(y, rng.integers(15, size=2000), strict=True)]
    X["weak"] = rng.normal(0.25 * y)
    table = correlation_table(X, y).drop("noise")
    assert np.allclose(table["index"], table["relevance"] / table["redundancy"])


def test_the_correction_by_hand():
    by_chance = np.array([[0.1] * 3, [0.3] * 3])  # mean 0.2, standard deviation 0.1
    relevance, redundancy = np.array([0.3, 0.6, 0.8]), np.array([0.01, 0.1, 0.5])  # weights 1, 1/2 and 0
    assert np.allclose(corrected_index(relevance, redundancy, by_chance), [0.1 / 0.5, 0.5 / 0.3, 0.8 / 0.5])


def test_the_chance_level_is_that_of_theory():
    rng = np.random.default_rng(0)
    X, Y = rng.exponential(size=(201, 40)), rng.integers(4, size=(201, 1))
    by_chance = shuffled_relevance(X, Y, list(np.arange(40)[:, None]))
    assert np.mean(by_chance**2) == pytest.approx((4 - 1) / (201 - 1), rel=0.05)


@pytest.mark.parametrize("measure", ["pearson", "covariance"])
def test_class_numbering_changes_only_the_numeric_reading(data, measure):
    X, y = data
    for numbers in permutations([0, 1, 7]):
        renamed = correlation_index(X, np.array(numbers)[y], measure=measure)
        assert np.allclose(renamed, correlation_index(X, y, measure=measure))
    assert not np.allclose(correlation_index(X, y, "numeric"), correlation_index(X, (y + 1) % 3, "numeric"))


@pytest.mark.parametrize("target_type", ["nominal", "numeric"])
def test_targets_are_averaged_over_their_known_rows(data, target_type):
    X, y = data
    Y = pd.DataFrame({"a": y, "b": np.where(np.arange(80) < 30, np.nan, X[:, 0] > 0)})
    each = [correlation_table(X, y, target_type), correlation_table(X[30:], Y["b"][30:], target_type)]
    both = correlation_table(X, Y, target_type)
    assert np.allclose(both["relevance"], (each[0]["relevance"] + each[1]["relevance"]) / 2)
    assert np.allclose(correlation_index(X, Y["b"], target_type), each[1]["index"])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("measure", ["pearson", "covariance"])
def test_a_constant_feature_scores_zero_and_changes_nothing(data, form, measure):
    X, y = data
    index = correlation_index(form(np.c_[X, np.full(80, 0.1)]), y, measure=measure, preprocess=None)
    assert index[5] == 0
    assert np.allclose(index[:5], correlation_index(X, y, measure=measure, preprocess=None))


def test_nothing_divides_by_zero():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 2)
    y = [0, 0, 1, 1, 0, 1, 1, 1]
    index = correlation_index(X, y)
    assert np.isfinite(index).all() and index[0] > index[1] >= 0
    index = correlation_index(X, y, "numeric")
    assert np.isfinite(index).all() and index[0] > index[1] > 0
    assert correlation_index(X[:, :1], y)[0] == pytest.approx(np.corrcoef(X[:, 0], y)[0, 1])
    for kind in ("nominal", "numeric"):
        assert correlation_index(X, [3] * 8, kind).tolist() == [0, 0]
        assert correlation_index(np.ones((8, 2)), y, kind, as_published=True).tolist() == [0, 0]


def test_a_large_offset_loses_no_precision(data):
    X, y = data
    shifted, plain = (correlation_index(X + offset, y, preprocess=None) for offset in (1e8, 0))
    assert np.allclose(shifted, plain, rtol=1e-4)


def test_a_mixed_table_gets_one_score_per_column(data):
    X, y = data
    table = pd.DataFrame(
        {
            "gappy": np.where(np.arange(80) % 7, X[:, 0], np.nan),
            "colour": np.array(["red", "green", "blue"])[y],
            "note": [f"a bird seen on day {i} was {'big' if k else 'small'}" for i, k in enumerate(y)],
            "seen": pd.date_range("2020-01-01", periods=80),
            "id": [f"B{i}" for i in range(80)],
        }
    )
    with pytest.warns(UserWarning, match="id"):
        result = correlation_table(table, y)
    assert result.index.tolist() == list(table)
    assert result.loc["colour", "relevance"] == pytest.approx(1)
    assert result.loc["note", "relevance"] > 0.9
    assert result.loc["id"].tolist() == [0, 0, 0]


def test_a_transformers_outputs_are_the_features(data):
    assert correlation_index(*data, preprocess=PCA(2)).index.tolist() == ["pca0", "pca1"]


def test_many_features_never_make_the_whole_matrix():
    rng = np.random.default_rng(0)
    X, y = sparse.random(100, 6000, density=0.05, format="csr", random_state=rng), rng.integers(2, size=100)
    tracemalloc.start()
    table = correlation_table(X, y, preprocess=None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000 * 6000 * 8 / 4
    dense = X.toarray()
    dense = dense[:, dense.any(axis=0)]
    z = (dense - dense.mean(axis=0)) / dense.std(axis=0)
    expected = (np.abs(z[:, -1] @ z / 100).sum() - 1) / (z.shape[1] - 1)
    assert table["redundancy"].iloc[-1] == pytest.approx(expected)


@pytest.mark.parametrize(
    "y, options, message",
    [
        ([0, 1, 0, 1], {"target_type": "ordinal"}, "'nominal' or 'numeric'"),
        ([0, 1, 0, 1], {"measure": "spearman"}, "'pearson' or 'covariance'"),
        (list("abab"), {"target_type": "numeric"}, "use 'nominal'"),
        ([np.nan] * 4, {"target_type": "numeric"}, "no known"),
        ([0, 1, 0], {"target_type": "numeric"}, "4 rows"),
        ([0.1, 0.2, 0.3, 0.4], {}, "continuous"),
    ],
)
def test_bad_input_is_refused(y, options, message):
    with pytest.raises(ValueError, match=message):
        correlation_index([[0, 1], [1, 1], [2, 0], [4, 1]], y, **options)
