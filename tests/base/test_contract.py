"""What every estimator promises. A new public estimator is picked up here by itself."""

import inspect
import pickle
import random
import warnings
from contextlib import suppress
from unittest import SkipTest

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import estimator_checks_generator

import lefa
from lefa import BinaryRelevance, FeaturePreparer, MDCClassifier, MDCStratifiedKFold, make_mdc_scorer

# The contract is about behaviour, not accuracy, so the slow learners train briefly.
QUICK = {
    "C2AEClassifier": {"hidden_dim": 16, "epochs": 25, "learning_rate": 0.03},
    "DCOMClassifier": {
        "latent_dim": 4,
        "hidden_dim": 16,
        "epochs": 20,
        "batch_size": 50,
        "learning_rate": 0.1,
    },
    "EnsembleChains": {"n_chains": 3},
    "ITIDClassifier": {"max_hidden": 1, "max_epochs": 10},
    "LEFAAugmenter": {"c2an_params": {"max_steps": 2}},
    "LEFAClassifier": {"c2an_params": {"max_steps": 2}},
}

# scikit-learn's checks that an estimator is known to fail, and why.
CROSS_FITS = "fit_transform cross-fits, so it differs from fit and then transform, as in TargetEncoder"
UNWEIGHTED_SCALING = "features are scaled without the weights, and an SVM is only solved to a tolerance"
RANDOM_FOLDS = "rows are held out at random, so repeating a row is not exactly the same as weighting it"
WEIGHT_CHECKS = [
    "check_sample_weight_equivalence_on_dense_data",
    "check_sample_weight_equivalence_on_sparse_data",
]
EXPECTED_FAILURES = {
    "AutoMDCClassifier": dict.fromkeys(WEIGHT_CHECKS, RANDOM_FOLDS),
    "BinaryRelevance": dict.fromkeys(WEIGHT_CHECKS, UNWEIGHTED_SCALING),
    "LEFAAugmenter": dict.fromkeys(
        ["check_transformer_general", "check_transformer_data_not_an_array"], CROSS_FITS
    ),
}


def quick(cls):
    estimator = cls(**QUICK.get(cls.__name__, {}))
    return estimator.set_params(random_state=0) if "random_state" in estimator.get_params() else estimator


PUBLIC = [getattr(lefa, name) for name in lefa.__all__]
ESTIMATORS = [
    quick(cls)
    for cls in PUBLIC
    if inspect.isclass(cls) and issubclass(cls, BaseEstimator) and cls is not MDCClassifier
]
CLASSIFIERS = {type(e).__name__: e for e in ESTIMATORS if is_classifier(e)}
TRANSFORMERS = {
    type(e).__name__: e for e in ESTIMATORS if hasattr(e, "transform") and "preprocess" in vars(e)
}

X = np.arange(6.0)[:, None]
Y = np.array([[0, 0], [0, 0], [0, 1], [1, 1], [1, 2], [1, 2]])


@pytest.fixture(params=CLASSIFIERS)
def model(request):
    classifier = clone(CLASSIFIERS[request.param])
    several = get_tags(classifier).target_tags.multi_output
    return classifier if several else BinaryRelevance(classifier)


@pytest.fixture(params=TRANSFORMERS)
def transformer(request):
    return clone(TRANSFORMERS[request.param])


@pytest.fixture(params=[*CLASSIFIERS, *TRANSFORMERS])
def estimator(request):
    estimator = clone({**CLASSIFIERS, **TRANSFORMERS}[request.param])
    single = is_classifier(estimator) and not get_tags(estimator).target_tags.multi_output
    return BinaryRelevance(estimator) if single else estimator


def messy_table(n=36):
    rng = np.random.default_rng(0)
    kind = np.arange(n) % 3
    features = pd.DataFrame(
        {
            "size": np.where(np.arange(n) % 7 == 0, np.nan, kind + rng.normal(0, 0.2, n)),
            "colour": np.array(["red", "blue", None], dtype=object)[kind],
            "grade": pd.Categorical(rng.choice(["a", "b"], n)),
            "note": [f"box {i % 5} came {i % 4} late" for i in range(n)],
            "when": pd.date_range("2024-01-01", periods=n, freq="9D"),
        },
        index=np.arange(n)[::-1] + 100,
    )
    labels = pd.DataFrame(
        {
            "text": np.array(["x", "y", "z"])[kind],
            "flag": kind == 1,
            "level": pd.Categorical(np.array(["low", "high", "high"])[kind], ["low", "high"], ordered=True),
            "gapped": pd.array(np.where(np.arange(n) % 5 == 0, None, kind * 10 - 1), dtype="Int64"),
        },
        index=features.index,
    )
    return features, labels


