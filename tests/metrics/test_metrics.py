from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context, metrics
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lefa import (
    MajorityClassifier,
    example_accuracy,
    hamming_accuracy,
    make_mdc_scorer,
    mean_absolute_error,
    mean_macro_f1,
    quadratic_kappa,
    sub_example_accuracy,
    target_report,
)

ACCURACIES = (hamming_accuracy, example_accuracy, sub_example_accuracy)
METRICS = (*ACCURACIES, mean_macro_f1, mean_absolute_error, quadratic_kappa)
ORDER = ["never", "sometimes", "often"]


def test_by_hand():
    assert [score([[0, 1], [2, 0]], [[0, 1], [2, 1]]) for score in ACCURACIES] == [0.75, 0.5, 1.0]


@pytest.mark.parametrize("score", [*ACCURACIES, mean_macro_f1])
def test_unknown_labels_are_not_scored(score):
    assert score([[0, 1], [1, np.nan]], [[0, 1], [1, 0]]) == 1.0


def test_hamming_pools_labels_and_an_unlabelled_row_does_not_count():
    Y, P = [[0, 0, 0], [1, None, None], [None, None, None]], [[0, 1, 1], [1, 0, 0], [0, 0, 0]]
    assert [score(Y, P) for score in ACCURACIES] == [0.5, 0.5, 0.5]


def test_a_missing_prediction_is_wrong():
    assert hamming_accuracy(["a", "b"], ["a", None]) == 0.5
    assert mean_macro_f1(["a", "b"], ["a", None]) == 0.5


def test_frames_match_by_name_whatever_their_types():
    Y = pd.DataFrame({"a": pd.Categorical(["x", "y"]), "b": [1.0, np.nan]})
    assert hamming_accuracy(Y, pd.DataFrame({"b": [1, 5], "a": ["x", "x"]})) == pytest.approx(2 / 3)


def test_the_report_agrees_with_scikit_learn():
    Y, P = np.random.default_rng(0).integers(4, size=(2, 50, 3))
    expected = [
        [
            metrics.accuracy_score(y, p),
            metrics.balanced_accuracy_score(y, p),
            metrics.f1_score(y, p, average="macro"),
            50,
        ]
        for y, p in zip(Y.T, P.T, strict=True)
    ]
    np.testing.assert_allclose(target_report(Y, P), expected)
    assert mean_macro_f1(Y, P) == pytest.approx(np.mean(expected, axis=0)[2])


@pytest.mark.parametrize(
    ("Y", "P", "message"),
    [
        ([0, 1], [0], "2 rows of true labels but 1"),
        ([[0, 1]], [[0]], "2 targets, but got 1"),
        (["0", "1"], [0, 1], "text with numbers"),
        ([None], [1], "nothing to score"),
        (pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]}), r"\['a'\] are missing"),
    ],
)
def test_refusals(Y, P, message):
    with pytest.raises(ValueError, match=message):
        hamming_accuracy(Y, P)


def test_an_unknown_scorer_lists_the_valid_ones():
    with pytest.raises(ValueError, match="hamming, example, sub_example, macro_f1"):
        make_mdc_scorer("exact")


def random_labels(n=60):
    rng = np.random.default_rng(0)
    Y, P = rng.integers(4, size=(2, n, 3))
    return Y, P, rng.uniform(0.1, 3, n)


@pytest.mark.parametrize("score", [*METRICS, target_report])
def test_a_whole_weight_is_that_many_copies_of_the_row(score):
    Y, P, _ = random_labels()
    Y, copies = np.where(np.arange(Y.size).reshape(Y.shape) % 7 == 0, np.nan, Y), np.arange(len(Y)) % 4
    repeated = score(Y.repeat(copies, axis=0), P.repeat(copies, axis=0))
    np.testing.assert_allclose(score(Y, P, sample_weight=copies), repeated)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (hamming_accuracy, metrics.accuracy_score),
        (mean_macro_f1, partial(metrics.f1_score, average="macro")),
        (mean_absolute_error, metrics.mean_absolute_error),
        (quadratic_kappa, partial(metrics.cohen_kappa_score, weights="quadratic")),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_the_mean_over_targets_of_scikit_learns_metric(ours, theirs, weighted):
    Y, P, weights = random_labels()
    weights = weights if weighted else None
    expected = np.mean([theirs(y, p, sample_weight=weights) for y, p in zip(Y.T, P.T, strict=True)])
    assert ours(Y, P, sample_weight=weights) == pytest.approx(expected)


@pytest.mark.parametrize("score", [*METRICS, target_report])
@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 1], "each of the 3 rows"),
        ([[1], [1], [1]], "each of the 3 rows"),
        (2, "each of the 3 rows"),
        (["a", "b", "c"], "one number for each row"),
        ([1, -1, 1], "-1.0 at position 1"),
        ([1, 1, np.nan], "nan at position 2"),
        ([np.inf, 1, 1], "inf at position 0"),
        ([0, 0, 0], "zero for every row"),
        ([0, 0, 1], "every row with a true label has a weight of zero"),
    ],
)
def test_bad_weights(score, weights, message):
    with pytest.raises(ValueError, match=message):
        score([0, 1, None], [0, 1, 1], sample_weight=weights)


