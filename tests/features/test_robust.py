"""The robust preparation, against hand calculations and other libraries."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.feature_extraction.text import TfidfVectorizer

from lefa import FeaturePreparer, load_dataset
from lefa.core.sampling import deal_units, sample_every_class
from lefa.features.holdout import holdout_units
from lefa.features.text import Terms, split_words

rng = np.random.default_rng(0)


def robust(X, y=None, **options):
    return FeaturePreparer(robust=True, **options).fit_transform(X, y)


def test_a_tidy_table_is_prepared_as_plainly_as_before():
    X = load_dataset("penguins").X
    np.testing.assert_array_equal(robust(X), FeaturePreparer().fit_transform(X))


def test_a_long_tail_becomes_normal_scores():
    x = np.exp(3 * rng.normal(size=2000))
    expected = stats.zscore(stats.norm.ppf((stats.rankdata(x) - 0.5) / len(x)))
    np.testing.assert_allclose(robust(x[:, None])[:, 0], expected, atol=0.03)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("outlier", [999, -1e12, 1e300])
@pytest.mark.filterwarnings("error")
def test_an_outlier_neither_flattens_a_column_nor_overflows(form, outlier):
    clean = rng.normal(size=(400, 1))
    spoiled = np.vstack([clean, [[outlier]]])
    for train in (clean, spoiled):
        found = sparse.csr_matrix(FeaturePreparer(robust=True).fit(form(train)).transform(form(spoiled)))
        assert abs(found).max() <= 8 and found.toarray()[:-1].std() > 0.05


def test_a_rows_own_label_is_not_in_its_encoding():
    X = pd.DataFrame({"code": [f"c{i}" for i in rng.integers(300, size=900)]})
    y = pd.Series(rng.integers(2, size=900), name="y")
    preparer = FeaturePreparer(robust=True)
    held_out, leaked = preparer.fit_transform(X, y)[:, -1], preparer.transform(X)[:, -1]
    assert abs(np.corrcoef(held_out, y)[0, 1]) < 0.15 < abs(np.corrcoef(leaked, y)[0, 1])
    own = (y == y.unique()[-1]).astype(float)
    by_code = (own - own.mean()).groupby(X["code"])
    np.testing.assert_allclose(leaked, 2 * by_code.transform("sum") / (by_code.transform("size") + 2))
    assert not preparer.fit_transform(X, y, groups=X["code"])[:, -1].any()


def test_a_list_of_another_length_is_refused():
    with pytest.raises(ValueError, match=r"'e' must hold lists of 2 numbers.*position 1"):
        robust(pd.DataFrame({"e": [[1, 2], [1, 2, 3]]}))


def test_words_in_any_script():
    assert split_words("किताब, कीताब") == ["किताब", ",", "कीताब"]
    assert split_words("ＯＫ好的!") == ["ok", "好", "的", "!"]


def test_terms_agree_with_scikit_learn_on_new_texts_too():
    old, new = ["the box came late", "the lid was broken", "late again"], ["broken boxes", ""]
    for unit, options in {
        "pairs": {"ngram_range": (1, 2)},
        "characters": {"analyzer": "char_wb", "ngram_range": (2, 5), "min_df": 2},
    }.items():
        expected = TfidfVectorizer(sublinear_tf=True, **options).fit(old).transform(new)
        (terms := Terms(unit, 10**6)).fit_transform(old)
        np.testing.assert_allclose(terms.transform(new).toarray(), expected.toarray())


@pytest.mark.parametrize("is_robust", [False, True])
@pytest.mark.parametrize("trained_in", ["Europe/Paris", "UTC", "-03:00", "dateutil/Asia/Tokyo"])
def test_an_instant_has_the_same_features_in_any_zone(trained_in, is_robust):
    times = pd.Series(pd.date_range("2024-03-20", periods=60, freq="7h", tz="UTC")).dt.tz_convert(trained_in)
    preparer = FeaturePreparer(robust=is_robust).fit(times.to_frame("when"))
    moved = times.dt.tz_convert("America/Denver")
    for given in (moved, moved.astype(object), moved.map(pd.Timestamp.isoformat)):
        np.testing.assert_array_equal(
            preparer.transform(given.to_frame("when")), preparer.transform(times.to_frame("when"))
        )


def test_copies_are_one_unit_and_coincidences_are_not():
    def n_units(X, kind):
        return holdout_units(X, [kind] * X.shape[1]).max() + 1

    measured, answers = rng.normal(size=(200, 1)), rng.integers(3, size=(200, 20))
    assert n_units(np.tile(measured, (2, 1)), "number") == n_units(np.tile(answers, (2, 1)), "number") == 200
    assert n_units(sparse.csr_matrix(np.tile(answers, (2, 1))), "number") == 200
    assert n_units(answers[:, :2], "number") == 200
    codes = rng.integers(50, size=200)
    assert n_units(pd.DataFrame({"zip": codes, "city": codes // 2, "area": codes % 25}), "category") == 200


def test_a_copy_joins_two_groups_and_folds_keep_units_whole():
    X = pd.DataFrame({"note": ["a", "b", "b", "c", "d", "e"]})
    assert holdout_units(X, ["text"], groups=[1, 1, 2, 2, None, None]).tolist() == [0, 0, 0, 0, 1, 2]
    units = np.unique(rng.integers(100, size=900), return_inverse=True)[1]
    folds = deal_units(units, 3, seed=0)
    assert (pd.Series(folds).groupby(units).nunique() == 1).all()
    np.testing.assert_allclose(np.bincount(folds), 300, atol=20)


def test_a_sample_keeps_every_class():
    codes = np.column_stack([np.arange(3000) % 1000, np.arange(3000) > 2996]).astype(int)
    kept = codes[sample_every_class(codes, 500, seed=0, least=2)]
    assert np.bincount(kept[:, 0]).min() == 2 and kept[:, 1].sum() >= 2 and len(kept) < 2100
