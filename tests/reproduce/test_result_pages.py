"""The result pages run by papermill on built-in data, and obey their parameters."""

import ast

import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest
from notebooks import FEW_RUNS, NBS, run_notebook, written
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from sklearn.svm import SVC

import lefa
from lefa.ial.growth import hold_out

BRIEF = "c2an_params={'max_steps': 3}"


def page(name, folder, **parameters):
    return run_notebook(f"reproduce/{name}", folder, datasets="penguins", output="x", **parameters)


def assert_was_run(model, found, folder, **options):
    """The page's scores are those of this model on these folds."""
    again = lefa.compare(model, "penguins", n_jobs=1, cache=folder / "out/runs", verbose=False, **options)
    assert again["cached"].all() and again["hamming"].tolist() == pytest.approx(found["hamming"].tolist())


def test_the_benchmark(tmp_path):
    choices = {"baseline": "Majority", "methods": "LEFA,BR", "settings": "n_neighbors=4"}
    run = page("benchmark", tmp_path, folds=3, seed=5, n_jobs=1, **choices)
    results = written(tmp_path / "x", "folds")
    found = results.query("method == 'LEFA'")
    assert_was_run(lefa.LEFAClassifier(n_neighbors=4), found, tmp_path, cv=3, random_state=5)
    lead = found["hamming"].mean() - results.query("method == 'Majority'")["hamming"].mean()
    median = written(tmp_path / "x", "leads", index=[0, 1]).loc[("LEFA", "Hamming accuracy"), "Median"]
    assert float(str(median).lstrip("'")) == pytest.approx(100 * lead, abs=0.005)
    assert (tmp_path / "x/scores.tex").exists()
    answer = run.text.splitlines()[:4]
    assert answer[2].startswith(f"- LEFA is {100 * lead:.2f} points ahead of Majority (better on 1 of 1 set")
    assert answer[3].startswith("- BR is ") and "from tuning" not in run.text


def test_the_tuned_control_chooses_as_a_grid_search_does(tmp_path):
    page("benchmark", tmp_path, methods="Tuned BR", max_folds=1, n_jobs=1)
    data = lefa.load_dataset("penguins")
    train, test = data.splits[0]
    preparer = lefa.FeaturePreparer(robust=True).fit(data.X.iloc[train])
    X, Y = preparer.transform(data.X), data.Y
    usual = 1 / (X.shape[1] * X[train].var())
    grid = {"estimator__C": [1, 0.3, 3, 10, 100, 1000], "estimator__gamma": [usual, usual / 4, 4 * usual]}
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(lefa.BinaryRelevance(SVC(), preprocess=None), grid, cv=folds)
    expected = search.fit(X[train], Y.iloc[train]).score(X[test], Y.iloc[test])
    found = written(tmp_path / "x", "folds").query("method == 'Tuned BR'")["hamming"].item()
    assert found == pytest.approx(expected)


def test_the_boosted_chain_finds_a_combination_that_separate_answers_miss():
    """With no useful feature, each target's likeliest class is "a", but (a, a) never occurs."""
    cells = [cell.source for cell in nbformat.read(NBS / "reproduce/rivals.ipynb", 4).cells]
    names = {"lightgbm": pytest.importorskip("lightgbm"), "np": np, "pd": pd, "Frame": pd.DataFrame}
    exec(next(cell for cell in cells if "def chain(" in cell), names)
    pairs = 280 * ["ab"] + 240 * ["ac"] + 200 * ["ba"] + 180 * ["ca"] + 100 * ["da"]
    Y, X = pd.DataFrame(map(list, pairs), columns=["p", "q"]), pd.DataFrame({"x": np.arange(1000) % 2})
    each, whole = names["chain"](X, Y, X[:2], 0)
    assert each.to_numpy().tolist() == [["a", "a"]] * 2 and whole.to_numpy().tolist() == [["a", "b"]] * 2


