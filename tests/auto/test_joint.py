"""The joint model: its search against loops, its probabilities against each other, and what it learns."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from lefa import AutoMDCClassifier, hamming_accuracy
from lefa.auto import search
from lefa.auto.allowed import Allowed
from lefa.auto.chain import Chain, Link, Scores
from lefa.auto.search import Distribution, Guide

pytestmark = pytest.mark.filterwarnings("ignore:These targets are nested")


def random_chain(sizes, n_rows):
    """A chain in which each target reads all the earlier ones, and its whole table, by loops."""
    rng, d = np.random.default_rng(0), len(sizes)
    q = [rng.dirichlet(np.full(k, 3), n_rows) for k in sizes]
    W = {(i, j): 0.7 * rng.normal(size=(sizes[i], sizes[j])) for j in range(d) for i in range(j)}
    links = {
        j: Link(list(range(j)), [W[i, j] for i in range(j)], np.zeros((sizes[j],) * 2), np.zeros(sizes[j]))
        for j in range(1, d)
    }
    every = np.array(list(product(*map(range, sizes))))
    table = np.ones((n_rows, len(every)))
    for (at, y), j in product(enumerate(every), range(d)):
        odds = q[j] * np.exp(sum(W[i, j][y[i]] - q[i] @ W[i, j] for i in range(j)))
        table[:, at] *= odds[:, y[j]] / odds.sum(axis=1)
    return Chain(sizes, list(range(d)), links), Scores(np.hstack(q)), every, table


def given(table, every, known):
    table = table * ((known[:, None] < 0) | (known[:, None] == every)).all(axis=2)
    table /= table.sum(axis=1, keepdims=True)
    return table, table @ np.hstack([np.eye(column.max() + 1)[column] for column in every.T])


def test_the_walk_agrees_with_the_chain_rule_as_loops():
    chain, scores, every, table = random_chain([2, 3, 2, 3], n_rows=4)
    rules = [
        Allowed([2, 0], np.array([[0, 0], [1, 0], [1, 1]])),
        Allowed([0, 3], np.array([[0, 0], [0, 2], [1, 1]])),
    ]
    for rule in rules:
        table *= (every[:, None, rule.targets] == rule.options).all(axis=2).any(axis=1)
    known = np.array([[-1, -1, -1, -1], [-1, -1, -1, 2], [-1, 1, 1, -1], [0, -1, -1, -1]])
    table, marginals = given(table, every, known)
    guides = [Guide(rule, chain.order, chain.n_classes) for rule in rules]
    found = Distribution(chain, scores, known, [chain.order], guides)
    np.testing.assert_allclose(found.marginals(), marginals, atol=1e-12)
    codes, logs = found.top_k(5)
    np.testing.assert_allclose(np.exp(logs), -np.sort(-table)[:, :5], atol=1e-12)
    np.testing.assert_array_equal(codes[:, 0], every[table.argmax(axis=1)])
    np.testing.assert_allclose(found.probability(codes[:, 0]), table.max(axis=1))


def test_a_thinned_walk_is_close_and_the_same_for_a_row_alone(monkeypatch):
    monkeypatch.setattr(search, "search_width", lambda _: 64)
    chain, scores, every, table = random_chain([3] * 7, n_rows=30)
    known = np.full((30, 7), -1)
    known[15:, -1] = 0
    found = Distribution(chain, scores, known, [chain.order]).marginals()
    gaps = abs(found - given(table, every, known)[1])
    assert 1e-6 < gaps[:15].mean() < 0.015 and gaps[15:].mean() < 0.04
    for row in ([3], [20]):
        np.testing.assert_allclose(
            Distribution(chain, scores[row], known[row], [chain.order]).marginals(), found[row]
        )


def made_up(kind, n=700):
    rng = np.random.default_rng(0)
    X, (a, b, c) = rng.normal(size=(n, 3)), rng.normal(size=(3, n))
    first = np.digitize(X[:, 0] + a, [-1, 0, 1])
    second = {
        "nested": first // 2,
        "dependent": a * np.sign(X[:, 1]) + b / 2 > 0,
        "independent": X[:, 1] + b > 0,
    }
    return X, pd.DataFrame(
        {"a": first, "b": second[kind].astype(int), "c": np.digitize(X[:, 2] + c, [-0.5, 0.5])}
    )


@pytest.mark.parametrize("kind", ["nested", "dependent", "independent"])
def test_every_answer_comes_from_one_set_of_probabilities(kind):
    X, Y = made_up(kind)
    model, new = AutoMDCClassifier("example", random_state=0).fit(X[6:], Y[6:]), X[:6]
    assert len(model.nested_) == (kind == "nested")
    every = model.predict_top_k(new, 99).reset_index()
    np.testing.assert_allclose(every.groupby("row")["probability"].sum(), 1)
    for arguments, fits in [
        ({}, every["a"] >= 0),
        ({"known": {"a": [2] * 6}}, every["a"] == 2),
        ({"known": {"b": [0] * 6}, "allowed": {"c": [0, 2]}}, (every["b"] == 0) & (every["c"] != 1)),
    ]:
        left = every[fits].assign(
            p=lambda t: t["probability"] / t.groupby("row")["probability"].transform("sum")
        )
        np.testing.assert_allclose(model.predict_top_k(new, 99, **arguments)["probability"], left["p"])
        np.testing.assert_array_equal(model.predict(new, **arguments), left.groupby("row").head(1)[list(Y)])
        for name, classes, proba in zip(
            Y, model.classes_, model.predict_proba(new, **arguments), strict=True
        ):
            summed = left.pivot_table("p", "row", name, aggfunc="sum").reindex(columns=classes).fillna(0)
            np.testing.assert_allclose(proba, summed, atol=1e-9)
    draws = pd.concat(model.sample(new[:1], 1500, known={"a": [2]}, random_state=0))
    expected = model.predict_top_k(new[:1], 99, known={"a": [2]}).set_index(list(Y))["probability"]
    assert draws.value_counts(normalize=True).sub(expected, fill_value=0).abs().max() < 0.04
    assert model.sample(new, 2, random_state=1)[1].equals(model.sample(new, 2, random_state=1)[1])
    if kind == "independent":
        assert not any(link.parents for link in model.joint_.chain.links.values())


@pytest.mark.parametrize("rule", ["modulo", "opposite halves", "parity of labels"])
def test_a_known_label_is_used_however_it_meets_the_features(rule):
    rng = np.random.default_rng(0)
    X, p, r = rng.normal(size=(2500, 5)), rng.integers(3, size=2500), rng.integers(2, size=2500)
    q = {
        "modulo": (p + (X[:, 0] > 0) + (X[:, 1] > 0.5)) % 3,
        "opposite halves": r ^ (X[:, 3] > 0),
        "parity of labels": r ^ (p == 0),
    }[rule]
    Y = pd.DataFrame({"q": q, "p": p, "r": r}).astype(str)
    model = AutoMDCClassifier(random_state=0).fit(X[:2000], Y[:2000])
    assert hamming_accuracy(Y[["q"]][2000:], model.predict(X[2000:], known=Y[["p", "r"]][2000:])) > 0.95


def test_an_order_among_classes_helps_the_learning():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1300, 4))
    scale = np.digitize(
        X[:, :1] + rng.normal(size=(1300, 1)) + rng.normal(0, 0.5, (1300, 2)), np.linspace(-2, 2, 8)
    )
    Y, order = pd.DataFrame(scale, columns=["a", "b"]).astype(str), list(map(str, range(9)))
    losses = []
    for ordered in (None, {"a": order, "b": order}):
        model = AutoMDCClassifier(members=["logistic"], ordered=ordered, random_state=0).fit(X[:300], Y[:300])
        told = model.predict_proba(X[300:], known=Y[["a"]][300:])[1]
        losses.append([log_loss(Y["b"][300:], told), log_loss(Y["a"][300:], model.predict_proba(X[300:])[0])])
    assert losses[1][0] < losses[0][0] - 0.02 and losses[1][1] <= losses[0][1] + 0.005


def test_a_nesting_is_dropped_where_a_feature_marks_its_exceptions():
    rng = np.random.default_rng(0)
    child, is_marked = rng.integers(6, size=2000), rng.random(2000) < 0.03
    X = np.column_stack([np.eye(6)[child] + rng.normal(0, 0.3, (2000, 6)), is_marked])
    Y = pd.DataFrame({"parent": np.where(is_marked, child // 2 + 1, child // 2) % 3, "child": child})
    model = AutoMDCClassifier(random_state=0).fit(X[:1400], Y[:1400])
    right = (model.predict(X[1400:]).to_numpy() == Y[1400:].to_numpy()).all(axis=1)
    assert model.nested_.empty and right[is_marked[1400:]].mean() > 0.4  # the nesting would leave none right


def test_a_precision_holds_for_a_row_whatever_its_batch_knows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 2))
    a = (X[:, 0] + 0.8 * rng.normal(size=3000) > 0).astype(int)
    Y = pd.DataFrame({"a": a, "b": a ^ (rng.random(3000) < 0.02)})
    model = AutoMDCClassifier(random_state=0).fit(X[:1000], Y[:1000])
    known = Y[["b"]][1000:].mask(np.arange(2000)[:, None] < 400)
    together = model.predict(X[1000:], known=known, precision=0.9)["a"]
    assert together[:400].equals(model.predict(X[1000:1400], precision=0.9)["a"])
    right = together == a[1000:]
    assert right[:400].mean() > 0.87 and right[400:].mean() > 0.9 and together[400:].notna().mean() > 0.7


def test_a_hierarchy_is_as_accurate_as_its_finest_level_makes_it():
    rng = np.random.default_rng(0)
    centres, species = rng.normal(size=(12, 8)), rng.integers(12, size=3000)
    X, Y = centres[species] + rng.normal(size=(3000, 8)), np.column_stack([species % 2, species % 6, species])
    model = AutoMDCClassifier(random_state=0).fit(X[:500], Y[:500])
    finest = AutoMDCClassifier(random_state=0).fit(X[:500], species[:500]).predict(X[500:])
    derived = np.column_stack([finest % 2, finest % 6, finest])
    assert model.joint_.chain.order == [2, 1, 0]
    assert model.score(X[500:], Y[500:]) > hamming_accuracy(Y[500:], derived) - 0.01
