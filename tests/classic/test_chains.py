import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from lefa import EnsembleChains
from lefa.classic import chains, links
from lefa.classic.chains import draw_chains
from lefa.learners import kernel

rng = np.random.default_rng(0)
ALL = rng.normal(size=(350, 4)) * (rng.random((350, 4)) < 0.8)
X, NEW = ALL[:150], ALL[150:]
noisy = X[:, :3] + rng.normal(size=(150, 1))
Y = np.column_stack(
    [noisy[:, 0] > 0, np.digitize(noisy[:, 1], [-1, 1]), np.digitize(noisy[:, 2], [-1, 0, 1])]
)
GAPS = np.where(rng.random(Y.shape) < [0, 0.2, 0.3], -1, Y)


def plain_votes(base, codes, orders, used):
    votes = [np.zeros((len(NEW), k)) for k in (2, 3, 4)]
    for order, rows in zip(orders, used, strict=True):
        train, new = X[rows], NEW
        for i in order:
            y, classes = codes[rows, i], np.arange(votes[i].shape[1])
            answer = clone(base).fit(train[y >= 0], y[y >= 0]).predict(new)[:, None] == classes
            train, new = np.hstack([train, y[:, None] == classes]), np.hstack([new, answer])
            votes[i] += answer
    return votes


def assert_same_votes(base, codes, form):
    model = EnsembleChains(base, n_chains=4, preprocess=None, random_state=3)
    model.fit(form(X), np.where(codes < 0, np.nan, codes))
    expected = plain_votes(base, codes, *draw_chains(codes, 4, 0.67, 3))
    predicted = model.predict(form(NEW)).astype(int)
    for proba, votes, y in zip(model.predict_proba(form(NEW)), expected, predicted.T, strict=True):
        assert np.all(np.abs(5 * proba - votes - 0.5) <= 0.5 + 1e-9)
        np.testing.assert_array_equal(votes[np.arange(len(NEW)), y], votes.max(axis=1))
        np.testing.assert_allclose(proba.sum(axis=1), 1)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("codes", [Y, GAPS], ids=["complete", "gaps"])
@pytest.mark.parametrize(
    "base", [SVC(), SVC(gamma="auto", C=3), SVC(gamma=0.1), LogisticRegression(tol=1e-8)], ids=repr
)
def test_votes_are_those_of_plain_chains(base, codes, form):
    assert_same_votes(base, codes, form)


@pytest.mark.parametrize("matrix_rows", [10, 120])
def test_too_many_rows_for_one_matrix_changes_nothing(matrix_rows, monkeypatch):
    monkeypatch.setattr(kernel, "_MATRIX_ROWS", matrix_rows)
    monkeypatch.setattr(kernel, "KERNEL_CELLS", 5000)
    monkeypatch.setattr(links, "KERNEL_CELLS", 5000)
    assert_same_votes(SVC(), GAPS, sparse.csr_matrix)


def test_samples_have_the_stated_size_and_a_label_for_every_target():
    orders, used = draw_chains(Y, 10, 0.67, 0)
    assert used.sum(axis=1).tolist() == [100] * 10
    assert len(np.unique(orders, axis=0)) > 1
    rare = np.column_stack([Y, np.where(np.arange(150) == 7, 0, -1)])
    assert draw_chains(rare, 10, 0.1, 0)[1][:, 7].all()


@pytest.mark.parametrize("base", [None, DecisionTreeClassifier(splitter="random")])
@pytest.mark.parametrize("subsample", [0.67, 1.0])
def test_jobs_change_nothing(base, subsample):
    one, two = (EnsembleChains(base, subsample=subsample, n_jobs=n, random_state=0).fit(X, Y) for n in (1, 2))
    np.testing.assert_array_equal(np.hstack(one.predict_proba(NEW)), np.hstack(two.predict_proba(NEW)))


@pytest.mark.parametrize("exact_rows", [10, 1000])
@pytest.mark.parametrize("seed", [0, 3])
def test_a_chain_predicts_a_real_combination_where_separate_classifiers_cannot(exact_rows, seed, monkeypatch):
    monkeypatch.setattr(chains, "EXACT_ROWS", exact_rows)
    shirts = np.array([[0, 1]] * 35 + [[0, 2]] * 20 + [[1, 0]] * 45)
    model = EnsembleChains(n_chains=1, subsample=1.0, preprocess=None, random_state=seed)
    model.fit(np.zeros((100, 1)), shirts)
    assert model.approximate_ == (exact_rows == 10)
    assert model.predict([[0.0]]).tolist() == [[0, 1] if model.orders_[0, 0] == 0 else [1, 0]]


@pytest.mark.parametrize("bad", [{"n_chains": 0}, {"subsample": 0}, {"subsample": 1.5}])
def test_bad_settings_are_refused_by_name(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        EnsembleChains(**bad).fit(X, Y)
