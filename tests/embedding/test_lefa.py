"""The augmenter and the LEFA classifier: no leak, the paper's algorithm, and the gain over its base."""

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold, cross_val_score
from sklearn.svm import SVC

from lefa import BinaryRelevance, KNNLabelEstimator, LEFAAugmenter, LEFAClassifier, compare, load_dataset
from lefa.embedding import augment, encoders


@pytest.fixture(scope="module")
def penguins():
    data = load_dataset("penguins")
    whole = data.X.notna().all(axis=1) & data.Y.notna().all(axis=1)
    X = data.X[whole].to_numpy(dtype=float)
    return (X - X.mean(axis=0)) / X.std(axis=0), data.Y[whole]


def features(kind):
    rng = np.random.default_rng(0)
    if kind == "flare2":  # real rows, most of which have many duplicates
        return pd.get_dummies(load_dataset("flare2").X).to_numpy(dtype=float)[:600]
    X = rng.normal(size=(600, 5))
    noise = {"duplicates": 0, "near duplicates": 1e-3}
    return X if kind == "distinct" else np.repeat(X[:30], 20, axis=0) + noise[kind] * X


def read_back(columns, y):
    forest = RandomForestClassifier(20, random_state=0)
    return cross_val_score(forest, columns, y, cv=KFold(3, shuffle=True, random_state=0)).mean()


@pytest.mark.parametrize("kind", ["distinct", "duplicates", "near duplicates", "flare2"])
def test_shuffled_labels_cannot_be_read_back(kind):
    rng = np.random.default_rng(1)
    X, Y = features(kind), np.column_stack([rng.permutation(600) % 2 for _ in range(2)])
    augmented = LEFAAugmenter(random_state=0).fit_transform(X, Y)
    for y in Y.T:
        assert read_back(augmented, y) < 0.56  # three standard errors above a coin


def test_that_check_catches_a_leak():
    Y = np.random.default_rng(1).integers(2, size=(600, 2))
    leaky = LEFAAugmenter(cross_fit=False, random_state=0).fit_transform(features("duplicates"), Y)
    assert read_back(leaky, Y[:, 0]) > 0.95


def test_noise_in_a_learnable_label_cannot_be_read_back_either():
    rng = np.random.default_rng(0)
    X = features("duplicates")
    flipped = rng.random((600, 2)) < 0.25
    Y = (X[:, :2] > 0) ^ flipped
    augmenter = LEFAAugmenter(random_state=0)
    augmented = augmenter.fit_transform(X, Y)
    assert augmenter.informative_.all()
    assert read_back(augmented, Y[:, 0]) < 1 - flipped[:, 0].mean() + 0.02


def test_as_published_is_algorithm_1(penguins):
    X, Y = penguins
    model = LEFAClassifier.as_published(BinaryRelevance(), preprocess=None, random_state=0).fit(
        X[::2], Y[::2]
    )
    encode = model.augmenter_.get_network().double().encode_labels
    true = encode(torch.tensor(pd.get_dummies(Y[::2]).to_numpy(dtype=float)))
    guessed = encode(
        torch.tensor(KNNLabelEstimator(10, preprocess=None).fit(X[::2], Y[::2]).estimate(X[1::2]))
    )
    assert true.shape[1] == 10
    np.testing.assert_allclose(model.augmenter_.transform(X[1::2]), np.hstack([X[1::2], guessed]), atol=1e-9)
    for name, y in Y.items():
        svm = SVC().fit(np.hstack([X[::2], true]), y[::2])
        assert model.predict(X[1::2])[name].tolist() == svm.predict(np.hstack([X[1::2], guessed])).tolist()


@pytest.mark.parametrize(
    ("objective", "collapses"), [("paper", True), ("contrastive", False), ("denoising", False)]
)
def test_only_the_papers_objective_collapses(penguins, objective, collapses):
    augmenter = LEFAAugmenter(objective=objective, codeword_weight=None, random_state=0)
    spread = np.sqrt(augmenter.fit_transform(*penguins)[:, 4:].var(axis=0).sum())
    assert spread < 0.1 if collapses else spread > 0.5


def test_the_codeword_is_scaled_against_the_features(penguins):
    augmented = LEFAAugmenter(codeword_weight=0.5, random_state=0).fit_transform(*penguins)
    assert augmented[:, 4:].var(axis=0).sum() == pytest.approx(0.5**2 * 4)


def test_without_c2an_the_estimate_is_appended(penguins):
    augmenter = LEFAAugmenter(embed=False, codeword_weight=None, random_state=0)
    estimates = augmenter.fit_transform(*penguins)[:, 4:]
    np.testing.assert_allclose(np.add.reduceat(estimates, [0, 3, 6], axis=1), 1)
    with pytest.raises(ValueError, match="embed=False"):
        augmenter.get_network()


def test_a_row_with_no_label_is_transformed_like_a_new_one(penguins):
    X, Y = penguins
    augmenter = LEFAAugmenter(random_state=0)
    augmented = augmenter.fit_transform(X, Y.mask(np.outer(np.arange(len(Y)) < 5, [True] * 3)))
    np.testing.assert_allclose(augmented[:5], augmenter.transform(X[:5]))


def test_the_large_data_path_learns_and_ignores_n_jobs(monkeypatch):
    monkeypatch.setattr(augment, "MIN_ENCODER_ROWS", 100)
    monkeypatch.setattr(encoders, "count_steps", lambda n_rows, n_features: 300)
    X = np.random.default_rng(0).normal(size=(1200, 12))
    Y = X[:, :2] * X[:, 1:3] > 0
    one, two = (
        LEFAClassifier(max_exact_rows=300, n_jobs=n, random_state=0).fit(X[:900], Y[:900]) for n in (1, 2)
    )
    assert one.augmenter_.approximate_ and one.augmenter_.encoder_share_ > 0
    assert one.score(X[900:], Y[900:]) > BinaryRelevance().fit(X[:900], Y[:900]).score(X[900:], Y[900:])
    np.testing.assert_array_equal(one.predict(X[900:]), two.predict(X[900:]))


@pytest.mark.parametrize(
    "bad",
    [
        {"latent_dim": 0},
        {"n_neighbors": 2.5},
        {"objective": "cosine"},
        {"space": "tree"},
        {"vote_share": 2},
        {"codeword_weight": -1},
        {"c2an_params": {"steps": 3}},
        {"device": "tpu"},
    ],
    ids=str,
)
def test_a_bad_argument_is_named(penguins, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        LEFAClassifier(**bad).fit(*penguins)


def test_the_default_beats_its_base_on_benchmark_sets(benchmark_files):
    results = compare("BR,LEFA", "edm,jura,enb", max_folds=4, n_jobs=1, cache=None, verbose=False)
    means = results.groupby(["method", "dataset"])["example"].mean()
    assert (means["LEFA"] > means["BR"]).all()


def test_as_published_standardises_and_leaves_outliers_alone():
    X = np.random.default_rng(0).normal(size=(40, 2))
    X[0, 0] = 1000
    model = LEFAClassifier.as_published(c2an_params={"max_steps": 1}, random_state=0).fit(X, X > 0)
    np.testing.assert_allclose(model.preparer_.transform(X), (X - X.mean(axis=0)) / X.std(axis=0))
