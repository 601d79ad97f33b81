import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.model_selection import cross_validate

from lefa import MajorityClassifier, MDCStratifiedKFold, load_dataset
from lefa.base.splits import later_folds


def folds(Y, seed=0):
    return [test.tolist() for _, test in MDCStratifiedKFold(5, shuffle=True, random_state=seed).split(Y, Y)]


@pytest.mark.parametrize("name", ["penguins", "flare2"])
def test_folds_partition_the_rows_and_spread_each_class(name):
    Y = load_dataset(name).Y
    tests = folds(Y)
    assert sorted(np.concatenate(tests)) == list(range(len(Y)))
    assert np.ptp([len(test) for test in tests]) <= 1
    counts = np.array([pd.get_dummies(Y.astype("category")).iloc[test].sum() for test in tests])
    assert np.ptp(counts, axis=0).max() <= 2


def test_when_nearly_every_combination_occurs_once():
    Y = np.random.default_rng(0).choice(4, size=(200, 6), p=[0.6, 0.25, 0.1, 0.05])
    counts = np.array([[np.bincount(y, minlength=4) for y in Y[test].T] for test in folds(Y)])
    assert counts.min() >= 1
    assert np.ptp(counts, axis=0).max() <= 3


def test_the_seed_decides():
    Y = load_dataset("penguins").Y
    assert folds(Y, 1) == folds(Y, 1) != folds(Y, 2)


def test_refusals():
    with pytest.raises(ValueError, match="5 folds from 3 rows"):
        folds([0, 1, 0])
    with pytest.raises(ValueError, match="at least 2"):
        MDCStratifiedKFold(1)
    with pytest.raises(ValueError, match="shuffle=True"):
        MDCStratifiedKFold(random_state=0)


@pytest.mark.parametrize("routing", [False, True])
def test_groups_stay_together_and_classes_are_still_spread(routing):
    rng = np.random.default_rng(0)
    groups = rng.integers(60, size=600)
    Y = np.column_stack([groups < 5, rng.integers(3, size=600)])  # a rare class, in five groups
    given = {"params": {"groups": groups}} if routing else {"groups": groups}
    with sklearn.config_context(enable_metadata_routing=routing):
        found = cross_validate(
            MajorityClassifier(), Y, Y, cv=MDCStratifiedKFold(5), return_indices=True, **given
        )
    tests = found["indices"]["test"]
    assert sorted(np.concatenate(tests)) == list(range(600))
    assert sum(len(set(groups[test])) for test in tests) == 60
    assert all(Y[test, 0].any() and 105 <= len(test) <= 135 for test in tests)


@pytest.mark.parametrize(
    ("groups", "message"), [("aabb", "3 folds from 2 groups"), ([1, 2, 3, None], "missing")]
)
def test_unusable_groups_are_refused(groups, message):
    with pytest.raises(ValueError, match=message):
        next(MDCStratifiedKFold(3).split(np.eye(4), [0, 1, 0, 1], list(groups)))


def test_later_folds_train_on_all_the_earlier_rows_and_test_the_later_half():
    times = pd.Series(np.random.default_rng(0).integers(12, size=200), dtype=float).mask(lambda t: t == 5)
    splits = later_folds(times, 3, np.arange(200))
    assert len(splits) == 3 and 80 < sum(len(test) for _, test in splits) < 110
    for train, test in splits:
        assert times[test].notna().all()
        assert train.tolist() == np.flatnonzero(times < times[test].min()).tolist()


@pytest.mark.parametrize("sizes", [(90, 5, 5), (5, 90, 5), (5, 5, 90)])
def test_three_times_make_two_folds_however_uneven(sizes):
    splits = later_folds(pd.Series(np.repeat([1, 2, 3], sizes)), 5, np.arange(100))
    assert [(len(train), len(test)) for train, test in splits] == [sizes[:2], (100 - sizes[2], sizes[2])]


@pytest.mark.parametrize("units", [np.arange(60) // 7, np.arange(60) % 6], ids=["brief", "lasting"])
def test_later_folds_keep_units_apart(units):
    for train, test in later_folds(pd.Series(np.arange(60)), 3, units):
        assert train.max() < test.min() and set(units[train]).isdisjoint(units[test])
        assert len(train) >= 15 and len(test) >= 4
    with pytest.raises(ValueError, match="only the group, or only the time"):
        later_folds(pd.Series(np.arange(60)), 3, np.zeros(60, dtype=int))
