"""`lefa report` and `lefa predict`, and the two notebooks that make the same calls."""

import functools
import inspect
import json
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import papermill
import pytest
from notebooks import NBS, run_notebook

import lefa
from lefa.reporting.command import main

QUICK = ["--methods", "BR", "--folds", "2", "--minutes", "none"]
ODD = 'it\'s "my" $HOME top_k; 100%  é,{a}.csv'


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def failure(*arguments):
    """The message that the command stops with. Python gives such an exit the status 1."""
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert isinstance(stop.value.code, str)
    return stop.value.code


def replace_function(monkeypatch, name, body):
    monkeypatch.setitem(vars(lefa), name, functools.wraps(getattr(lefa, name))(body))


def test_a_report_then_predictions_with_names_that_a_shell_dislikes(tmp_path, capsys):
    side = np.arange(40) % 2
    table = pd.DataFrame({"size": side + np.arange(40) / 100, "None": side, "-it's, $x": side * 7})
    table.to_csv(ODD, index=False)
    main(["report", ODD, "--targets", "-it's, $x", "--ignore", "None", *QUICK])
    shown = capsys.readouterr()
    assert "100.0% of the labels right" in shown.out and "Report: out/" in shown.out and shown.err
    assert list(lefa.load("out/latest/model.lefa").feature_names_in_) == ["size"]

    table[["size"]].to_csv("new.csv", index=False)
    main(["predict", "out/latest", "new.csv"])
    shown, (file,) = capsys.readouterr(), tmp_path.glob("out/*/predictions.csv")
    assert f"Wrote out/{file.parent.name}/predictions.csv" in shown.out and "Labelling" in shown.err
    assert pd.read_csv(file).iloc[:, 1].tolist() == (side * 7).tolist()
    assert failure("predict", "none", "new.csv", "--top-k", "2").startswith("lefa: --top-k needs an Auto")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("report 007 --group 2024 --sheet 1", {"data": "007", "group": "2024", "sheet": "1"}),
        ("report --data=-x --targets=--help", {"data": "-x", "targets": "--help"}),
        (
            "report x --targets \"'a, b',c\" --ignore '[d, e]'",
            {"targets": ["a, b", "c"], "ignore": ["d", "e"]},
        ),
        ("report x --missing NULL --time none", {"missing": "NULL", "time": "none"}),
        ("report x --missing [] --header [1] --n-jobs -1", {"missing": [], "header": [1], "n_jobs": -1}),
        ("report x --minutes none --allowed none", {"minutes": None, "allowed": None}),
        ("report x --kinds year=category --header 3", {"kinds": {"year": "category"}, "header": 3}),
        ("report x --ordered '{\"a b\": [1, 2]}'", {"ordered": {"a b": [1, 2]}}),
        ('report x --multi-select \'{"a": ";"}\'', {"multi_select": {"a": ";"}}),
        ("report x --day-first=false --delimiter ,", {"day_first": False, "delimiter": ","}),
        ("report x --no-verbose --output 'my runs'", {"verbose": False, "output": "my runs"}),
        ("predict m x --use-known --explain=true", {"model": "m", "use_known": True, "explain": True}),
        ("predict m x --precision 0.95 --top-k 3", {"precision": 0.95, "top_k": 3, "output": "out"}),
    ],
)
def test_what_the_function_is_given(monkeypatch, line, expected):
    given = {}
    for name in ("make_report", "predict_file"):
        replace_function(monkeypatch, name, lambda **arguments: given.update(arguments))
    main(shlex.split(line))
    assert {name: given[name] for name in expected} == expected


@pytest.mark.parametrize(("command", "function"), [("report", "make_report"), ("predict", "predict_file")])
def test_every_argument_is_an_option_and_a_parameter_of_the_notebook(command, function, capsys):
    main([command, "--help"])
    words, names = capsys.readouterr().out.split(), set(inspect.signature(getattr(lefa, function)).parameters)
    assert {f"--{name.replace('_', '-')}" for name in names} <= set(words)
    assert set(papermill.inspect_notebook(lefa.notebook_path(command))) == names - {"verbose"}


