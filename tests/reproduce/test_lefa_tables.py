"""The notebook of the paper's tables, run by papermill on built-in data."""

import re

import numpy as np
import papermill
import pytest
from notebooks import run_notebook, written
from scipy import stats

import lefa
from lefa.evaluation.significance import corrected_ttest

OUTPUT = "out/reproduce/lefa_tables"
QUICK = "n_chains=2, epochs=1, hidden_dim=8, n_neighbors=5, c2an_params={'max_steps': 3}"


def tables(folder, **parameters):
    return run_notebook("reproduce/lefa_tables", folder, n_jobs=1, **parameters)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """All the methods on the one set of the paper's that is built in."""
    folder = tmp_path_factory.mktemp("tables")
    return tables(folder, datasets="Flare2", folds=2, seed=3, settings=QUICK), folder


def test_the_parameters_take_effect(small):
    run, folder = small
    results = written(folder / OUTPUT, "folds")
    assert len(results) == 11 * 2 and set(results["status"]) == {"ok"} and set(results["n_test"]) == {533}
    assert "16 of the paper's 112 cells" in run.text
    same = lefa.KRAMClassifier(
        lefa.EnsembleChains(n_chains=2, preprocess="plain"), n_neighbors=5, preprocess="plain"
    )
    again = lefa.compare(same, "flare2", cv=2, random_state=3, n_jobs=1, cache=folder / "out/runs")
    assert again["cached"].all()
    assert again["hamming"].tolist() == pytest.approx(
        results.query("method == 'KRAM-ECC'")["hamming"].tolist()
    )


def test_the_tables_are_written_under_out(small):
    folder = small[1] / OUTPUT
    assert [path.name for path in small[1].iterdir()] == ["out"]
    assert {path.suffix for path in folder.glob("table2_example.*")} == {".md", ".csv", ".tex"}
    column = written(folder, "table2_hamming", index=[0, 1])["flare2 (folds: 2, not 5)"]
    ours = written(folder, "folds").query("method == 'BR'")["hamming"]
    assert column["BR", "ours"] == f"{ours.mean():.3f}±{ours.std():.3f}".replace("0.", ".")
    assert column["BR", "paper"] == ".922±.003"
    assert written(folder, "table1", index=0).loc["flare2", "rows ours"] == "1,066"


def test_the_papers_lead_is_read_from_its_table(small):
    printed = written(small[1] / OUTPUT, "verdicts", index=0)["hamming paper"]
    assert printed["LEFA beats the best baseline on Flare2"] == pytest.approx(94.1 - 92.9)
    assert printed["LEFA does better than KRAM"] == pytest.approx((93.8 + 94.1 - 92.9 - 92.8) / 2)


def test_the_ceiling_is_the_score_of_a_lookup_table(small):
    data = lefa.load_dataset("flare2")
    answers = {}
    for row, labels in zip(data.X.itertuples(index=False), data.Y.itertuples(index=False), strict=True):
        answers.setdefault(row, []).append(labels)
    right = sum(max(map(found.count, found)) for found in answers.values())
    assert re.search(rf"Example accuracy .* {right / 1066:.3f}$", small[0].text, re.MULTILINE)


def test_verdicts_follow_the_results(tmp_path):
    """Stand-ins under the paper's names make KRAM win by far, and LEFA lose to it."""
    guess, learn = "sklearn.dummy:DummyClassifier(strategy=uniform)", "sklearn.tree:DecisionTreeClassifier"
    stand_ins = dict.fromkeys(["BR", "ECC"], guess) | dict.fromkeys(["KRAM-BR", "KRAM-ECC"], learn)
    methods = [f"{name}={method}" for name, method in stand_ins.items()]
    methods += ["LEFA-BR=Majority", "LEFA-ECC=Majority", "CPLST=sklearn.svm:SVC(C=-1)"]
    run = tables(tmp_path, datasets="penguins,flare2", methods=methods, linear_on="penguins,flare2")
    evidence, results = written(tmp_path / OUTPUT, "verdicts", index=0), written(tmp_path / OUTPUT, "folds")
    verdicts = evidence["overall verdict"]
    assert verdicts["KRAM improves on BR and ECC"] == "holds"
    assert verdicts["LEFA does better than KRAM"] == "doesn't hold"
    assert verdicts["LEFA is generally the best method"] == "can't tell"
    assert "CPLST failed on penguins" in run.text and "Friedman's p" in run.text

    tests = [corrected_ttest(results, "KRAM-BR", "BR", dataset=name) for name in ("penguins", "flare2")]
    a, b = ((test.difference / test.statistic) ** 2 for test in tests)
    interval = stats.t.interval(
        0.95, 4 * (a + b) ** 2 / (a**2 + b**2), np.mean([t.difference for t in tests]), np.sqrt(a + b) / 2
    )
    found = evidence.loc["KRAM improves on BR and ECC"]
    assert (found["hamming low"], found["hamming high"]) == pytest.approx(100 * np.array(interval))


def test_one_method_on_one_fold_supports_no_verdict(tmp_path):
    tables(tmp_path, datasets="penguins", methods="BR", max_folds=1, linear_on="penguins", output="x")
    assert set(written(tmp_path / "x", "verdicts", index=0)["overall verdict"]) == {"can't tell"}
    linear = lefa.compare(
        "BR(base=linear, preprocess=plain)", "penguins", max_folds=1, n_jobs=1, cache=tmp_path / "out/runs"
    )
    assert linear["cached"].item() and (tmp_path / "x/folds.csv").exists()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"fold": 3}, "Did you mean 'folds'"),
        ({"settings": "n_neighbours=3"}, "Did you mean 'n_neighbors'"),
        ({"datasets": "flare2,emotions"}, "lacks emotions.arff"),
    ],
)
def test_a_mistake_fails_before_any_work(tmp_path, monkeypatch, parameters, message):
    monkeypatch.setenv("LEFA_DATA", str(tmp_path))
    with pytest.raises(papermill.PapermillExecutionError, match=message):
        tables(tmp_path, **parameters)
    assert not list(tmp_path.iterdir())


def test_the_scheduler_reaches_compare(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match="Dask"):
        tables(tmp_path, datasets="penguins", methods="Majority", scheduler="nonsense://127.0.0.1")
