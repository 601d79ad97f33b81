"""DCOM, against its equations written as loops over plain arrays."""

import math

import numpy as np
import pytest
import torch
from scipy.special import softmax

from lefa import DCOMClassifier
from lefa.classic.dcom import Outputs, dcom_losses, frequent_combinations, run_mlp
from lefa.core.targets import one_hot

SMALL = {"latent_dim": 4, "hidden_dim": 16, "epochs": 30, "learning_rate": 0.1, "random_state": 0}
rng = np.random.default_rng(0)
X = rng.normal(size=(60, 2))
Y = np.column_stack([X[:, 0] > 0, np.digitize(X.sum(axis=1), [-1, 1])])


def test_the_losses_are_the_equations():
    codes = np.array([[0, 1], [0, 1], [1, 2], [1, 2], [1, 0], [-1, 2], [-1, 2]])
    frequent = frequent_combinations(codes, 0.2)
    assert frequent.tolist() == [[0, 1], [1, 2]]
    x, rebuilt, v = np.random.default_rng(1).normal(size=(3, 7, 4)) / 2
    joint, *heads = (np.random.default_rng(k).dirichlet(np.ones(max(k, 2)), 7) for k in (1, 2, 3))
    expected = np.zeros(3)
    for i, y in enumerate(codes.tolist()):
        distance = sum((x[i] - rebuilt[i]) ** 2)
        expected[0] -= sum(math.log(heads[j][i, c]) for j, c in enumerate(y) if c >= 0) / 2
        expected[1] += distance / 4
        for s, (a, b) in enumerate(frequent):
            if y == [a, b]:
                expected[0] -= math.log(joint[i, s])
            weight = math.exp(-(distance + sum(v[i] ** 2)) / 2)
            expected[2] += weight * joint[i, s] * math.log(joint[i, s] / (heads[0][i, a] * heads[1][i, b]))
    out = Outputs(*map(torch.tensor, [v, rebuilt, np.log(joint), np.log(np.hstack(heads))]))
    found = dcom_losses(out, *map(torch.tensor, [x, one_hot(codes, [2, 3]), one_hot(frequent, [2, 3])]), 2)
    np.testing.assert_allclose(found, expected / 7)


def test_prediction_is_the_encoder_and_then_each_head():
    def mlp(arrays, h):
        return np.maximum(h @ arrays[0] + arrays[1], 0) @ arrays[2] + arrays[3]

    model = DCOMClassifier(**SMALL, batch_size=25, preprocess=None).fit(X, Y)
    both = np.hstack([X, np.maximum(mlp(model.encoder_, X), 0)])
    for head, proba in zip(model.heads_, model.predict_proba(X), strict=True):
        np.testing.assert_allclose(proba, softmax(mlp(head, both), axis=1))
    assert model.score(X, Y) > 0.85


def test_dropout_silences_half_and_doubles_the_rest():
    identity = [torch.ones(1, 1), torch.zeros(1)] * 2
    found = run_mlp(identity, torch.ones(2000, 1), np.random.default_rng(0))
    assert found.unique().tolist() == [0, 2] and found.mean().item() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(("name", "column"), [("alpha", 1), ("beta", 2)])
def test_each_weight_lowers_its_own_loss(name, column):
    off, on = (
        DCOMClassifier(**SMALL, **{name: w}).fit(X, Y).loss_curve_[-10:, column].mean() for w in (0, 3)
    )
    assert on < off


def test_no_combination_need_be_frequent():
    model = DCOMClassifier(**SMALL, min_share=0.9).fit(X, Y)
    assert not len(model.combinations_) and not model.loss_curve_[:, 2].any() and model.score(X, Y) > 0.7


def test_an_overflow_is_refused():
    with pytest.raises(ValueError, match="overflowed"):
        DCOMClassifier(**SMALL, preprocess=None).fit(X * 1e12, Y)
