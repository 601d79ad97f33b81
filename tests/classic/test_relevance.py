import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.svm import SVC

from lefa import BinaryRelevance, MajorityClassifier, example_accuracy, hamming_accuracy, load_dataset
from lefa.classic import relevance
from lefa.learners import kernel

rng = np.random.default_rng(0)
ALL = rng.normal(1, 2, size=(500, 6)) * (rng.random((500, 6)) < 0.7)
X, NEW = ALL[:200], ALL[200:]
noisy = X[:, :3] + X[:, 3:] + rng.normal(size=(200, 3))
Y = np.column_stack([noisy[:, 0] > 2, np.digitize(noisy[:, 1], [0, 2]), np.digitize(noisy[:, 2], range(4))])
SVMS = [SVC(), SVC(gamma="auto", C=5), SVC(gamma=0.02, class_weight="balanced")]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    "base", [*SVMS, LogisticRegression(), SGDClassifier(random_state=1), SVC(kernel="linear")], ids=repr
)
def test_predicts_what_scikit_learn_predicts(base, form):
    model = BinaryRelevance(base, preprocess=None).fit(form(X), Y)
    expected = MultiOutputClassifier(base).fit(form(X), Y).predict(form(NEW))
    np.testing.assert_array_equal(model.predict(form(NEW)), expected)
    for proba, column in zip(model.predict_proba(form(NEW)), expected.T, strict=True):
        np.testing.assert_array_equal(proba.argmax(axis=1), column)
        np.testing.assert_allclose(proba.sum(axis=1), 1)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("matrix_rows", [10, 180, 1000])
def test_a_target_trains_on_the_rows_where_it_is_known(form, matrix_rows, monkeypatch):
    monkeypatch.setattr(kernel, "_MATRIX_ROWS", matrix_rows)
    monkeypatch.setattr(kernel, "KERNEL_CELLS", 5000)
    known = np.column_stack([np.ones(200, bool), X[:, 0] < 2, X[:, 1] > 0])
    model = BinaryRelevance(SVC(), preprocess=None).fit(form(X), np.where(known, Y, np.nan))
    expected = [SVC().fit(X[rows], y[rows]).predict(NEW) for y, rows in zip(Y.T, known.T, strict=True)]
    np.testing.assert_array_equal(model.predict(form(NEW)).T, expected)


def test_rows_far_from_the_origin_keep_their_precision():
    near = BinaryRelevance(SVC(gamma=0.05), preprocess=None).fit(X, Y).predict(NEW)
    far = BinaryRelevance(SVC(gamma=0.05), preprocess=None).fit(X + 1e8, Y).predict(NEW + 1e8)
    np.testing.assert_array_equal(near, far)


def test_only_the_default_switches_to_the_approximation(monkeypatch):
    assert not BinaryRelevance().fit(X, Y).approximate_
    monkeypatch.setattr(relevance, "EXACT_ROWS", 199)
    assert BinaryRelevance().fit(X, Y).approximate_
    assert not BinaryRelevance(SVC()).fit(X, Y).approximate_


@pytest.mark.parametrize("base", [None, ExtraTreesClassifier(3)])
def test_jobs_change_nothing(base):
    one, two = (BinaryRelevance(base, n_jobs=n, random_state=0).fit(X, Y) for n in (1, 2))
    np.testing.assert_array_equal(np.hstack(one.predict_proba(NEW)), np.hstack(two.predict_proba(NEW)))


def test_class_weights_name_the_users_classes():
    labels = pd.DataFrame({"a": np.array([7, 1])[Y[:, 0]], "b": np.array(["z", "x", "y"])[Y[:, 1]]})
    model = BinaryRelevance(SVC(class_weight={1: 9, "x": 5}), preprocess=None).fit(X, labels)
    for name, weights in [("a", {1: 9}), ("b", {"x": 5})]:
        expected = SVC(class_weight=weights).fit(X, labels[name].to_numpy()).predict(NEW)
        assert model.predict(NEW)[name].tolist() == expected.tolist()
    with pytest.raises(ValueError, match="none of which is a class"):
        BinaryRelevance(SVC(class_weight={"w": 2})).fit(X, labels)


def test_wraps_lefas_own_estimators_and_prepares_once():
    model = BinaryRelevance(MajorityClassifier()).fit(X, Y)
    assert [inner.preprocess for inner in model.estimators_] == [None] * 3
    assert model.predict(NEW)[0].tolist() == [np.bincount(y).argmax() for y in Y.T]


def test_song_matches_the_published_scores(benchmark_files):
    data, scores = load_dataset("song"), []
    for train, test in data.splits:
        model = BinaryRelevance(SVC(gamma="auto"), preprocess=None)
        P = model.fit(data.X.iloc[train], data.Y.iloc[train]).predict(data.X.iloc[test])
        scores.append([hamming_accuracy(data.Y.iloc[test], P), example_accuracy(data.Y.iloc[test], P)])
    assert np.mean(scores, axis=0).round(3).tolist() == [0.771, 0.449]