def assert_sound(model, X, sizes):
    probas = model.predict_proba(X)
    assert [proba.shape for proba in probas] == [(X.shape[0], k) for k in sizes]
    for proba in probas:
        assert proba.min() >= 0
        np.testing.assert_allclose(proba.sum(axis=1), 1)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scikit_learn_checks(estimator):
    expected = EXPECTED_FAILURES.get(type(estimator).__name__, {})
    for estimator_copy, check in estimator_checks_generator(
        estimator, expected_failed_checks=expected, mark="skip"
    ):
        with suppress(SkipTest):  # known to fail, or in need of an optional library
            check(clone(estimator_copy))


def test_probabilities_agree_with_predictions(model):
    predicted = model.fit(X, Y).predict(X)
    assert_sound(model, X, [2, 3])
    for classes, proba, column in zip(model.classes_, model.predict_proba(X), predicted.T, strict=True):
        np.testing.assert_array_equal(classes[proba.argmax(axis=1)], column)
    assert model.score(X, Y) == (predicted == Y).mean()


def test_model_selection_pipelines_and_pickle(model):
    search = GridSearchCV(model, {"preprocess": ["auto", None]}, cv=2, error_score="raise").fit(X, Y)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    pipeline = make_pipeline(StandardScaler(), model).fit(X, Y)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(pipeline)).predict(X), pipeline.predict(X))


def test_our_splitter_serves_mixed_and_missing_labels(model):
    features, labels = messy_table()
    features, cv = features[["size", "colour"]], MDCStratifiedKFold(2, shuffle=True, random_state=0)
    search = GridSearchCV(
        model, {}, cv=cv, scoring=make_mdc_scorer("example"), refit=False, error_score="raise"
    )
    expected = search.fit(features, labels).cv_results_["mean_test_score"][0]
    predicted = cross_val_predict(model, features, labels, cv=cv)
    assert lefa.example_accuracy(labels, predicted) == pytest.approx(expected)


def test_a_messy_table_in_and_labels_out_as_given(model):
    features, labels = messy_table()
    predicted = model.fit(features, labels).predict(features)
    pd.testing.assert_series_equal(predicted.dtypes, labels.dtypes)
    pd.testing.assert_index_equal(predicted.index, features.index)
    assert predicted.notna().all(axis=None)
    assert model.classes_[3].tolist() == [-1, 9, 19]

    pd.testing.assert_frame_equal(model.predict(features.iloc[:, ::-1].assign(extra="x")), predicted)
    assert_sound(model, features.assign(colour="unseen"), [3, 2, 2, 3])
    with pytest.raises(ValueError, match="colour"):
        model.predict(features.drop(columns="colour"))


def test_a_row_with_a_missing_label_still_teaches_its_other_labels(model):
    # Only the rows that lack the first label show that the second is mostly "b", and where.
    features = np.r_[np.linspace(0, 1, 10), np.linspace(5, 6, 30)][:, None]
    labels = pd.DataFrame({"first": [0, 1] * 5 + [None] * 30, "second": ["a"] * 10 + ["b"] * 30})
    assert model.fit(features, labels).predict([[5.5]])["second"].tolist() == ["b"]
    assert model.classes_[0].tolist() == [0, 1]


def test_a_row_with_no_label_is_not_trained_on(model):
    padded = clone(model).fit(np.r_[X, [[900.0]]], np.r_[Y, [[np.nan, np.nan]]])
    np.testing.assert_allclose(
        np.hstack(padded.predict_proba(X)), np.hstack(model.fit(X, Y).predict_proba(X))
    )


def test_lone_classes_and_lone_rows(model):
    labels = np.column_stack([np.full(6, 7), [0, 0, 0, 0, 0, 1], Y[:, 1]])
    assert_sound(model.fit(X, labels), X, [1, 2, 3])
    assert (model.predict(X)[:, 0] == 7).all()
    assert model.fit(X[:1], labels[:1]).predict(X).tolist() == [[7, 0, 0]] * 6


