"""The speed notebook runs and obeys its parameters. No test asserts how long anything takes."""

import numpy as np
import papermill
import pytest
from notebooks import run_notebook
from sklearn.svm import SVC

from lefa import BinaryRelevance, EnsembleChains
from lefa.learners.nystroem import EXACT_ROWS

SMALL = {"dataset": "penguins", "repeats": 1, "rows": "60,120", "output": "speed"}


def stored(folder):
    return {file.name: file.stat().st_mtime_ns for file in (folder / "speed").glob("*.json")}


def test_the_races_run_on_the_chosen_data_and_resume(tmp_path):
    run = run_notebook("reproduce/speed", tmp_path, parts="ratios", **SMALL)
    assert run["ratios"]["Data"].tolist() == ["penguins"] * 3
    assert run["relevance"]["labels"] == run["chains"]["labels"] == 67 * 3
    assert run["relevance"]["differ"] == run["chains"]["differ"] == 0
    assert run["pairs"]["gap"] < 1e-5
    assert "scale" not in run.variables

    before = stored(tmp_path)
    damaged = next(name for name in before if name.startswith("relevance"))
    (tmp_path / "speed" / damaged).write_text("{")
    again = run_notebook("reproduce/speed", tmp_path, parts="ratios", **SMALL)
    assert [name for name, written in stored(tmp_path).items() if written != before[name]] == [damaged]
    assert again["chains"] == run["chains"]


@pytest.mark.parametrize(("method", "settings"), [(BinaryRelevance, {}), (EnsembleChains, {"n_chains": 1})])
def test_an_approximate_default_scores_as_the_exact_model_on_the_same_rows(method, settings):
    """The notebook's comparison, at the smallest size at which the two models are not the same."""
    X = np.random.default_rng(0).normal(size=(EXACT_ROWS + 2001, 3))
    Y = np.column_stack([X[:, 0] * X[:, 1] > 0, (X**2).sum(axis=1) > 2.5]).astype(int)
    train, test = slice(EXACT_ROWS + 1), slice(EXACT_ROWS + 1, None)
    default, exact = (
        method(base, random_state=0, **settings).fit(X[train], Y[train]) for base in (None, SVC())
    )
    assert default.approximate_ and not exact.approximate_
    assert default.score(X[test], Y[test]) == pytest.approx(exact.score(X[test], Y[test]), abs=0.015)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"parts": "ratio"}, "Did you mean 'ratios'"),
        ({"rows": 100}, "two sizes"),
        ({"repeat": 1}, "Unknown parameter"),
    ],
)
def test_a_bad_parameter_fails_at_once(tmp_path, bad, message):
    with pytest.raises(papermill.PapermillExecutionError, match=message):
        run_notebook("reproduce/speed", tmp_path, **bad)
    assert not list(tmp_path.iterdir())
