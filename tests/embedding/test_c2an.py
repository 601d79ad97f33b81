"""C2AN and its losses, against the paper's equations written as loops."""

from itertools import permutations, product

import numpy as np
import pytest
import torch
from scipy.special import logsumexp

from lefa import C2AN
from lefa.embedding.contrast import contrastive_loss
from lefa.embedding.optimizers import Adam
from lefa.embedding.pooling import fast_pool
from lefa.embedding.training import distance_loss, length_penalty

SIZES = [3, 2, 4]
CLASSES = [range(3), range(3, 5), range(5, 9)]


def network(**options):
    sizes = {"embedding_dim": 6, "attention_dim": 5, "label_hidden": 7, "latent_dim": 3}
    net = C2AN(4, SIZES, rescale=False, random_state=0, **sizes, **options).double()
    net.label_encoder.pool.hidden.bias.data += 0.3  # so that idle pairs have a score of their own
    return net.requires_grad_(False)


def labels(kind):
    rng = np.random.default_rng(0)
    if kind == "soft":
        return np.hstack([rng.dirichlet(np.ones(k), 7) for k in SIZES])
    Z = np.hstack([np.eye(k)[rng.integers(k, size=7)] for k in SIZES])
    if kind == "gaps":
        Z[:3, :3] = Z[:, 5:] = 0
    return Z


def by_loops(net, z, attention):
    """Eqs. 1 to 6, with each pair in both orders."""
    w = {name.removeprefix("label_encoder."): value.numpy() for name, value in net.state_dict().items()}
    V, pairs, scores = w["pairs.V"], [], []
    for first, second in permutations(CLASSES, 2):
        for p, q in product(first, second):
            pairs.append(V[p] * z[p] * V[q] * z[q])
            hidden = np.maximum(w["pool.hidden.weight"] @ pairs[-1] + w["pool.hidden.bias"], 0)
            scores.append(w["pool.h"] @ hidden)
    masses = np.exp(scores) if attention == "softmax" else np.array(scores)
    e = sum(mass / masses.sum() * pair for mass, pair in zip(masses, pairs, strict=True))
    return w["top.2.weight"] @ np.maximum(w["top.0.weight"] @ e + w["top.0.bias"], 0) + w["top.2.bias"]


@pytest.mark.parametrize("attention", ["softmax", "ratio"])
@pytest.mark.parametrize("kind", ["one-hot", "soft", "gaps"])
def test_the_fast_pass_equals_the_equations(attention, kind):
    net, Z = network(attention=attention), labels(kind)
    np.testing.assert_allclose(net.encode_labels(torch.tensor(Z)), [by_loops(net, z, attention) for z in Z])


def test_no_pair_within_one_target_contributes():
    net, Z = network(), torch.tensor(labels("soft"))
    attention, nothing = net.attention_weights(Z), net.encode_labels(torch.zeros_like(Z))
    np.testing.assert_allclose(attention.sum(dim=(1, 2)), 1)
    for classes in map(list, CLASSES):
        assert not attention[:, classes][:, :, classes].any()
        alone = torch.zeros_like(Z)
        alone[:, classes] = Z[:, classes]
        assert torch.equal(net.encode_labels(alone), nothing)
        # A pair within the target would make the pooled vector quadratic in its labels.
        net.label_encoder.pool.h.zero_()
        ends = [Z.clone() for _ in range(3)]
        for end, share in zip(ends, (0, 1, 2), strict=True):
            end[:, classes] *= share
        none, once, twice = (fast_pool(net.label_encoder.pair_weights(), end) for end in ends)
        np.testing.assert_allclose(twice - once, once - none, atol=1e-12)


def test_a_lone_target_still_gets_a_codeword_for_each_class():
    codewords = C2AN(1, [4], random_state=0).encode_labels(torch.eye(4)).detach()
    assert torch.pdist(codewords).min() > 0.01


def test_the_feature_encoder_is_a_perceptron():
    net, x = network(feature_hidden=(5,)), np.arange(8.0).reshape(2, 4)
    W1, b1, W2, b2 = (parameter.numpy() for parameter in net.feature_encoder.parameters())
    np.testing.assert_allclose(net.encode_features(torch.tensor(x)), np.maximum(x @ W1.T + b1, 0) @ W2.T + b2)


def test_the_losses_by_hand():
    cx, cy = torch.tensor([[3.0, 4], [0, 1]]), torch.tensor([[1.0, 0], [0, 1]])
    assert distance_loss(cx, cy) == (4 + 16) / 2 / 2
    assert length_penalty(cx, cy) == 16 / 2
    cosines = np.array([[0.6, 0.8], [0, 1]])
    picks = [np.mean(logsumexp(c / 0.2, axis=1) - np.diag(c) / 0.2) for c in (cosines, cosines.T, np.eye(2))]
    assert contrastive_loss(cx, cy) == pytest.approx((picks[0] + picks[1]) / 2 + picks[2], rel=1e-5)


def test_our_adam_is_torchs():
    ours, theirs = network().requires_grad_(), network().requires_grad_()
    X, Z = torch.arange(28.0).reshape(7, 4) / 28, torch.tensor(labels("soft"))
    optimizer = Adam(ours, learning_rate=0.01, n_steps=100)
    reference = torch.optim.Adam(theirs.parameters(), 0.01, betas=(0.9, 0.99))
    for _ in range(5):
        optimizer.step(distance_loss(*ours(X, Z)))
        reference.zero_grad()
        distance_loss(*theirs(X, Z)).backward()
        reference.step()
    for found, expected in zip(ours.parameters(), theirs.parameters(), strict=True):
        torch.testing.assert_close(found, expected)


def test_bad_sizes_are_refused():
    with pytest.raises(ValueError, match="latent_dim must be a whole number"):
        C2AN(4, SIZES, latent_dim=0)
    with pytest.raises(ValueError, match=r"one column per class, shape \(n_rows, 9\)"):
        network().encode_labels(torch.ones(2, 8))
