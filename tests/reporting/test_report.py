"""make_report, from a file to a run's folder."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

from lefa import (
    AutoMDCClassifier,
    BinaryRelevance,
    MDCStratifiedKFold,
    load,
    load_dataset,
    make_report,
    predict_file,
)
from lefa.reporting import trial as trial_module
from lefa.reporting.cautions import write_cautions
from lefa.reporting.study import prepare_study
from lefa.reporting.trial import _approximates, _fold_limit, models_to_keep, run_trial

QUICK = {"methods": "BR", "folds": 3, "minutes": None, "verbose": False}
TARGETS = "species,island,sex"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report(**settings):
    """What a report prints, and its folder."""
    made = make_report(**{"data": "penguins", "output": "out"} | QUICK | settings)
    return str(made), made.folder


def scores(folder):
    return pd.read_csv(folder / "scores.csv")[["method", "fold", "hamming", "example", "macro_f1"]]


@pytest.fixture(scope="module")
def birds():
    penguins = load_dataset("penguins")
    return pd.concat([penguins.X, penguins.Y], axis=1)


@pytest.fixture
def file(birds, tmp_path):
    def write(table=birds, **columns):
        table.assign(**columns).to_csv(tmp_path / "birds.csv", index=False)
        return str(tmp_path / "birds.csv")

    return write


def test_the_report_on_penguins():
    text, folder = report(seed=7, output="my runs")
    assert {file.name for file in folder.iterdir()} == {
        "report.html",
        "model.lefa",
        "scores.csv",
        "parameters.json",
    }
    assert f"Report: my runs/{folder.name}/report.html" in text

    penguins, cv = load_dataset("penguins"), MDCStratifiedKFold(3, shuffle=True, random_state=7)
    expected = cross_val_score(BinaryRelevance(), penguins.X, penguins.Y, cv=cv)
    assert scores(folder).query("method == 'BR'")["hamming"].tolist() == pytest.approx(expected)
    assert re.search(rf"BR +{expected.mean():.3f}", text) and "Warning" not in text.replace(
        "Warning: Classes", ""
    )
    refitted = BinaryRelevance().fit(penguins.X, penguins.Y)
    pd.testing.assert_frame_equal(
        load(folder / "model.lefa").predict(penguins.X), refitted.predict(penguins.X)
    )

    page = (folder / "report.html").read_text("utf-8")
    assert page.index(f"gets {expected.mean():.1%} of the labels right") < page.index("<h2>")
    links = set(re.findall(r'(?:src|href)="(.*?)"', page))
    assert links == {f"#{name}" for name in re.findall(r' id="(\w+)"', page)} | {
        file.name for file in folder.iterdir() if file.suffix != ".html"
    }
    assert "<script" not in page and "import " not in page

    again = report(**json.loads((folder / "parameters.json").read_text()))[1]
    assert again != folder and scores(again).equals(scores(folder))


def test_a_european_file_and_a_workbook_score_as_the_clean_file(birds, tmp_path):
    table = birds.replace("Adelie", "Adélie")
    table.to_csv(tmp_path / "clean.csv", index=False)
    european = "Manchots de l’Antarctique\r\n" + table.to_csv(index=False, sep=";", decimal=",")
    (tmp_path / "european.csv").write_bytes(european.encode("cp1252"))
    table.to_excel(tmp_path / "book.xlsx", index=False, startrow=2)
    names = {"clean.csv": TARGETS, "european.csv": "Species, island, sex", "book.xlsx": TARGETS.split(",")}
    folder = report(data="european.csv", targets=names.pop("european.csv"))[1]
    for name, targets in names.items():
        trial = run_trial(prepare_study(tmp_path / name, targets, folds=3), "BR")
        assert trial.folds["hamming"].tolist() == pytest.approx(scores(folder)["hamming"].tolist())
    assert scores(folder)["hamming"].max() > 0.8


def test_odd_names_and_labels_stay_text(birds, file, tmp_path):
    odd = "<script>alert(1)</script>"
    table = birds.replace({"Adelie": odd, "male": "=1+1", "Dream": r"$\bad$"})
    data = file(table.rename(columns={"sex": "<img src=x>", "body_mass_g": "<b>mass"}))
    folder = report(data=data, targets="species,island,<img src=x>", methods="$x^$=BR")[1]
    page = (folder / "report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "&lt;b&gt;mass" in page and ">=1+1<" in page
    assert not re.search("<script|<img src=x|<b>mass", page)


def test_group_time_ignore_kinds_and_metric_take_effect(birds, file, tmp_path):
    order = np.random.default_rng(0).permutation(344)
    days = pd.Series(pd.date_range("2020-01-01", periods=344)[order])
    data = file(nest=order // 4, day=days.dt.strftime("%d/%m/%Y"), ring=np.arange(344), tag=order + 0)
    settings = {"group": "Nest", "time": "day", "ignore": "island,nest", "kinds": {"tag": "number"}}
    text, folder = report(data=data, targets="species,sex", metric="macro_f1", **settings)
    for train, test in prepare_study(data, "species,sex", folds=3, **settings).data.splits:
        assert days[train].max() < days[test].min() and not set(order[train] // 4) & set(order[test] // 4)
    model = load(folder / "model.lefa")
    assert model.preparer_.kinds_ == dict.fromkeys([*birds.columns[:4], "tag"], "number")
    assert model.preparer_.robust
    assert model.report_["metric"] == "macro_f1" and "on macro F1" in text
    assert "Left out &#39;ring&#39;, as identifiers" in (folder / "report.html").read_text("utf-8")


def test_a_class_that_is_never_predicted_is_named(birds, file):
    table = birds.assign(sex=birds["sex"].mask(birds.index % 120 == 5, "chick"))
    study = prepare_study(file(table), ["species", "sex"], folds=3)
    (never,) = write_cautions(study, run_trial(study, "BR"))
    assert "'chick' in 'sex'" in never


def test_a_sparse_file_with_one_target(tmp_path):
    rows = [f"{{{i % 2} {1 + i / 100}, 2 {'ab'[i % 2]}}}" for i in range(30)]
    head = [
        "@relation 'r: -C -1'",
        "@attribute u numeric",
        "@attribute v numeric",
        "@attribute y {a,b}",
        "@data",
    ]
    (tmp_path / "s.arff").write_text("\n".join(head + rows))
    text, _ = report(data="s.arff")
    assert "gets 100.0% of the labels right" in text
    result = predict_file("out/latest", "s.arff")
    assert pd.read_csv(result.folder / "predictions.csv")["y_predicted"].tolist() == list("ab" * 15)


REFUSALS = [
    ({"data": "penguin"}, "no file or data set 'penguin'. Did you mean 'penguins'"),
    ({"data": "."}, "is a folder"),
    ({"data": "penguins", "sheet": "2"}, "penguins is a data set"),
    ({"targets": []}, "does not say which columns to predict"),
    ({"targets": ["specis"]}, "Did you mean 'species'"),
    ({"targets": ["bill_length_mm"]}, "looks continuous"),
    ({"targets": ["blank"]}, "has no known label.*give this file to predict"),
    ({"targets": ["sex", "blank"]}, "'blank' has no known label"),
    ({"targets": ["sex", "once"], "types": {"once": "category"}}, "'once' is known in only 1 row"),
    ({"folds": 1}, "folds must be a whole number, 2 or more"),
    ({"folds": 400}, "Ask for fewer folds"),
    ({"folds": 2.5}, "folds must be a whole number"),
    ({"seed": -1}, "seed must be"),
    ({"seed": 2**31}, "seed must be at most"),
    ({"group": "iland"}, r"\(the group column\). Did you mean 'island'"),
    ({"group": "sex"}, "is a target"),
    ({"time": "island"}, "must hold numbers or dates, but it has 'Torgersen'"),
    ({"weight": "island"}, "must hold numbers, 0 or more, but it has 'Torgersen'"),
    ({"weight": "body_mass_g"}, "but it has a blank"),
    ({"ordered": {"sex": "male"}}, r"lacks the classes \['female'\]"),
    ({"ordered": {"island": "a,b"}}, "no column 'island' .the ordered target"),
    ({"numbers_are_ordered": True}, "No target has ordered classes"),
    ({"kinds": {"island": "word"}}, "must be one of"),
]


@pytest.mark.parametrize(("settings", "message"), REFUSALS)
def test_bad_input_is_refused_before_any_fit(file, settings, message):
    data = file(blank=None, once=["yes"] + [None] * 343)
    with pytest.raises((ValueError, OSError), match=message):
        prepare_study(**{"data": data, "targets": ["species", "sex"]} | settings)


@pytest.fixture(scope="module")
def study():
    return prepare_study("penguins", folds=2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"methods": "LEAF"}, "Unknown method 'LEAF'.*Valid names"),
        ({"metric": "auc"}, "Unknown metric 'auc'.*macro_f1"),
        ({"allowed": "seen"}, "Only Auto can use allowed"),
        ({"text_model": "any"}, "Only Auto can use text_model"),
        ({"minutes": 0}, "minutes must be a positive number"),
        ({"minutes": "15"}, "minutes must be a positive number"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"n_jobs": 1.5}, "n_jobs must be"),
        ({"methods": "sklearn.svm:SVC(C=-1),Majority"}, "No method that learns could finish.*'C' parameter"),
    ],
)
def test_bad_settings_are_refused(study, settings, message):
    with pytest.raises(ValueError, match=message):
        run_trial(study, **{"methods": "BR"} | settings)


def test_a_method_that_is_too_slow_is_skipped_and_named(study):
    endless = "slow=sklearn.ensemble:GradientBoostingClassifier(n_estimators=1000000)"
    trial = run_trial(study, [endless, "BR"], minutes=0.2)
    assert _fold_limit(0.2, 2, 2, 1) == pytest.approx(12 / 7.5)
    assert trial.folds.query("method == 'slow'")["status"].tolist() == ["timeout", "skipped"]
    assert trial.winner == "BR" and "slow was skipped as too slow" in write_cautions(study, trial)[-1]


def test_what_the_user_set_on_auto_stands_under_any_label(study, monkeypatch):
    class Seen(Exception):
        pass

    def stop(estimators, *arguments, **options):
        raise Seen(estimators)

    monkeypatch.setattr(trial_module, "compare", stop)
    methods = {
        "plain": "Auto",
        "my metric": "Auto",
        "written": "Auto(metric=hamming)",
        "unhurried": "Auto(time_budget=none)",
        "object": AutoMDCClassifier(metric="hamming"),
    }
    with pytest.raises(Seen) as seen:
        run_trial(study, [methods, "named=Auto(metric=hamming)"], "macro_f1", minutes=1, text_model="mine")
    (estimators,) = seen.value.args
    assert {label: estimators[label].metric for label in [*methods, "named"]} == {
        **dict.fromkeys(["plain", "my metric", "unhurried"], "macro_f1"),
        **dict.fromkeys(["written", "object", "named"], "hamming"),
    }
    assert estimators["plain"].text_model == estimators["object"].text_model == "mine"
    assert estimators["unhurried"].time_budget is None
    assert estimators["plain"].time_budget == pytest.approx(0.6 * 60 / (7 * 2 + 3.5))


def test_a_folds_auto_leaves_later_rows_to_the_report(monkeypatch):
    checks, data = [], load_dataset("penguins")
    monkeypatch.setattr(
        "lefa.auto.classifier.later_rows", lambda model, *_, **__: checks.append(model) or model.held_out_
    )
    X = data.X.assign(seen=pd.date_range("2020-01-01", periods=len(data.X)))
    AutoMDCClassifier().fit(X, data.Y)
    assert len(checks) == 1
    report = make_report(X.join(data.Y), list(data.Y), **QUICK | {"methods": "Auto", "n_jobs": 1})
    assert len(checks) == 1 and type(report.model) is AutoMDCClassifier


def test_an_approximation_is_named_just_when_it_is_used():
    rng = np.random.default_rng(0)
    for n_rows in (5000, 5001):
        X = rng.normal(size=(n_rows, 1))
        model = BinaryRelevance().fit(X, np.sign(X).astype(int))
        assert _approximates(model, n_rows) == model.approximate_ == (n_rows > 5000)


def test_the_saved_model_is_the_best_of_those_asked_for_and_may_be_foreign(study):
    trial = run_trial(study, ["stump=sklearn.tree:DecisionTreeClassifier(max_depth=1)"])
    means = trial.results.groupby("method")["hamming"].mean()
    assert means.idxmax() == "BR" and trial.winner == "stump"
    (model,) = models_to_keep(study, trial).values()
    assert model.report_["score"] == means["stump"]
    assert model.predict(study.data.X)["species"].nunique() == 2  # all that a stump can tell apart


def test_a_survey_export_goes_from_report_to_predictions(tmp_path):
    rows = [f"{i % 2 + i / 100},{'oak;elm' if i % 2 else 'oak'}" for i in range(30)]
    (tmp_path / "survey.csv").write_text("\n".join(["size,trees", "1,2", *rows]))
    settings = {"targets": "trees", "header": [1, 2], "multi_select": "trees"}
    _, folder = report(data=str(tmp_path / "survey.csv"), **settings)
    (tmp_path / "new.csv").write_text("size\n1\n0.2\n1.2\n")
    result = predict_file(folder, tmp_path / "new.csv", output=tmp_path)
    assert pd.read_csv(result.folder / "predictions.csv")["trees: elm_predicted"].tolist() == [False, True]


@pytest.mark.parametrize(
    ("methods", "minutes", "in_a_child"),
    [("BR,Linear", 15, False), ("BR,Linear", 0.1, True), ("BR,CPLST", 15, True), ("BR(n_jobs=1)", 15, True)],
)
def test_only_default_methods_with_time_to_spare_skip_the_child(
    study, monkeypatch, methods, minutes, in_a_child
):
    def stop(*arguments, time_limit, **options):
        raise InterruptedError(time_limit is not None)

    monkeypatch.setattr(trial_module, "compare", stop)
    with pytest.raises(InterruptedError, match=str(in_a_child)):
        run_trial(study, methods, minutes=minutes)


def test_auto_is_refitted_with_the_whole_of_its_share_of_the_time(study):
    trial = run_trial(study, "Auto", minutes=15)
    (model,) = models_to_keep(study, trial).values()
    assert model.time_budget == pytest.approx(1.25 * 15 * 60 / (2 * 2 + 3.5))
