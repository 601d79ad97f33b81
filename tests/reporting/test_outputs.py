"""A run's folder, `latest`, and what a spreadsheet finds in the files that lefa writes."""

import csv
import datetime
import multiprocessing
import os
import shutil
import signal
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from lefa import BinaryRelevance, predict_file, read_table
from lefa.core.formulas import guard, unguard
from lefa.evaluation.tables import export_table
from lefa.reporting.outputs import link_latest, publish
from lefa.reporting.workbook import open_workbook

FORMULAS = ["=1+1", "@SUM(1)", "-2+3", "+A1", "-cmd|' /C calc'!A0", "'=1+1"]
NUMBERS = ["-3", "+4", "-0.5", "-1e-05", "-.5", "+1.5E+3"]


def publish_run(out, text, last=None):
    def write(files):
        (files / "report.html").write_text(text)
        (last or partial(Path.write_text, data=text))(files / "model.lefa")

    folder = publish(out, "my data", write)
    link_latest(folder)
    return folder


def visible(out):
    files = (file for file in out.glob("[!.]*/*") if file.parent.name != "latest")
    return {file.relative_to(out): file.read_text() for file in files}


def test_a_failed_write_leaves_earlier_runs_whole_and_nothing_else(tmp_path):
    first = publish_run(tmp_path, "first")
    before = visible(tmp_path)

    def disk_full(path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match=r"No space left on device\. Earlier results are untouched"):
        publish_run(tmp_path, "second", disk_full)
    assert visible(tmp_path) == before and sorted(tmp_path.iterdir()) == [tmp_path / "latest", first]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_and_runs_at_once_leave_every_folder_whole(tmp_path):
    publish_run(tmp_path, "first")
    context = multiprocessing.get_context("fork")
    together = context.Barrier(3)

    def finish_together(path):
        path.write_text(path.with_name("report.html").read_text())
        together.wait(60)

    lasts = {"killed": lambda path: os.kill(os.getpid(), signal.SIGKILL)} | dict.fromkeys(
        "abc", finish_together
    )
    runs = [context.Process(target=publish_run, args=(tmp_path, text, last)) for text, last in lasts.items()]
    for run in runs:
        run.start()
    for run in runs:
        run.join()
    assert [run.exitcode for run in runs] == [-signal.SIGKILL, 0, 0, 0]
    files = visible(tmp_path)
    assert sorted(files.values()) == sorted(2 * ["a", "b", "c", "first"])
    assert all(text == files[path.with_name("report.html")] for path, text in files.items())
    assert (tmp_path / "latest" / "model.lefa").read_text() in ("a", "b", "c")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_next_run_removes_a_killed_runs_draft_and_spares_a_living_ones(tmp_path):
    arguments = (tmp_path, "killed", lambda path: os.kill(os.getpid(), signal.SIGKILL))
    killed = multiprocessing.get_context("fork").Process(target=publish_run, args=arguments)
    killed.start()
    killed.join()
    assert [file.read_text() for file in tmp_path.glob(".*/*/report.html")] == ["killed"]

    def let_another_run_finish(path):
        publish_run(tmp_path, "inner")
        path.write_text("outer")

    publish_run(tmp_path, "outer", let_another_run_finish)
    assert sorted(visible(tmp_path).values()) == ["inner", "inner", "outer", "outer"]
    assert not list(tmp_path.glob(".*"))


def test_somebodys_own_latest_is_left_alone(tmp_path):
    (tmp_path / "latest").write_text("mine")
    link_latest(publish(tmp_path, "../..", lambda files: (files / "report.html").touch()))
    assert (tmp_path / "latest").read_text() == "mine" and len(list(tmp_path.glob("run-*"))) == 1


def test_latest_is_the_newest_after_a_copy_that_followed_links(tmp_path):
    (tmp_path / "out").mkdir()
    publish_run(tmp_path / "out", "old")
    for name, extra in [("plain", []), ("annotated", ["my notes"])]:
        out = shutil.copytree(tmp_path / "out", tmp_path / name)
        for text in extra:
            (out / "latest/notes.txt").write_text(text)
        publish_run(out, "new")
        assert (out / "latest/model.lefa").read_text() == "new"
        assert sorted(visible(out).values()) == extra + 2 * ["new"] + (4 if extra else 2) * ["old"]


