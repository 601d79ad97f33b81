import numpy as np
import pytest
from scipy import sparse
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

from lefa import KRAMClassifier
from lefa.classic import kram

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(2, 120, 4))
noisy = X[:, :2] + rng.normal(size=(120, 2))
Y = np.column_stack([noisy[:, 0] > 0, np.digitize(noisy[:, 1], [-1, 1])])
Z = np.hstack([np.eye(2)[Y[:, 0]], np.eye(3)[Y[:, 1]]])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(("normalize", "divisor"), [(False, 1), (True, 10)])
def test_predicts_what_scikit_learns_neighbours_and_svms_predict(form, normalize, divisor):
    index = NearestNeighbors(n_neighbors=10).fit(X)
    train, new = (Z[index.kneighbors(rows)[1]].sum(axis=1) / divisor for rows in (None, NEW))
    expected = MultiOutputClassifier(SVC()).fit(np.hstack([X, train]), Y).predict(np.hstack([NEW, new]))
    model = KRAMClassifier(normalize=normalize, preprocess=None).fit(form(X), Y)
    np.testing.assert_array_equal(model.predict(form(NEW)), expected)


def test_a_missing_label_counts_for_no_class():
    labels = [[0, 0], [1, np.nan], [1, 1], [0, 1]]
    model = KRAMClassifier(n_neighbors=3, preprocess=None).fit([[0], [1], [2], [9]], labels)
    assert model._augment(np.array([[1.0]])).tolist() == [[1, 1, 2, 1, 1]]


def test_with_sampled_reference_rows_a_row_is_still_not_its_own_neighbour(monkeypatch):
    monkeypatch.setattr(kram, "_MAX_REFERENCE_ROWS", 80)
    noise = np.random.default_rng(2).integers(0, 2, 120)
    model = KRAMClassifier(SVC(kernel="linear"), n_neighbors=1, random_state=0).fit(X, noise)
    assert model.pool_.shape == (80, 4)
    assert model.inner_.models_[0].n_support_.sum() > 80  # its own label would make the classes separable


def test_bad_settings_are_refused_by_name():
    with pytest.raises(ValueError, match="n_neighbors"):
        KRAMClassifier(n_neighbors=0).fit(X, Y)