def test_help_and_a_mistyped_option_need_no_heavy_import():
    command = [sys.executable, "-X", "importtime", "-m", "lefa", "report", "x", "--target", "a"]
    done = subprocess.run(command, capture_output=True, text=True)
    *imports, message = done.stderr.splitlines()
    assert done.returncode == 1 and message.startswith("lefa: Unknown option") and "--targets" in message
    assert not {line.split()[-1] for line in imports} & {"numpy", "pandas", "sklearn", "torch"}


def test_a_bad_file_ends_with_one_line_and_leaves_earlier_runs(tmp_path):
    (earlier := tmp_path / "out/earlier").mkdir(parents=True)
    (earlier / "report.html").write_text("whole")
    (tmp_path / ODD).write_text("x,a\n1,u\n2\n3,v\n")
    message = failure("report", ODD, "--targets", "a")
    assert message.startswith(f"lefa: {ODD}, line 3: 1 value") and "\n" not in message
    assert list(tmp_path.glob("out/*/*")) == [earlier / "report.html"]


def test_a_message_names_an_option_that_can_be_pasted(tmp_path):
    (tmp_path / "t.csv").write_text("x;y,z\n1;2,3\n4;5,6\n")
    assert "--delimiter=';'" in failure("report", "t.csv")
    assert failure("report", "penguins", "--folds", "1").startswith("lefa: --folds must be")
    assert "whole number, not 'many'" in failure("report", "penguins", "--folds", "many")
    assert "no column 'day_first=1'" in failure("report", "penguins", "--targets", "day_first=1")


def test_an_interruption_is_quiet_and_a_fault_keeps_its_traceback(monkeypatch, capsys):
    errors = iter([KeyboardInterrupt, KeyError])

    def fail(**arguments):
        raise next(errors)

    replace_function(monkeypatch, "make_report", fail)
    with pytest.raises(SystemExit, match="130"):
        main(["report", "penguins"])
    assert "Interrupted" in capsys.readouterr().err
    with pytest.raises(KeyError):
        main(["report", "penguins"])


def test_mekas_unlabelled_music_is_refused_for_a_report_and_then_labelled(format_files, tmp_path):
    labelled, unlabelled = str(format_files / "Music.arff"), str(format_files / "Music_missing_classes.arff")
    assert "Music_missing_classes.arff has no known label" in failure("report", unlabelled, *QUICK)
    main(["report", labelled, *QUICK])
    main(["predict", "out/latest", unlabelled])
    (file,) = tmp_path.glob("out/*/predictions.csv")
    table, music = pd.read_csv(file), lefa.read_table(labelled)
    assert (table[list(music.Y)] == "?").all(axis=None)
    expected = lefa.BinaryRelevance().fit(music.X, music.Y).predict(table[list(music.X)])
    assert np.array_equal(table.filter(like="_predicted"), expected)


def test_the_notebooks_are_found_by_name():
    assert lefa.notebook_path("Predict.ipynb").samefile(NBS / "run/predict.ipynb")
    with pytest.raises(ValueError, match="Valid names: report, predict"):
        lefa.notebook_path("speed")


def test_the_notebooks_run_under_papermill(tmp_path):
    quick = {"methods": "BR", "folds": 2, "minutes": "none"}
    run = run_notebook("run/report", tmp_path, targets="species,sex", group="none", **quick)
    settings = json.loads((tmp_path / "out/latest/parameters.json").read_text())
    assert (settings["targets"], settings["minutes"], settings["group"]) == (["species", "sex"], None, "none")
    assert "Report: out/" in run.text and not [one for one in run.outputs if one.get("name") == "stderr"]
    run_notebook("run/predict", tmp_path, use_known="false")
    (file,) = tmp_path.glob("out/*/predictions.csv")
    assert pd.read_csv(file).filter(like="_predicted").shape == (344, 2)
