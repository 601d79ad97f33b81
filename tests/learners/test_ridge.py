"""Kernel ridge regression against scikit-learn's, and its handover to the approximation."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from lefa.learners import ridge as ridge_module
from lefa.learners.ridge import RIDGES, Kernel, fit_ridge, loo_errors

X = np.random.default_rng(0).normal(size=(40, 3))
Z = np.hstack([np.eye(2)[(X[:, 0] > 0).astype(int)], np.eye(3)[np.digitize(X[:, 1], [-0.5, 0.5])]])


def test_closed_form_leave_one_out_equals_refitting():
    G = np.exp(-((X[:, None] - X) ** 2).sum(axis=2))
    expected = 0
    for row in range(len(X)):
        rest = np.arange(len(X)) != row
        model = KernelRidge(alpha=RIDGES[3], kernel="precomputed").fit(G[rest][:, rest], Z[rest])
        expected += np.sum((model.predict(G[[row]][:, rest]) - Z[row]) ** 2)
    assert loo_errors(G, Z, np.ones_like(Z, dtype=bool))[3] == pytest.approx(expected)


FOLDS, ROWS, KERNEL = np.arange(40) % 4, np.arange(40), Kernel("exponential", 0.5)


@pytest.fixture
def untuned(monkeypatch):
    monkeypatch.setattr(ridge_module, "choose_kernel", lambda X, T: (KERNEL, 0.1))


def fit(X, T, **settings):
    return fit_ridge(X, T, np.zeros(len(T), dtype=int), np.arange(0), search_rows=200, **settings)[0]


@pytest.mark.parametrize("max_exact_rows", [None, 0], ids=["exact", "a centre at every row"])
def test_each_fold_is_scored_by_a_ridge_model_that_never_saw_it(max_exact_rows, untuned):
    _, held_out, spaces = fit_ridge(X, Z, FOLDS, ROWS[::3], max_exact_rows=max_exact_rows)
    for fold in range(4):
        seen, mean = fold != FOLDS, Z[fold != FOLDS].mean(axis=0)
        model = KernelRidge(alpha=0.1, kernel="precomputed").fit(KERNEL(X[seen], X[seen]), Z[seen] - mean)
        expected = model.predict(KERNEL(X, X[seen])) + mean
        np.testing.assert_allclose(held_out[~seen], expected[~seen], atol=1e-3)
        np.testing.assert_allclose(spaces[fold], expected[::3], atol=1e-3)


def test_in_the_handover_no_row_is_scored_with_its_own_label(untuned):
    changed = np.where((FOLDS == 0)[:, None], Z[::-1], Z)
    _, before, _ = fit_ridge(X, Z, FOLDS, ROWS, max_exact_rows=25)
    model, after, spaces = fit_ridge(X, changed, FOLDS, ROWS, max_exact_rows=25)
    np.testing.assert_allclose(before[FOLDS == 0], after[FOLDS == 0])
    np.testing.assert_allclose(spaces[-1], model.predict(X), atol=1e-6)


def test_repeated_centres_give_the_means_of_their_labels():
    rng = np.random.default_rng(0)
    points = rng.integers(2, size=(20_000, 2)).astype(float)
    T = np.eye(2)[(rng.random(20_000) < 0.2 + 0.6 * points[:, 0]).astype(int)]
    scores = fit(points, T, max_exact_rows=0, n_centres=100).predict(np.eye(2))
    np.testing.assert_allclose(scores[:, 1], [0.8, 0.2], atol=0.02)


def test_accuracy_has_no_step_where_the_exact_fit_ends():
    rng = np.random.default_rng(0)
    cluster = rng.integers(100, size=3000)  # more detail than 100 centres can draw
    points = rng.normal(size=(100, 8))[cluster] + 0.25 * rng.normal(size=(3000, 8))
    T = np.eye(2)[cluster % 2]

    def accuracy(n, max_exact_rows=600):
        scores = fit(points[:n], T[:n], max_exact_rows=max_exact_rows, n_centres=100).predict(points[2000:])
        return np.mean(scores.argmax(axis=1) == cluster[2000:] % 2)

    assert accuracy(601, max_exact_rows=0) < accuracy(600) - 0.1
    assert accuracy(601) == pytest.approx(accuracy(600), abs=0.005)
    assert accuracy(700) == pytest.approx(accuracy(600), abs=0.02)


def test_the_approximation_gives_a_rare_class_centres_and_keeps_its_share():
    points = np.random.default_rng(0).normal(size=(4000, 5))
    rare = points[:, 0] > 2.75
    model = fit(points, np.eye(2)[rare.astype(int)], max_exact_rows=0, n_centres=200)
    scores = model.predict(points)
    assert np.sum(model.centres[:, 0] > 2.75) >= 0.8 * rare.sum()
    assert scores[:, 1].mean() == pytest.approx(rare.mean(), abs=0.001)
