import warnings

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from lefa import LabelPowerset
from lefa.classic import relevance

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(2, 200, 4))
noisy = X[:, :3] + 0.7 * rng.normal(size=(200, 3))
Y = np.column_stack([noisy[:, 0] > 0, np.digitize(noisy[:, 1], [-0.5, 0.5]), noisy[:, 2] > 0])
NUMBER = Y @ [100, 10, 1]


def digits(numbers):
    return numbers[:, None] // [100, 10, 1] % 10


@pytest.mark.parametrize("base", [None, SVC(C=5), LogisticRegression(), KNeighborsClassifier(4)], ids=repr)
def test_predicts_what_one_classifier_of_the_joined_labels_predicts(base):
    expected = (base or SVC()).fit(X, NUMBER).predict(NEW)
    np.testing.assert_array_equal(
        LabelPowerset(base, preprocess=None).fit(X, Y).predict(NEW), digits(expected)
    )


def test_probabilities_are_sums_over_combinations_reordered_only_to_agree():
    plain = LogisticRegression().fit(X, NUMBER)
    model = LabelPowerset(LogisticRegression(), preprocess=None).fit(X, Y)
    joint, rows, predicted = plain.predict_proba(NEW), digits(plain.classes_), model.predict(NEW)
    swapped = 0
    for i, proba in enumerate(model.predict_proba(NEW)):
        sums = np.column_stack([joint[:, rows[:, i] == p].sum(axis=1) for p in range(proba.shape[1])])
        same = sums.argmax(axis=1) == predicted[:, i]
        np.testing.assert_allclose(proba[same], sums[same])
        np.testing.assert_allclose(np.sort(proba), np.sort(sums), atol=1e-8)
        swapped += (~same).sum()
    assert swapped


def test_a_missing_label_is_filled_from_the_rows_that_have_it():
    labels = [[0, 0], [0, 0], [1, np.nan], [1, 1], [0, 1]]
    model = LabelPowerset(KNeighborsClassifier(1), preprocess=None).fit([[0], [1], [5], [6], [20]], labels)
    assert model.combinations_.tolist() == [[0, 0], [0, 1], [1, 1]]
    assert model.predict([[5]]).tolist() == [[1, 1]]


def test_a_rare_combination_joins_the_kept_one_most_like_it():
    labels = [[0, 0, 0]] * 3 + [[1, 1, 1]] * 2 + [[1, 0, 1]]
    model = LabelPowerset(KNeighborsClassifier(1), max_combinations=2).fit(np.arange(6.0)[:, None], labels)
    assert model.predict([[0.0], [5.0]]).tolist() == [[0, 0, 0], [1, 1, 1]]


def test_nearly_as_many_combinations_as_rows():
    labels = np.random.default_rng(1).integers(0, 3, size=(60, 5))
    with warnings.catch_warnings(action="error"):
        predicted = LabelPowerset(preprocess=None).fit(X[:60], labels).predict(NEW)
    distinct, number = np.unique(labels, axis=0, return_inverse=True)
    with pytest.warns(UserWarning, match="unique classes"):
        np.testing.assert_array_equal(predicted, distinct[SVC().fit(X[:60], number).predict(NEW)])


def test_the_approximation_scores_as_the_svm_does(monkeypatch):
    truth = np.column_stack([NEW[:, 0] > 0, np.digitize(NEW[:, 1], [-0.5, 0.5]), NEW[:, 2] > 0])
    exact = LabelPowerset().fit(X, Y).score(NEW, truth)
    monkeypatch.setattr(relevance, "EXACT_ROWS", 100)
    assert LabelPowerset(random_state=0).fit(X, Y).score(NEW, truth) > exact - 0.03


def test_refusals():
    with pytest.raises(ValueError, match="max_combinations"):
        LabelPowerset(max_combinations=0).fit(X, Y)
    with pytest.raises(ValueError, match="classes are combinations"):
        LabelPowerset(SVC(class_weight={0: 2})).fit(X, Y)