def test_the_benchmark_takes_files_and_the_fields_methods(tmp_path):
    data = lefa.load_dataset("penguins")
    data.X.join(data.Y)[::3].to_csv(tmp_path / "birds.csv", index=False)
    run = run_notebook(
        "reproduce/benchmark",
        tmp_path,
        datasets="birds.csv, birds.csv(island, sex)",
        targets="species,sex",
        methods="Beam-chain,SuperClass,DCOM,sklearn.svm:SVC",
        settings="epochs=2, hidden_dim=4, latent_dim=2",
        max_folds=2,
        n_jobs=1,
    )
    results = written(tmp_path / "out/reproduce/benchmark", "folds")
    assert len(results) == 2 * 5 * 2 and set(results["status"]) == {"ok"}
    svm = results.query("method == 'SVC'").groupby("dataset", sort=False)["hamming"].mean()
    for targets, found in zip(["species,sex", "island,sex"], svm, strict=True):
        table = lefa.read_table(tmp_path / "birds.csv", targets.split(","))
        again = lefa.compare("sklearn.svm:SVC", table, max_folds=2, n_jobs=1, cache=None, verbose=False)
        assert found == pytest.approx(again["hamming"].mean())
    assert "SVC was fitted as one model per target" in run.text
    assert "birds (2 of 5 folds)" in (tmp_path / "out/reproduce/benchmark/hamming.tex").read_text()


def test_the_dcom_page_says_how_many_folds_it_ran(tmp_path):
    own = {"fold_counts": "Penguins=2", "learning_rates": "penguins=0.03"}
    run = page("dcom", tmp_path, settings="epochs=2, hidden_dim=4, preprocess=plain", n_jobs=1, **own)
    model = lefa.DCOMClassifier(epochs=2, hidden_dim=4, learning_rate=0.03, preprocess="plain")
    assert_was_run(model, written(tmp_path / "x", "folds"), tmp_path, max_folds=2)
    assert (
        "2 of 5" in (tmp_path / "x/hamming.csv").read_text("utf-8") and "only some of the folds" in run.text
    )


def test_the_ablation_goes_from_the_paper_to_the_default(tmp_path):
    page("ablation", tmp_path, large_datasets="flare2", large_folds=1, max_folds=1, n_jobs=1, settings=BRIEF)
    folds = written(tmp_path / "x", "folds").set_index("method")
    results, brief = folds.query("dataset == 'penguins'"), {"c2an_params": {"max_steps": 3}}
    models = {
        "Softmax attention": lefa.LEFAClassifier.as_published(
            lefa.BinaryRelevance(), preprocess="auto", **brief
        ),
        "Denoising": lefa.LEFAClassifier(lefa.BinaryRelevance(), **brief),
        "No C2AN": lefa.LEFAClassifier(lefa.BinaryRelevance(), embed=False, space="ridge", **brief),
    }
    for rung, model in models.items():
        assert_was_run(model, results.loc[[rung]], tmp_path, max_folds=1)
    assert (folds["dataset"] == "flare2").sum() == 3


def test_the_latent_dimension(tmp_path):
    page("latent_dim", tmp_path, methods="LEFA", baselines="BR", latent_dims="3,1", folds=2, n_jobs=1)
    results = written(tmp_path / "x", "folds").set_index("method")
    assert set(results.index) == {"BR", "LEFA, u=1", "LEFA, u=3"}
    assert_was_run(
        lefa.LEFAClassifier(latent_dim=3, preprocess="plain"), results.loc["LEFA, u=3"], tmp_path, cv=2
    )
    assert "From 1 to 3" in written(tmp_path / "x", "changes")


def test_the_leaderboard_scores_auto_as_compare_would_and_ranks_a_rival_with_no_score(tmp_path):
    broken = "Broken=sklearn.svm:SVC(C=-1)"
    options = {"max_folds": 1, "n_jobs": 1, "time_limit": "none"}
    run = page("leaderboard", tmp_path, methods=["Linear SVM", "Majority", broken], **options)
    *_, ranks = next(line for line in run.text.splitlines() if "Mean rank" in line).partition("* |")
    linear, majority = map(float, ranks.split("|")[1:3])
    assert "Broken on penguins" in run.text and linear in (1.5, 2, 2.5) and majority == 4
    again = lefa.compare("Auto", "penguins", max_folds=1, n_jobs=1, cache=None, verbose=False)
    found = written(tmp_path / "x", "folds").query("method == 'Auto'")
    for metric in ("hamming", "example", "macro_f1"):
        assert found[metric].tolist() == pytest.approx(again[metric].tolist())


