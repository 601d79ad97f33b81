import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.utils.validation import has_fit_parameter

import lefa
from lefa import BinaryRelevance, MajorityClassifier, make_mdc_scorer
from lefa.classic import relevance
from lefa.learners import kernel

rng = np.random.default_rng(0)
X, NEW = rng.normal(1, 2, size=(2, 120, 3))
noisy = X[:, :2] + 2 * rng.normal(size=(120, 2))
Y = np.column_stack([noisy[:, 0] > 1, np.digitize(noisy[:, 1], [0, 2])]).astype(float)
COPIES = (rng.integers(0, 3, 120) + 3 * Y[:, 0]).astype(int)
Y[::5, 0] = Y[::7, 1] = np.nan  # every 35th row has no label at all


def probabilities(model, form):
    """On new rows, after fitting with weights, with repeated rows, and with neither."""
    fits = [
        clone(model).fit(form(X), Y, sample_weight=COPIES),
        clone(model).fit(form(X.repeat(COPIES, axis=0)), Y.repeat(COPIES, axis=0)),
        clone(model).fit(form(X), Y),
    ]
    return [np.hstack(fitted.predict_proba(form(NEW))) for fitted in fits]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("matrix_rows", [10, 1000])
@pytest.mark.parametrize(
    "model",
    [
        MajorityClassifier(preprocess=None),
        BinaryRelevance(SVC(tol=1e-8), preprocess=None),
        BinaryRelevance(LogisticRegression(tol=1e-10), preprocess=None),
        BinaryRelevance(MajorityClassifier(), preprocess=None),
    ],
    ids=["majority", "shared kernel", "separate", "nested"],
)
def test_a_whole_weight_is_that_many_copies_of_the_row(model, form, matrix_rows, monkeypatch):
    monkeypatch.setattr(kernel, "_MATRIX_ROWS", matrix_rows)
    weighted, repeated, plain = probabilities(model, form)
    np.testing.assert_allclose(weighted, repeated, atol=1e-4)
    assert np.abs(weighted - plain).mean() > 0.05


def test_the_approximation_uses_weights_as_copies(monkeypatch):
    monkeypatch.setattr(relevance, "EXACT_ROWS", 10)
    weighted, repeated, plain = probabilities(BinaryRelevance(preprocess=None, random_state=0), np.asarray)
    assert np.abs(weighted - repeated).mean() < 0.015
    assert np.abs(weighted - plain).mean() > 0.05


def test_a_search_fits_and_scores_with_the_weights():
    train, test = np.arange(60), np.arange(60, 120)
    scoring = {"hamming": make_mdc_scorer(), "mae": make_mdc_scorer("mae")}
    search = GridSearchCV(MajorityClassifier(), {}, cv=[(train, test)], scoring=scoring, refit=False)
    search.fit(X, Y, sample_weight=COPIES)
    model = MajorityClassifier().fit(X[train], Y[train], sample_weight=COPIES[train])
    expected = model.score(X[test], Y[test], sample_weight=COPIES[test])
    assert search.cv_results_["mean_test_hamming"] == pytest.approx([expected])
    assert expected != pytest.approx(model.score(X[test], Y[test]))


def test_bad_weights_are_refused():
    with pytest.raises(ValueError, match="each of the 120 rows"):
        BinaryRelevance().fit(X, Y, sample_weight=COPIES[1:])
    labels = pd.DataFrame({"a": ["x", "y", "x"], "b": ["p", None, None]})
    with pytest.raises(ValueError, match="zero wherever target 'b' has a label"):
        BinaryRelevance().fit(X[:3], labels, sample_weight=[0, 1, 1])


def test_a_base_classifier_that_takes_no_weights_is_named():
    with pytest.raises(ValueError, match="KNeighborsClassifier can't use sample_weight"):
        BinaryRelevance(KNeighborsClassifier()).fit(X, Y, sample_weight=COPIES)


CANNOT = """C2AEClassifier CPLSTClassifier EnsembleChains FeatureOrdering ITIDClassifier
KNNLabelEstimator KRAMClassifier LEFAAugmenter LEFAClassifier LabelPowerset""".split()


@pytest.mark.parametrize("name", CANNOT)
def test_the_others_say_that_they_cannot(name):
    model = getattr(lefa, name)()
    assert not has_fit_parameter(model, "sample_weight")
    with pytest.raises(ValueError, match=f"{name} can't use sample_weight.*BinaryRelevance"):
        model.fit(X, Y, sample_weight=COPIES)
    with pytest.raises(TypeError, match="unexpected keyword argument 'weights'"):
        model.fit(X, Y, weights=COPIES)


def test_no_weights_are_accepted_everywhere():
    assert lefa.CPLSTClassifier().fit(X, Y, sample_weight=None).n_classes_ == [2, 3]
