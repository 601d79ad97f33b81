"""An Auto of formats 1 to 3 decides as it did. The answers were recorded with lefa 0.2.0."""

import copy
import json

import numpy as np
import pandas as pd
import pytest
from test_saved_models import FOLDER, answers, loaded, table

import lefa

ANSWERS = json.loads((FOLDER / "auto_decisions.json").read_text("utf-8"))
X = table()[0][3::29]


def hints(model):
    """Some known labels, and a table that they fit."""
    names, classes = list(model.weights_.index), model.classes_
    known = pd.DataFrame({names[0]: [[None, *classes[0][:2]][at % 3] for at in range(len(X))]})
    pairs = [(a, b) for i, a in enumerate(classes[0]) for j, b in enumerate(classes[1]) if i != j]
    return known, pd.DataFrame(pairs, columns=names[:2])


def decisions(model, with_precision):
    def text(labels):
        return [" ".join(map(str, row)) for row in labels.astype(object).fillna("-").to_numpy()]

    (known, allowed), labels, numbers = hints(model), {}, {}
    calls = {"plain": {}, "known": {"known": known}, "allowed": {"allowed": allowed}}
    for name, given in (calls | {"both": {"known": known, "allowed": allowed}}).items():
        top = model.predict_top_k(X, 2, **given)
        numbers[name] = [*np.hstack(model.predict_proba(X, **given)).ravel(), *top.pop("probability")]
        labels[f"{name} top"] = text(top)
        for metric in ("example", "macro_f1", "hamming"):
            labels[f"{name} {metric}"] = text(model.set_params(metric=metric).predict(X, **given))
    if with_precision:
        labels["precision"] = text(model.predict(X, precision=0.8))
        labels["allowed precision"] = text(model.predict(X, allowed=allowed, precision=0.5))
        numbers["coverage"] = model.coverage(0.8)["answered"].tolist()
    return labels, numbers


@pytest.mark.parametrize("name", ANSWERS)
def test_it_decides_as_it_did_and_can_be_saved_again(name, tmp_path):
    lefa.save(loaded(FOLDER / f"{name}.lefa"), tmp_path / "again.lefa")
    expected_labels, expected_numbers = ANSWERS[name]
    labels, numbers = decisions(lefa.load(tmp_path / "again.lefa"), "precision" in expected_labels)
    assert labels == expected_labels
    for question, expected in expected_numbers.items():
        np.testing.assert_allclose(numbers[question], expected, atol=2e-4, err_msg=question)


@pytest.mark.parametrize("name", ANSWERS)
def test_its_draws_follow_the_probabilities_of_whole_combinations(name):
    model = loaded(FOLDER / f"{name}.lefa")
    known, n = hints(model)[0].iloc[[1] * 500], 8
    draws = pd.concat(model.sample(X.iloc[[1] * 500], n, known=known, random_state=0))
    shares = draws.astype(object).value_counts(normalize=True)
    for *labels, probability in model.predict_top_k(X.iloc[[1]], 3, known=known[:1]).to_numpy():
        assert shares.get(tuple(labels), 0) == pytest.approx(probability, abs=0.03)


def test_what_format_2_never_held_asks_for_a_refit():
    model = copy.deepcopy(loaded(FOLDER / "format_2/auto.lefa"))
    for call in (model.coverage, model.label_issues, lambda: model.explain(X), lambda: model.similar_rows(X)):
        with pytest.raises(ValueError, match=r"earlier lefa.*Refit it"):
            call()


class MyAuto(lefa.AutoMDCClassifier):
    """What the file below was made from."""


def test_a_users_subclass_gets_the_changes_of_its_base():
    model = lefa.load(FOLDER / "subclass_in_format_3.lefa", trusted=[MyAuto])
    assert model.get_params()["members"] is None
    expected = json.loads((FOLDER / "subclass_in_format_3.json").read_text("utf-8"))
    np.testing.assert_allclose(answers(model)["numbers"], expected["numbers"], atol=1e-3)
