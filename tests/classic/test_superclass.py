"""Super-classes, against plain scikit-learn powersets, scipy's test and planted groups."""

import numpy as np
import pytest
from scipy import stats
from sklearn.svm import SVC

from lefa import SuperClassClassifier
from lefa.classic.superclass import error_evidence, merge_groups

rng = np.random.default_rng(0)
X = rng.normal(size=(400, 5))
noise = rng.normal(size=(400, 3))[:, [0, 1, 0, 2, 1]]  # shared by targets 0 and 2, and by 1 and 4
Y = (X[:, [0, 1, 0, 2, 1]] + noise + 0.3 * rng.normal(size=(400, 5)) > 0).astype(int)
NEW = rng.normal(size=(50, 5))


def powerset(group):
    seen, which = np.unique(Y[:, group], axis=0, return_inverse=True)
    return seen[SVC().fit(X, which.ravel()).predict(NEW)]


def test_each_given_group_is_a_powerset():
    model = SuperClassClassifier(partition=[[4, 1], [0, 2]], preprocess=None).fit(X, Y)
    assert model.groups_ == [[4, 1], [0, 2], [3]]
    for group in model.groups_:
        np.testing.assert_array_equal(model.predict(NEW)[:, group], powerset(group))


def test_planted_groups_are_found_through_missing_labels():
    gapped = np.where(np.random.default_rng(1).random(Y.shape) < 0.1, np.nan, Y)
    assert SuperClassClassifier(random_state=0).fit(X, gapped).groups_ == [[0, 2], [1, 4], [3]]


def test_dependence_that_the_features_explain_makes_no_group():
    side = np.arange(400) % 2
    labels = side[:, None] ^ (np.random.default_rng(1).random((400, 2)) < 0.1)
    assert np.corrcoef(labels.T)[0, 1] > 0.5
    assert SuperClassClassifier(random_state=0).fit(side[:, None], labels).groups_ == [[0], [1]]


def test_the_evidence_is_the_likelihood_ratio_test():
    errors = np.column_stack([Y[:, 0] + Y[:, 1], Y[:, 2] + Y[:, 3]])
    test = stats.chi2_contingency(stats.contingency.crosstab(*errors.T).count, lambda_="log-likelihood")
    expected = test.statistic - stats.chi2.ppf(0.99, test.dof)
    assert error_evidence(np.vstack([errors, [-1, 0]]))[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize(("link", "groups"), [(5, [[0, 1], [2]]), (7, [[0, 1, 2]])])
def test_a_newcomer_pays_for_every_pair(link, groups):
    assert merge_groups(np.array([[0, 50, link], [50, 0, -6], [link, -6, 0]])) == groups


def test_random_groups_vote():
    model = SuperClassClassifier(partition="random", preprocess=None, random_state=0).fit(X, Y)
    assert len({tuple(group) for group in model.groups_}) == 10 and set(map(len, model.groups_)) == {3}
    lead = np.zeros((len(NEW), 5))
    for group in model.groups_:
        lead[:, group] += 2 * powerset(group) - 1
    np.testing.assert_array_equal(model.predict(NEW)[lead != 0], (lead > 0)[lead != 0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"partition": "tree"}, "'dependence' or 'random'"),
        ({"partition": [0, 1]}, "Each group of partition must be a list"),
        ({"partition": [[0, 7]]}, "7, which is not a target"),
        ({"group_size": 0}, "group_size"),
        ({"n_groups": 1.5}, "n_groups"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        SuperClassClassifier(**arguments).fit(X, Y)