def test_the_three_sources_of_an_order():
    # The errors are 2, 0, 1 and 0 steps. Every pairing of a truth with a prediction averages 1 squared step.
    true, predicted = ["never", "sometimes", "often", "often"], ["often", "sometimes", "sometimes", "often"]
    numbers = dict(zip(ORDER, [10, 20, 50], strict=True))
    for Y, P, ordered in [
        (true, predicted, {0: ORDER}),
        (pd.DataFrame({"a": true}), pd.DataFrame({"a": predicted}), {"a": ORDER}),
        (pd.Series(true), predicted, {None: ORDER}),
        (pd.Series(pd.Categorical(true, ORDER, ordered=True)), predicted, None),
        (pd.Categorical(true, ORDER, ordered=True), predicted, None),
        (pd.Series(pd.Categorical(true, sorted(ORDER), ordered=True), name="a"), predicted, {"a": ORDER}),
        ([numbers[label] for label in true], [numbers[label] for label in predicted], None),
    ]:
        assert mean_absolute_error(Y, P, ordered=ordered) == 0.75
        assert quadratic_kappa(Y, P, ordered=ordered) == pytest.approx(1 - (5 / 4) / 1)


def test_a_class_that_never_occurs_is_still_a_step():
    assert mean_absolute_error(["never"], ["often"], ordered={0: ORDER}) == 2


def test_unordered_targets_are_left_out():
    Y = pd.DataFrame({"town": ["Ayr", "Ely"], "answer": ["never", "often"], "stars": [1, 2]})
    P = pd.DataFrame({"town": ["Ely", "Ayr"], "answer": ["often", "never"], "stars": [1, 1]})
    assert mean_absolute_error(Y, P, ordered={"answer": ORDER}) == (2 + 0.5) / 2
    report = target_report(Y, P, ordered={"answer": ORDER})
    np.testing.assert_allclose(report[["mae", "kappa"]], [[np.nan, np.nan], [2, -1], [np.nan, np.nan]])
    assert list(target_report(Y, P)) == ["accuracy", "balanced_accuracy", "macro_f1", "support"]


def test_a_missing_prediction_is_the_farthest_class():
    assert mean_absolute_error([*ORDER, None], [None] * 4, ordered={0: ORDER}) == pytest.approx(5 / 3)


def test_kappa_of_a_constant():
    assert quadratic_kappa([0, 1, 2], [1, 1, 1]) == pytest.approx(0)
    assert quadratic_kappa([[1, 0], [1, 1]], [[1, 0], [1, 1]]) == 1


@pytest.mark.parametrize(
    ("ordered", "message"),
    [
        (None, r"ordered=\{'answer': \[...\]\}, or make its column an ordered Categorical"),
        (ORDER, "must be a dict"),
        ({"anser": ORDER}, r"'anser', which is not a target. The targets are \['answer'\]"),
        ({"answer": "never"}, "must be a list"),
        ({"answer": set(ORDER)}, "must be a list"),
        ({"answer": [*ORDER, "never"]}, "each class once"),
        ({"answer": ORDER[:2]}, r"lacks the classes \['often'\]"),
    ],
)
def test_bad_orders(ordered, message):
    with pytest.raises(ValueError, match=message):
        mean_absolute_error(pd.DataFrame({"answer": ["never"]}), [["often"]], ordered=ordered)


class KnowsTheOrder(MajorityClassifier):
    def __init__(self, ordered=None):
        self.ordered = ordered


def test_a_scorer_takes_the_order_from_the_estimator():
    X, y = np.arange(4.0)[:, None], pd.Series(["never", "never", "sometimes", "often"], name="answer")
    model = KnowsTheOrder({"answer": ORDER})
    for estimator in (model, make_pipeline(StandardScaler(), model)):
        estimator.fit(X, y)
        assert make_mdc_scorer("mae")(estimator, X, y) == -0.75
        assert make_mdc_scorer("mae")(estimator, X, y, sample_weight=[0, 0, 1, 3]) == -1.75
        assert make_mdc_scorer("kappa")(estimator, X, y) == pytest.approx(0)


def test_weights_are_routed_to_scores():
    Y, _, weights = random_labels()
    X, split = np.arange(60.0)[:, None], [(np.arange(30), np.arange(30, 60))]
    model = MajorityClassifier().fit(X[:30], Y[:30])
    right = (model.predict(X) == Y)[30:].mean(axis=1)
    expected = np.average(right, weights=weights[30:])
    with config_context(enable_metadata_routing=True):
        model.set_fit_request(sample_weight=False).set_score_request(sample_weight=True)
        pipeline = make_pipeline(model)
        assert pipeline.score(X[30:], Y[30:]) == pytest.approx(right.mean())
        assert pipeline.score(X[30:], Y[30:], sample_weight=weights[30:]) == pytest.approx(expected)
        scoring = {
            "weighted": make_mdc_scorer(),
            "plain": make_mdc_scorer().set_score_request(sample_weight=False),
        }
        scores = cross_validate(model, X, Y, cv=split, scoring=scoring, params={"sample_weight": weights})
    assert scores["test_weighted"] == pytest.approx([expected])
    assert scores["test_plain"] == pytest.approx([right.mean()])
