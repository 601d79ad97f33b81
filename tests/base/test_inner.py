import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from lefa import BinaryRelevance
from lefa.base.inner import BaseClassifier, _inner_copy
from lefa.core.targets import agree_with_prediction

X = np.repeat(np.arange(3.0), 6)[:, None] * 3 + np.linspace(0, 0.5, 18)[:, None]
CODES = np.repeat([[0, 0, 1], [0, 1, 1], [1, 3, 1]], 6, axis=0)


@pytest.mark.parametrize(
    "estimator",
    [SVC(), GaussianNB(), RandomForestClassifier(10), MultiOutputClassifier(SVC()), BinaryRelevance()],
    ids=repr,
)
def test_any_classifier_learns_gapped_codes_from_sparse_rows(estimator):
    gapped = CODES.copy()
    gapped[::3, 0] = gapped[1::3, 1] = -1
    inner = BaseClassifier(estimator, [2, 4, 2], seed=0).fit(sparse.csr_matrix(X), gapped)
    np.testing.assert_array_equal(inner.predict(sparse.csr_matrix(X)), CODES)
    probas = inner.predict_proba(sparse.csr_matrix(X))
    for proba, column in zip(probas, CODES.T, strict=True):
        np.testing.assert_allclose(proba.sum(axis=1), 1)
        np.testing.assert_array_equal(proba.argmax(axis=1), column)
    assert not probas[1][:, 2].any()


def test_multi_label_probabilities_become_one_array_per_target():
    codes = np.repeat([[0, 0], [0, 1], [1, 1]], 6, axis=0)
    chain = ClassifierChain(LogisticRegression())
    probas = BaseClassifier(chain, [2, 2]).fit(X, codes).predict_proba(X)
    np.testing.assert_allclose([proba[:, 1] for proba in probas], chain.fit(X, codes).predict_proba(X).T)


def test_agree_swaps_and_breaks_ties():
    result = agree_with_prediction(np.array([[0.6, 0.3, 0.1], [0.4, 0.4, 0.2]]), np.array([2, 1]))
    np.testing.assert_allclose(result, [[0.1, 0.3, 0.6], [0.4, 0.4, 0.2]], atol=1e-8)
    assert result.argmax(axis=1).tolist() == [2, 1]


def test_the_copy_is_seeded_and_prepares_nothing_twice():
    original = BinaryRelevance(RandomForestClassifier())
    copy = _inner_copy(original, 7)
    assert (copy.preprocess, copy.estimator.random_state) == (None, 7)
    assert (original.preprocess, original.estimator.random_state) == ("auto", None)
    assert _inner_copy(RandomForestClassifier(random_state=1), 7).random_state == 1


@pytest.mark.parametrize("estimator", [SVC, "svm", Ridge()])
def test_only_a_classifier_will_do(estimator):
    with pytest.raises(ValueError, match="estimator must be a"):
        BaseClassifier(estimator, [2])
