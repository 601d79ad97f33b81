import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge, RidgeClassifier

from lefa import CPLSTClassifier


def table(n, m):
    rng = np.random.default_rng(0)
    X, new = rng.normal(1, 1, size=(2, n, m)) * (rng.random((2, n, m)) < 0.6)
    noisy = X[:, :3] + 0.5 * rng.normal(size=(n, 3))
    Y = np.column_stack(
        [noisy[:, 0] > 0, np.digitize(noisy[:, 1], [0, 1]), np.digitize(noisy[:, 2], [0, 1, 2])]
    )
    return X, Y, new


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("shape", [(80, 8), (40, 90)], ids=["tall", "wide"])
@pytest.mark.parametrize("n_components", [2, 5])
def test_equals_the_method_written_with_its_hat_matrix(form, shape, n_components):
    X, Y, new = table(*shape)
    signs = np.hstack([np.where(y[:, None] == np.unique(y), 1.0, -1.0) for y in Y.T])
    Z, centred = signs - signs.mean(axis=0), X - X.mean(axis=0)
    H = centred @ np.linalg.inv(centred.T @ centred + 0.1 * np.eye(shape[1])) @ centred.T
    V = np.linalg.svd(Z.T @ H @ Z)[0][:, :n_components]
    scores = Ridge(0.1).fit(X, Z @ V).predict(new) @ V.T + signs.mean(axis=0)

    model = CPLSTClassifier(n_components, preprocess=None).fit(form(X), Y)
    np.testing.assert_allclose(model.components_.T @ model.components_, V @ V.T, atol=1e-4)
    expected = [block.argmax(axis=1) for block in np.split(scores, [2, 5], axis=1)]
    np.testing.assert_array_equal(model.predict(form(new)).T, expected)


def test_with_every_direction_it_is_ridge_classification():
    X, Y, new = table(80, 8)
    expected = [RidgeClassifier(alpha=3).fit(X, y).predict(new) for y in Y.T]
    np.testing.assert_array_equal(
        CPLSTClassifier(99, alpha=3, preprocess=None).fit(X, Y).predict(new).T, expected
    )


def test_a_missing_label_pulls_toward_no_class():
    labels = [[0, 0], [0, 0], [0, 1], [1, np.nan]]
    model = CPLSTClassifier(preprocess=None).fit([[0], [0], [0], [9]], labels)
    np.testing.assert_allclose(model.mean_, [0.5, -0.5, 1 / 3, -1 / 3])
    np.testing.assert_allclose(*model.predict_proba([[0], [9]])[1])


@pytest.mark.parametrize("bad", [{"n_components": 0}, {"alpha": 0}])
def test_bad_settings_are_refused_by_name(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        CPLSTClassifier(**bad).fit(*table(80, 8)[:2])
