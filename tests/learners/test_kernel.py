import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from threadpoolctl import threadpool_info

from lefa.core.hardware import in_threads
from lefa.learners import kernel
from lefa.learners.kernel import Gram, ReferenceRows, SharedSVMs, _kernel_matrix, is_plain_rbf

rng = np.random.default_rng(0)
X = rng.normal(1, 2, size=(230, 5)) * (rng.random((230, 5)) < 0.7)
y = np.digitize(X[:, 0] + X[:, 1] + rng.normal(size=230), [0, 1.5, 3])
Z = np.eye(4)[y] * (rng.random((230, 1)) < 0.8)


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("new", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("cells", [1, 10**6])
def test_distances(stored, new, cells, monkeypatch):
    monkeypatch.setattr(kernel, "KERNEL_CELLS", cells)
    found = ReferenceRows.of(stored(X[:40])).distances(new(X[30:]))
    np.testing.assert_allclose(found, cdist(X[:40], X[30:], "sqeuclidean"), atol=1e-10)


def test_the_product_kernel_is_the_kernel_of_the_joined_columns():
    found = _kernel_matrix(cdist(X, X, "sqeuclidean"), Z, 0.3, np.empty((230, 230)))
    np.testing.assert_allclose(found, rbf_kernel(np.hstack([X, Z]), gamma=0.3), atol=1e-12)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_gamma_is_that_of_the_joined_columns(form):
    gram = Gram(form(X))
    assert gram.gamma(SVC(), Z) == pytest.approx(1 / (9 * np.hstack([X, Z]).var()), rel=1e-12)
    assert gram.gamma(SVC(gamma="auto"), Z) == 1 / 9


@pytest.mark.parametrize("n_classes", [2, 4])
def test_margins_are_scikit_learns(n_classes):
    target = y % n_classes
    model = SharedSVMs.fit(SVC(), X, target[:, None], [n_classes], None)
    svm, plain = model.svms[0], SVC(decision_function_shape="ovo").fit(X, target)
    K = np.exp(-svm.gamma * model.rows.distances(X + 0.1))[svm.support]
    upper = np.zeros((n_classes, n_classes, len(X)))
    upper[np.triu_indices(n_classes, 1)] = np.vstack(list(svm.pair_margins(K)))
    margins = upper - upper.transpose(1, 0, 2)
    expected = plain.decision_function(X + 0.1).T * (-1 if n_classes == 2 else 1)
    np.testing.assert_allclose(margins[np.triu_indices(n_classes, 1)].squeeze(), expected, atol=1e-5)
    assert len(model.rows.values) == len(plain.support_) < len(X)
    coupled = 1 / np.exp(-2 * margins).sum(axis=1).T
    coupled /= coupled.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(np.sort(svm.proba(K)), np.sort(coupled), atol=1e-8)


def test_only_an_svm_that_can_be_copied_exactly_is_shared():
    class Mine(SVC):
        pass

    assert is_plain_rbf(SVC(C=3, gamma=0.1, class_weight="balanced"))
    others = [Mine(), SVC(kernel="poly"), SVC(break_ties=True), SVC(gamma="wide"), SVC(gamma=-1), None]
    assert not any(map(is_plain_rbf, [*others, SVC(class_weight={0: 2})]))


def test_threads_hold_matrix_products_to_one_core_and_then_let_go():
    def blas_threads(_=None):
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    before = blas_threads()
    assert in_threads(blas_threads, range(2), 2) == [[1] * len(before)] * 2
    assert blas_threads() == before


def test_features_that_would_overflow_are_refused():
    with pytest.raises(ValueError, match="too large"):
        Gram(X * 1e200)
