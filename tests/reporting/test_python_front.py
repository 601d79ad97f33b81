"""make_report and predict_file, called from Python."""

import ast
import html
import inspect
import json
import re
from dataclasses import replace
from importlib import import_module

import matplotlib as mpl
import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import lefa
from lefa import BinaryRelevance, Dataset, MDCStratifiedKFold, load_dataset, make_report, predict_file

QUICK = {"methods": "BR", "folds": 2, "minutes": None, "verbose": False}
TARGETS = ["species", "sex"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def birds():
    penguins = load_dataset("penguins")
    return penguins.X.join(penguins.Y[TARGETS])


@pytest.fixture(scope="module")
def report(birds):
    return make_report(birds, TARGETS, **QUICK)


def test_a_frame_is_scored_as_scikit_learn_scores_it_and_nothing_else_changes(birds, tmp_path, capsys):
    table, style = birds.set_axis(birds.index % 7), dict(mpl.rcParams)
    report = make_report(table, "species,sex", **QUICK)
    X, Y = birds.drop(columns=TARGETS), birds[TARGETS]
    cv = MDCStratifiedKFold(2, shuffle=True, random_state=0)
    expected = cross_val_score(BinaryRelevance(), X, Y, cv=cv).mean()
    assert report.scores.index.tolist() == ["BR", "Majority"]
    assert report.scores.loc["BR", "hamming"] == pytest.approx(expected)
    assert f"gets {expected:.1%} of the labels right" in report._repr_html_()
    pd.testing.assert_frame_equal(report.model.predict(birds), BinaryRelevance().fit(X, Y).predict(X))
    assert report.folder is None and not list(tmp_path.iterdir()) and "model.lefa" not in report._repr_html_()
    assert table.equals(birds.set_axis(birds.index % 7)) and dict(mpl.rcParams) == style
    assert capsys.readouterr() == ("", "")


def test_every_kind_of_data_gives_the_same_scores(birds, report, tmp_path):
    birds.assign(extra=1.5).to_csv(file := tmp_path / "birds.csv", index=False)
    reversed_index = birds[TARGETS].set_axis(birds.index[::-1])
    for data, settings in [
        (file, {"targets": TARGETS, "ignore": "extra"}),
        (lefa.read_table(file, "species"), {"targets": TARGETS, "ignore": "extra"}),
        ("penguins", {"ignore": "island"}),
        (Dataset("birds", birds.drop(columns=TARGETS), reversed_index), {}),
    ]:
        other = make_report(data, **settings, **QUICK)
        pd.testing.assert_frame_equal(other.scores, report.scores)
        assert predict_file(other.model, file).scores == predict_file(report.model, file).scores


def test_a_data_sets_groups_make_the_folds_and_its_weights_count(birds):
    labels = birds[TARGETS].mask(birds.index.to_series() < 3, axis=0)
    data = Dataset("nests", birds.drop(columns=TARGETS), labels, groups=np.arange(344) // 4)
    report = make_report(replace(data, weights=np.ones(344)), **QUICK)
    for train, test in report._study.data.splits:
        assert not set(data.groups[3:][train]) & set(data.groups[3:][test])
    assert "Rows count by their weights" in report._repr_html_()


def test_a_saved_report_labels_a_new_file(birds, tmp_path):
    report = make_report(birds, TARGETS, **QUICK | {"methods": [LogisticRegression(), "BR"]})
    folder = report.save("runs")
    assert folder == report.folder == (tmp_path / "runs/latest").resolve()
    assert f"Model:  runs/{folder.name}/model.lefa" in str(report)
    assert json.loads((folder / "parameters.json").read_text())["methods"] == ["LogisticRegression()", "BR"]

    new = birds.head(20).drop(columns="sex")
    new.to_csv("new.csv", index=False)
    expected = report.model.predict(new)
    for model in ("runs/latest", folder / "model.lefa", None, report.model):
        result = predict_file(model, "new.csv", output="runs")
        table = pd.read_csv(result.folder / "predictions.csv")
        assert table.filter(like="_predicted").to_numpy().tolist() == expected.to_numpy().tolist()
        assert result.scores["hamming"] == (expected["species"] == new["species"]).mean()
    assert "labelled 20 rows" in result._repr_html_() and "predictions.xlsx" in str(result)


def test_output_keeps_the_folds_for_the_next_run(birds):
    runs = [make_report(birds, TARGETS, output="out", **QUICK) for _ in range(2)]
    assert [pd.read_csv(run.folder / "scores.csv")["cached"].all() for run in runs] == [False, True]


def test_the_style_in_a_cell_reaches_only_the_report_and_sets_no_text_colour(report):
    (style,) = re.findall("<style>(.*?)</style>", report._repr_html_(), re.DOTALL)
    rules = re.findall(r"([^{}]+)\{(.*?)\}", re.sub(r"/\*.*?\*/", "", style, flags=re.DOTALL))
    assert {selector.split()[0] for selectors, _ in rules for selector in selectors.split(",")} == {".lefa"}
    assert not [body for _, body in rules if re.search(r"(?<![\w-])color:", body)]


def test_names_and_labels_stay_text_in_every_section_of_both_pages():
    """13 targets and 14 classes, so that the long forms of the sections are drawn too."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({f"<q>target{j}": [f"<q>{k}" for k in rng.integers(2, size=140)] for j in range(12)})
    table["<q>many"] = [f"<q>{k % 14}" for k in range(140)]
    data = Dataset(
        "<q>name", pd.DataFrame({"<q>feature": np.arange(140) % 14 + 0.5}), table, notes=["<q>note"]
    )
    report = make_report(data, **QUICK | {"methods": {"<q>method": "BR"}})
    data.X.join(data.Y).to_csv("<q>new.csv", index=False)
    result = predict_file(report.save("out"), "<q>new.csv")
    for page in (report.folder / "report.html", result.folder / "predictions.html"):
        markup = page.read_text("utf-8")
        assert "<q>" not in markup and "&amp;lt;" not in markup and "averaged over classes" in markup
        assert {"<q>many", "<q>method", "<q>0"} <= set(re.findall(r"<q>\w+", html.unescape(markup)))
    assert "Closest pairs" in report._repr_html_() and "<q>" not in report._repr_html_()


def test_bad_calls_name_their_cause(birds, report, tmp_path):
    for call, message in [
        (lambda: make_report(birds), "Say which columns to predict.*'species'"),
        (lambda: make_report(birds, "specis"), "Did you mean 'species'"),
        (lambda: make_report(birds, "sex", ignore="sex"), "ignored too"),
        (lambda: make_report(birds, "sex", decimal=","), "decimal says how to read a file"),
        (lambda: make_report(birds[["sex", "sex", "species"]], "species"), "several columns named 'sex'"),
        (lambda: make_report(birds[:0], "sex"), "no known label"),
        (lambda: make_report(birds.to_numpy(), "sex"), "a DataFrame or a Dataset, not a ndarray"),
        (lambda: predict_file(report, "penguins"), "a Report, which does not predict"),
        (lambda: predict_file(BinaryRelevance(), "penguins"), "not fitted"),
        (lambda: predict_file(report.model, birds), "not a DataFrame.*own predict"),
        (
            lambda: predict_file(report.model, "penguins", use_known="false"),
            "use_known must be True or False",
        ),
        (lambda: predict_file(report.model, "penguins", use_known=True), "needs an Auto model"),
        (lambda: predict_file(report.model, "penguins", output=None), "output must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert not list(tmp_path.glob("*/*"))


@pytest.mark.parametrize(("name", "function"), [("report", make_report), ("predict", predict_file)])
def test_a_notebook_passes_on_every_parameter_and_uses_public_names_only(name, function):
    cells = [cell for cell in nbformat.read(lefa.notebook_path(name), 4).cells if cell.cell_type == "code"]
    nodes = list(ast.walk(ast.parse("\n".join(cell.source for cell in cells))))
    parameters = {node.target.id for node in nodes if isinstance(node, ast.AnnAssign)}
    assert parameters == set(inspect.signature(function).parameters) - {"verbose"}

    (call,) = [
        node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == function.__name__
    ]
    passed = inspect.signature(function).bind(*call.args, **{k.arg: k.value for k in call.keywords}).arguments
    assert {key: value.id for key, value in passed.items()} == {key: key for key in parameters}

    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("lefa"):
            assert {alias.name for alias in node.names} <= set(import_module(node.module).__all__)


def test_the_report_passes_on_autos_warnings_but_for_its_notices(birds):
    table = birds.assign(genus=birds["species"].map({"Adelie": "a", "Chinstrap": "a", "Gentoo": "b"}))
    report = make_report(table, ["species", "genus"], **QUICK | {"methods": "Auto"}, text_model="unused")
    page = html.unescape(report._repr_html_())
    assert len(report.model.nested_) == 1 and page.count("Auto warned") == 1
    assert "Auto warned: text_model is not used" in page
