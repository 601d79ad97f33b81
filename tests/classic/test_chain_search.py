"""The single chain, against plain scikit-learn links, enumeration and scipy's spanning tree."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score
from sklearn.svm import SVC

from lefa import ClassifierChain

SIZES = [3, 2, 4, 3]
rng = np.random.default_rng(0)
X = rng.normal(size=(200, 3))
hidden = X @ rng.normal(size=(3, 4)) / 3 + rng.normal(size=(200, 1)) + rng.normal(size=(200, 4)) / 2
Y = np.column_stack([pd.qcut(column, k, labels=False) for column, k in zip(hidden.T, SIZES, strict=True)])
NEW = rng.normal(size=(60, 3))


def widened(features, labels, parents):
    return np.hstack([features, *(np.eye(SIZES[i])[labels[:, i]] for i in sorted(parents))])


def plain_links(base, model):
    return [clone(base).fit(widened(X, Y, parents), Y[:, j]) for j, parents in enumerate(model.parents_)]


@pytest.mark.parametrize("order", [[2, 0, 3, 1], "tree"])
def test_a_wide_beam_finds_the_best_of_all_combinations(order):
    base = LogisticRegression()
    model = ClassifierChain(base, order, beam_width=10**9, preprocess=None, random_state=0).fit(X, Y)
    every = np.array(list(product(*map(range, SIZES))))
    rows, labels = np.repeat(NEW, len(every), axis=0), np.tile(every, (len(NEW), 1))
    joint = np.ones(len(rows))
    for j, link in enumerate(plain_links(base, model)):
        joint *= link.predict_proba(widened(rows, labels, model.parents_[j]))[range(len(rows)), labels[:, j]]
    best = every[joint.reshape(len(NEW), -1).argmax(axis=1)]
    np.testing.assert_array_equal(model.predict(NEW), best)
    np.testing.assert_array_equal(np.transpose([p.argmax(axis=1) for p in model.predict_proba(NEW)]), best)
    assert (model.set_params(beam_width=1).predict(NEW) != best).any()


def test_a_width_of_one_is_the_greedy_chain():
    model = ClassifierChain(order=[3, 1, 0, 2], preprocess=None).fit(X, Y)
    assert model.parents_ == [[3, 1], [3], [3, 1, 0], []]
    links, greedy = plain_links(SVC(), model), np.zeros((len(NEW), 4), dtype=int)
    for j in model.order_:
        greedy[:, j] = links[j].predict(widened(NEW, greedy, model.parents_[j]))
    np.testing.assert_array_equal(model.predict(NEW), greedy)


@pytest.mark.parametrize("seed", range(3))
def test_the_tree_is_the_maximum_spanning_tree(seed):
    model = ClassifierChain(order="tree", preprocess=None, random_state=seed).fit(X, Y)
    information = np.array([[mutual_info_score(a, b) for a in Y.T] for b in Y.T])
    expected = {
        frozenset(edge)
        for edge in zip(*minimum_spanning_tree(-np.triu(information, 1)).nonzero(), strict=True)
    }
    assert {frozenset([j, *parents]) for j, parents in enumerate(model.parents_) if parents} == expected
    order = model.order_.tolist()
    assert all(order.index(i) < order.index(j) for j in order for i in model.parents_[j])


def test_targets_named_by_numbers_are_matched_by_name():
    labels = pd.DataFrame(Y[:, :2], columns=[1, 0])
    assert ClassifierChain(order=[0, 1]).fit(X, labels).order_.tolist() == [1, 0]


def test_class_weights_may_name_the_classes_of_one_target():
    labels = pd.DataFrame({"a": np.array(["no", "yes"])[Y[:, 1]], "b": Y[:, 0]})
    model = ClassifierChain(LogisticRegression(class_weight={"yes": 1e3}), ["a", "b"]).fit(X, labels)
    assert set(model.predict(X)["a"]) == {"yes"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"order": "trees"}, "'random' or 'tree'"),
        ({"order": 3}, "must be a list"),
        ({"order": ["a", "b"]}, r"lacks \['c', 'd'\]"),
        ({"order": ["a", 0, "c", "d"]}, "twice"),
        ({"order": ["a", "b", "c", "e"]}, "'e', which is not a target"),
        ({"beam_width": 0}, "beam_width"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        ClassifierChain(**arguments).fit(X, pd.DataFrame(Y, columns=list("abcd")))
