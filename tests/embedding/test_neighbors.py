"""Label estimation: the vote of Eq. 12."""

import numpy as np
import pytest
from scipy import sparse

from lefa import KNNLabelEstimator

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(40, 3)), rng.normal(size=(6, 3))
Y = np.column_stack([X[:, 0] > 0, np.digitize(X[:, 1], [-0.5, 0.5])])
Z = np.hstack([np.eye(2)[Y[:, 0]], np.eye(3)[Y[:, 1]]])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_the_vote_is_eq_12(form):
    expected = []
    for row in NEW:
        distances = np.linalg.norm(X - row, axis=1)
        near = distances.argsort()[:5]
        expected.append(sum((1 - distances[j] / distances[near].sum()) * Z[j] for j in near))
    model = KNNLabelEstimator(5, normalize=False, preprocess=None).fit(form(X), Y)
    np.testing.assert_allclose(model.estimate(form(NEW)), expected)
    np.testing.assert_allclose(model.set_params(normalize=True).estimate(form(NEW)), np.array(expected) / 4)


def test_coinciding_neighbours_share_the_vote_whatever_their_order():
    labels = np.array([0, 0, 0, 1])
    for order in (slice(None), slice(None, None, -1)):
        model = KNNLabelEstimator(2, preprocess=None).fit(np.ones((4, 1)), labels[order])
        np.testing.assert_allclose(model.estimate([[1.0]]), [[0.75, 0.25]])