def test_the_drift_page_scores_the_rows_above_the_cut(tmp_path):
    run_notebook("reproduce/drift", tmp_path, shifts="penguins:body_mass_g", precision=0.8, output="x")
    data = lefa.load_dataset("penguins")
    heavy = data.X["body_mass_g"] > 4550  # a third of the birds
    X, _, Y, _ = train_test_split(data.X[~heavy], data.Y[~heavy], test_size=0.25, random_state=0)
    model, truth = lefa.AutoMDCClassifier(random_state=0).fit(X, Y), data.Y[heavy]
    found = written(tmp_path / "x", "files").set_index("file")
    assert found["rows"].to_dict() == {"ordinary": 58, "shifted": heavy.sum()}
    assert found.loc["shifted", "true"] == pytest.approx(model.score(data.X[heavy], truth))
    answers = model.predict(data.X[heavy], precision=0.8)
    right = sum(a == b for name in truth for a, b in zip(answers[name], truth[name], strict=True))
    assert found.loc["shifted", "right"] == right


def test_the_ordering_page(tmp_path):
    orderings = "Original,batch,contribution"
    page(
        "ordering", tmp_path, orderings=orderings, seed=7, settings="max_hidden=1, max_epochs=10", **FEW_RUNS
    )
    errors = written(tmp_path / "x", "errors", index=[0, 1]).loc["penguins"]
    assert len(errors) == 4 and len(written(tmp_path / "x", "verdicts")) == 5
    data = lefa.load_dataset("penguins")
    (rest, test), y = data.splits[0], data.Y["species"]
    train, validation = (rest[part] for part in hold_out(y.factorize(sort=True)[0][rest], 1 / 3, 7))
    X = lefa.FeaturePreparer().fit(data.X.iloc[train]).transform(data.X)
    for form, make in {
        "as published": lefa.ITIDClassifier.as_published,
        "our default": lefa.ITIDClassifier,
    }.items():
        model = make(ordering="original", max_hidden=1, max_epochs=10, preprocess=None)
        for ordering, growth in {"original": "incremental", "batch": "batch"}.items():
            error = 0
            for seed in (7, 8):
                model.set_params(growth=growth, random_state=seed)
                error += 50 * (
                    1 - model.fit(X[train], y[train], X[validation], y[validation]).score(X[test], y[test])
                )
            assert float(errors.loc[ordering, form].split()[0]) == pytest.approx(error, abs=0.006)


@pytest.mark.parametrize(
    ("name", "bad", "message"),
    [
        ("benchmark", {"methods": "LEFFA"}, "Unknown method"),
        ("benchmark", {"targets": "species"}, "targets is for files"),
        ("ablation", {"settings": "k=3"}, "Unknown setting"),
        ("latent_dim", {"latent_dims": "0"}, "none below 1"),
        ("leaderboard", {"other_datasets": "iris"}, "no data set named 'iris'"),
        ("drift", {"shifts": "penguins"}, "table:column"),
        ("rivals", {"methods": "CatBost"}, "Did you mean 'CatBoost'"),
        ("ordering", {"orderings": "fischer"}, "Did you mean 'fisher'"),
    ],
)
def test_a_mistake_fails_before_any_work(tmp_path, name, bad, message):
    with pytest.raises(papermill.PapermillExecutionError, match=message):
        run_notebook(f"reproduce/{name}", tmp_path, **bad)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", sorted(NBS.glob("reproduce/*.ipynb")), ids=lambda path: path.stem)
def test_papermill_lists_the_parameters(path):
    (cell,) = [cell for cell in nbformat.read(path, 4).cells if "parameters" in cell.metadata.get("tags", [])]
    assert list(papermill.inspect_notebook(path)) == [line.target.id for line in ast.parse(cell.source).body]