def test_one_target_in_the_shape_given(model):
    column = clone(model).fit(X, Y[:, 1:]).predict(X)
    assert column.shape == (6, 1)
    np.testing.assert_array_equal(model.fit(X, Y[:, 1]).predict(X), column[:, 0], strict=True)
    assert model.predict_proba(X).shape == (6, 3)
    assert model.classes_.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "features", [np.ones((6, 2)), np.repeat(X[:2], 3, axis=0)], ids=["constant", "duplicates"]
)
def test_degenerate_features(model, features):
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        assert_sound(model.fit(features, Y), features, [2, 3])


def test_sparse_input_is_not_made_dense(estimator, monkeypatch):
    features = sparse.random(60, 3000, density=0.01, format="csr", random_state=0)
    labels = np.tile(Y, (10, 1))
    if type(getattr(estimator, "estimator", None)).__name__ == "ITIDClassifier":
        features = features[:, :80]  # it grows a network for each column
    for kind in (sparse.csr_matrix, sparse.csc_matrix):

        def toarray(self, *args, _original=kind.toarray, **kwargs):
            assert self.shape[0] < 60 or self.shape[1] < features.shape[1], "the whole matrix was made dense"
            return _original(self, *args, **kwargs)

        monkeypatch.setattr(kind, "toarray", toarray)
    estimator.fit(features, labels)
    result = estimator.predict(features) if is_classifier(estimator) else estimator.transform(features)
    assert result.shape[0] == 60


@pytest.mark.parametrize(
    ("features", "labels", "message"),
    [
        (X, np.column_stack([Y[:, 0], X[:, 0] / 7]), "continuous"),
        (
            np.ones((30, 1)),
            pd.DataFrame({"ring": [f"r{i}" for i in range(30)]}),
            "'ring' looks like an identifier",
        ),
        (pd.DataFrame({"mass": [1, 2, 3, 4, 5, np.inf]}), Y, "'mass' contains infinity"),
        (pd.DataFrame({"mass": []}), Y[:0], "no rows"),
        (pd.DataFrame({"id": range(30), "blank": None}), np.tile(Y, (5, 1)), "no usable feature"),
        (X[:5], Y, "5 rows but y has 6"),
    ],
    ids=["continuous", "identifier", "infinite", "empty", "unusable", "lengths"],
)
def test_refusals(estimator, features, labels, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(features, labels)


def test_an_identifier_is_left_out_with_a_warning(model):
    features = pd.DataFrame({"id": range(30), "x": np.tile(X[:, 0], 5)})
    with pytest.warns(UserWarning, match=r"\['id'\] are left out"):
        predicted = model.fit(features, np.tile(Y, (5, 1))).predict(features)
    np.testing.assert_array_equal(model.predict(features[["x"]]), predicted)
    model.set_params(preprocess=FeaturePreparer({"id": "number"})).fit(features, np.tile(Y, (5, 1)))
    assert model.preparer_.sources_ == ["id", "x"]


def test_a_seed_repeats_and_rows_are_independent(model, monkeypatch):
    penguins = lefa.load_dataset("penguins")
    train, test = penguins.X.iloc[::3], penguins.X.iloc[1::17]
    first, second = (clone(model).fit(train, penguins.Y.iloc[::3]) for _ in range(2))
    predicted, proba = first.predict(test), np.hstack(first.predict_proba(test))
    pd.testing.assert_frame_equal(second.predict(test), predicted)
    monkeypatch.setattr("lefa.base.estimator._CHUNK_ROWS", 1)
    pd.testing.assert_frame_equal(first.predict(test), predicted)
    np.testing.assert_allclose(np.hstack(first.predict_proba(test)), proba, atol=1e-5)


def test_nothing_global_is_touched(estimator):
    def state():
        legacy = np.random.get_state()  # noqa: NPY002
        seeds = legacy[1].tobytes(), legacy[2], random.getstate(), torch.get_rng_state().numpy().tobytes()
        return seeds, torch.get_num_threads(), list(warnings.filters)

    clone(estimator).fit(X, Y)  # a library's first import may add filters of its own
    unseeded = {name: None for name in estimator.get_params() if name.endswith("random_state")}
    before = state()
    estimator.set_params(**unseeded).fit(X, Y)
    assert state() == before


def test_a_transformer_takes_a_messy_table(transformer):
    features, labels = messy_table()
    result = transformer.fit(features, labels).transform(features)
    assert result.shape == (len(features), len(transformer.get_feature_names_out()))
    assert pd.DataFrame(transformer.transform(features.iloc[:, ::-1].assign(extra=1))).equals(
        pd.DataFrame(result)
    )
