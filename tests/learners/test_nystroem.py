import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from lefa import BinaryRelevance, EnsembleChains
from lefa.learners import nystroem
from lefa.learners.kernel import ReferenceRows
from lefa.learners.nystroem import Nystroem, _nystroem_basis

rng = np.random.default_rng(0)
X = rng.normal(size=(7000, 3))
codes = np.column_stack([X[:, 0] * X[:, 1] > 0, np.digitize((X**2).sum(axis=1), [1.5, 3.5])])


def test_features_reproduce_the_kernel_of_landmarks_even_repeated_ones():
    chosen = X[[*range(20), 0, 1]]
    basis, _ = _nystroem_basis(ReferenceRows.of(chosen), chosen, 0.5)
    phi, new = rbf_kernel(chosen, gamma=0.5) @ basis, rbf_kernel(X[:99], chosen, gamma=0.5) @ basis
    np.testing.assert_allclose(new @ phi.T, rbf_kernel(X[:99], chosen, gamma=0.5), atol=1e-8)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_the_descent_reaches_the_optimum_that_scikit_learn_finds(form):
    train = X[:600]
    y = np.digitize(train[:, 0] ** 2 + train[:, 1] + np.random.default_rng(1).normal(size=600), [0, 2])
    gaps = np.column_stack([np.where(np.arange(600) < 450, y, -1), y % 2])
    model = Nystroem.fit(form(train), gaps, [3, 2], seed=0, n_landmarks=30)
    chosen = train[np.random.default_rng(0).permutation(600)[:30]]
    whiten = np.linalg.inv(np.linalg.cholesky(rbf_kernel(chosen, gamma=model.gamma))).T
    features = np.hstack([rbf_kernel(train, chosen, gamma=model.gamma) @ whiten, train * model.gamma**0.5])
    plain = LogisticRegression(C=nystroem._C, tol=1e-8, max_iter=2000).fit(features[:450], y[:450])
    assert np.abs(model.predict_proba(form(train))[0] - plain.predict_proba(features)).mean() < 0.01


def test_above_the_stated_size_the_default_is_as_accurate_as_the_svm_and_stays_small():
    model = BinaryRelevance(random_state=0).fit(X[:5001], codes[:5001])
    exact = BinaryRelevance(SVC()).fit(X[:2000], codes[:2000])
    assert model.approximate_
    assert model.score(X[5001:], codes[5001:]) > exact.score(X[5001:], codes[5001:]) - 0.01
    assert model.model_.landmarks.values.shape == (1024, 3)
    together, alone = model.predict_proba(X[:50])[1][7], model.predict_proba(X[7:8])[1][0]
    np.testing.assert_allclose(together, alone, atol=1e-9)


def test_approximate_chains_are_as_accurate_as_exact_ones():
    model = EnsembleChains(n_chains=1, random_state=0).fit(X[:5001], codes[:5001])
    exact = EnsembleChains(SVC(), n_chains=1, random_state=0).fit(X[:2000], codes[:2000])
    assert model.approximate_
    assert model.score(X[5001:], codes[5001:]) > exact.score(X[5001:], codes[5001:]) - 0.015


def test_words_that_no_landmark_holds_still_count():
    words = np.random.default_rng(0).integers(0, 300, size=3000)
    text = sparse.csr_matrix((np.ones(3000), (np.arange(3000), words)))
    model = Nystroem.fit(text, words[:, None] % 2, [2], seed=0, n_landmarks=10)
    assert (model.predict_proba(text)[0].argmax(axis=1) == words % 2).mean() > 0.99


def test_the_seed_decides_and_the_units_do_not():
    def proba(seed, unit):
        return Nystroem.fit(X[:300] * unit, codes[:300], [2, 3], seed, n_landmarks=16).scores(X[:50] * unit)

    np.testing.assert_allclose(proba(0, 1.0), proba(0, 2.0**100))
    assert not np.allclose(proba(0, 1.0), proba(1, 1.0))
