import numpy as np
import pytest
import torch
from scipy import sparse

from lefa import C2AEClassifier
from lefa.classic.c2ae import forward, latent_loss, new_network, output_loss

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(2, 128, 3))
QUICK = {"hidden_dim": 32, "learning_rate": 0.01, "random_state": 0, "preprocess": None}


def labels(rows):
    return np.column_stack([rows[:, 0] * rows[:, 1] > 0, np.digitize(rows[:, 2], [-0.5, 0.5])])


def looped_latent_loss(Cx, Cy):
    loss = np.mean([((x - y) ** 2).sum() for x, y in zip(Cx, Cy, strict=True)])
    for C in (Cx, Cy):
        for a, b in np.ndindex(C.shape[1], C.shape[1]):
            loss += 0.5 * ((C[:, a] * C[:, b]).mean() - (a == b)) ** 2
    return loss


def looped_output_loss(scores, true, false):
    total = 0
    for s, P, N in zip(scores, true, false, strict=True):
        pairs = [np.exp(-(s[p] - s[q])) for p in np.flatnonzero(P) for q in np.flatnonzero(N)]
        total += np.mean(pairs) if pairs else 0
    return total / len(scores)


def test_the_losses_equal_their_equations_as_loops():
    rng = np.random.default_rng(1)
    Cx, Cy, scores = rng.normal(size=(3, 20, 4))
    kind = rng.integers(0, 3, size=(20, 4))  # true, false or unknown
    true, false = (kind == 0) * 1.0, (kind == 1) * 1.0
    assert latent_loss(*map(torch.tensor, (Cx, Cy))).item() == pytest.approx(looped_latent_loss(Cx, Cy))
    found = output_loss(*map(torch.tensor, (scores, true, false))).item()
    assert found == pytest.approx(looped_output_loss(scores, true, false))


def test_a_network_is_torchs_own_layers_in_training_and_in_prediction():
    network = new_network([3, 5, 2], np.random.default_rng(0), "cpu")
    network = [(weight.detach(), torch.linspace(-1, 1, len(bias))) for weight, bias in network]
    (w1, b1), (w2, b2), x, F = *network, torch.tensor(X, dtype=torch.float32), torch.nn.functional
    expected = F.linear(F.leaky_relu(F.linear(x, w1.T, b1), 0.1), w2.T, b2)
    np.testing.assert_allclose(forward(network, x), expected, atol=1e-5)
    np.testing.assert_allclose(forward([(w.numpy(), b.numpy()) for w, b in network], X), expected, atol=1e-5)


def test_training_sees_the_stated_losses_and_leaves_missing_labels_out():
    Y = labels(X).astype(float)
    Y[::3, 1] = np.nan
    model = C2AEClassifier(epochs=1, **QUICK | {"learning_rate": 1e-12}).fit(X, Y)
    true = np.hstack([Y[:, :1] == [0, 1], Y[:, 1:] == [0, 1, 2]])
    false = ~true & np.repeat(~np.isnan(Y), [2, 3], axis=1)
    Cx, Cy = forward(model.feature_encoder_, X), forward(model.label_encoder_, true * 1.0)
    expected = looped_latent_loss(Cx, Cy), looped_output_loss(forward(model.decoder_, Cy), true, false)
    np.testing.assert_allclose(model.loss_curve_, [expected], rtol=1e-4)


def test_it_learns_what_no_straight_line_can_from_dense_or_sparse_rows():
    dense, thin = (C2AEClassifier(**QUICK).fit(rows, labels(X)) for rows in (X, sparse.csr_matrix(X)))
    assert (dense.predict(NEW) == labels(NEW)).mean(axis=0).min() > 0.8
    assert (thin.predict(sparse.csr_matrix(NEW)) == dense.predict(NEW)).mean() > 0.97


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_model_trained_on_a_gpu_holds_only_arrays():
    model = C2AEClassifier(device="cuda", **QUICK).fit(X, labels(X))
    assert all(isinstance(array, np.ndarray) for layer in model.decoder_ for array in layer)
    assert model.score(NEW, labels(NEW)) > 0.8


@pytest.mark.parametrize("bad", [{"latent_dim": 0}, {"epochs": 0}, {"alpha": -1}, {"device": "tpu"}])
def test_bad_settings_are_refused_by_name(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        C2AEClassifier(**bad).fit(X, labels(X))


def test_an_overflow_names_its_cure():
    with pytest.raises(ValueError, match="preprocess"):
        C2AEClassifier(**QUICK).fit(X * 1e30, labels(X))