def test_latest_is_the_newest_on_a_system_without_links(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(1, "Operation not permitted")

    publish_run(tmp_path, "linked")
    monkeypatch.setattr(os, "symlink", refuse)
    for text in ("first", "second"):
        publish_run(tmp_path, text)
        assert (tmp_path / "latest/model.lefa").read_text() == text
    assert sorted(visible(tmp_path).values()) == sorted(2 * ["first", "linked", "second"])


def cells_of(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("'=+-@1a. \t", max_size=6))
def test_a_guard_comes_off_again(text):
    assert unguard([guard(text)]) == [text] and not guard(text).lstrip().startswith(("=", "@"))


def test_an_exported_table_stays_text_and_reads_back(tmp_path):
    table = pd.DataFrame({"=label": pd.Categorical(FORMULAS), "-x": NUMBERS, "n": range(-3, 3)})
    export_table(table, tmp_path / "t.csv")
    header, *rows = cells_of(tmp_path / "t.csv")
    assert header == ["'=label", "'-x", "n"]
    assert rows == [[f"'{text}", number, str(n)] for text, number, n in table.to_numpy()]
    data = read_table(tmp_path / "t.csv", "=label", types={"=label": "category"})
    assert data.Y["=label"].tolist() == FORMULAS and data.X["-x"].tolist() == list(map(float, NUMBERS))


def test_predictions_stay_text_and_can_be_predicted_again(tmp_path):
    X, Y = pd.DataFrame({"@note": FORMULAS * 5, "x": NUMBERS * 5}), pd.DataFrame({"=y": FORMULAS[:2] * 15})
    model = BinaryRelevance().fit(X.astype({"x": float}), Y)
    X[:5].join(Y).to_csv(tmp_path / "new.csv", index=False)
    first = predict_file(model, tmp_path / "new.csv", output=tmp_path).folder / "predictions.csv"
    header, *rows = cells_of(first)
    assert header[:5] == ["'@note", "x", "'=y", "'=y_predicted", "'=y_confidence"]
    assert [row[:4] for row in rows] == [[f"'{a}", x, f"'{y}", f"'{y}"] for a, x, y in X[:5].join(Y).values]
    again = predict_file(model, first, output=tmp_path)
    assert again.scores["hamming"] == 1
    assert [row[:6] for row in cells_of(again.folder / "predictions.csv")] == [header, *rows]
    assert (
        read_table(first.with_suffix(".xlsx"), "=y_predicted").Y.iloc[:, 0].tolist() == Y["=y"][:5].tolist()
    )


def test_a_cell_too_long_for_a_workbook_is_marked_and_reported(tmp_path):
    model = BinaryRelevance().fit(pd.DataFrame({"x": range(10)}), pd.DataFrame({"y": list("aaaaabbbbb")}))
    texts = ["a" * 40_000, "🐧" * 20_000, "b" * 32_767]
    pd.DataFrame({"x": [1, 2, 3], "note": texts}).to_csv(tmp_path / "new.csv", index=False)
    result = predict_file(model, tmp_path / "new.csv", output=tmp_path)
    assert "cut short" in " ".join(str(result).split()) and "cut short" in result._repr_html_()
    assert [row[1] for row in cells_of(result.folder / "predictions.csv")[1:]] == texts
    _, *cut, whole = (cell.value for cell in load_workbook(result.folder / "predictions.xlsx").active["B"])
    assert whole == texts[2]
    assert all("cut short" in text and len(text.encode("utf-16-le")) <= 2 * 32_767 for text in cut)


def test_a_workbook_holds_no_formula_and_changes_no_value(tmp_path):
    texts = ["=1+1", "{=1}", "#N/A", "007", "1234567890123456789", "1,10", "1.5", "+44", "1e5", "-0", "1\n"]
    texts += ["<r>&</r>", "http://a.b", " a\r\nb ", "bell\a", "_x0041_"]
    day = datetime.datetime(2024, 3, 4, 14, 32)
    times = [day, pd.Timestamp(day), day.time(), datetime.timedelta(hours=30)]
    others = ["39,1", "-3", 2**62, 1, True, None, day.date(), datetime.date(1850, 1, 2)]
    with open_workbook(tmp_path / "t.xlsx", pd.DataFrame({"=a": texts}), decimal=",") as add_rows:
        for cells in (texts, times, others):
            add_rows(pd.DataFrame({"=a": cells}))
    cells = [(cell.value, cell.data_type) for (cell,) in load_workbook(tmp_path / "t.xlsx").active]
    assert [(unescape(text), kind) for text, kind in cells[:17]] == [(text, "s") for text in ["=a", *texts]]
    assert cells[17:21] == [(time, "d") for time in times]
    assert cells[21:26] == [(39.1, "n"), (-3, "n"), (str(2**62), "s"), (1, "n"), (True, "b")]
    assert cells[26:] == [(None, "n"), (datetime.datetime(2024, 3, 4), "d"), ("1850-01-02", "s")]


def test_a_workbook_has_a_frozen_header_a_filter_and_room_for_its_cells(tmp_path):
    table = pd.DataFrame({"n": [1, 2], "species_confidence": [0.5, 1], "text": ["word " * 99, "a"]})
    with open_workbook(tmp_path / "t.xlsx", table, decimal=None) as add_rows:
        add_rows(table)
        add_rows(table)
    sheet = load_workbook(tmp_path / "t.xlsx").active
    assert (sheet.freeze_panes, sheet.auto_filter.ref, sheet["A1"].font.bold) == ("A2", "A1:C5", True)
    assert [int(sheet.column_dimensions[letter].width) for letter in "ABC"] == [8, 22, 50]
    assert load_workbook(tmp_path / "t.xlsx", read_only=True).active.calculate_dimension() == "A1:C5"
