"""Label a file, correct it, learn from the corrections, and see whether that helped."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from lefa import AutoMDCClassifier, BinaryRelevance, load, load_dataset, make_report, predict_file, read_table
from lefa.auto import task
from lefa.reporting import pieces, trial
from lefa.reporting.command import main
from lefa.reporting.study import prepare_study

QUICK = {"methods": "BR", "folds": 2, "minutes": None, "verbose": False}
TOPICS = {"billing": "invoice", "=repairs": "broken", "007": "password", "delivery": "parcel"}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tickets(n, topics=tuple(TOPICS), seed=0):
    """A word in the text gives the queue, and the days waited give the priority."""
    rng = np.random.default_rng(seed)
    queue, days = rng.choice(topics, n), rng.uniform(0, 10, n).round(3)
    words = "please help with my new old big small blue today".split()
    text = [" ".join([*rng.choice(words, 5), TOPICS[one]]) for one in queue]
    return pd.DataFrame({"text": text, "days": days, "queue": queue, "priority": 1 + (days > 5)})


def words_of(thing):
    return " ".join(html.unescape(re.sub("<.*?>", "", str(thing))).split())


def drop_downs(book):
    """By column's name: its number, and the classes that it offers."""
    sheet, found = book["predictions"], {}
    for rule in sheet.data_validations.dataValidation:
        if rule.type == "list":
            (cells,), (name, source) = rule.sqref.ranges, rule.formula1.split("!")
            assert (cells.min_row, cells.max_row) == (2, sheet.max_row)
            offered = np.ravel(book[name][source.replace("$", "")])
            assert {cell.data_type for cell in offered} == {"s"}
            found[sheet.cell(1, cells.min_col).value] = cells.min_col, [cell.value for cell in offered]
    return found


def fill_in(sheet, row, column, text):
    sheet.cell(row, column, text).data_type = "s"  # as in a cell that is formatted as text


def test_the_whole_loop_by_the_command_and_through_the_workbook(tmp_path, capsys):
    """The first table has no request about a delivery, so the first model is unsure of those."""
    first, week, later = tickets(150, list(TOPICS)[:3]), tickets(160, seed=1), tickets(200, seed=2)
    first.to_csv("first.csv", index=False)
    week[["text", "days"]].to_csv("week.csv", index=False)
    later.to_csv("later.csv", index=False)
    settings = ["--targets", "queue,priority", "--methods", "Auto", "--folds", "2", "--minutes", "none"]
    main(["report", "first.csv", *settings])
    old = str((tmp_path / "out/latest").resolve())
    main(["predict", old, "week.csv", "--precision", "0.9", "--output", "week"])

    (file,) = tmp_path.glob("week/*/predictions.xlsx")
    book = load_workbook(file)
    sheet, columns = book["predictions"], drop_downs(book)
    assert {name: set(classes) for name, (_, classes) in columns.items()} == {
        "queue": set(first["queue"]),
        "priority": {"1", "2"},
    }
    answers = pd.read_excel(file, engine="calamine")
    doubted = answers.query("needs_review")["row_confidence"].nsmallest(50).index  # all there is time for
    (tinted,) = {
        rule.formula[0] for one in sheet.conditional_formatting for rule in one.rules if rule.formula
    }
    assert sheet[tinted.replace("2", "1")].value == "needs_review"
    page = words_of(file.with_suffix(".html").read_text("utf-8"))
    shown = [int(row) - 2 for row in re.findall(r"Row (\d+)", page)]
    assert len(shown) == 12 and set(shown) <= set(doubted) and "or else" in page
    assert all(f"Row {i + 2} {week['text'][i]}" in page for i in shown)
    for i in doubted:
        for name, (column, _) in columns.items():
            assert sheet.cell(i + 2, column).number_format == "@"
            fill_in(sheet, i + 2, column, str(week[name][i]))
    book.save(file)

    capsys.readouterr()
    main(["report", "first.csv", str(file), *settings, "--previous", old])
    assert f"On {len(doubted)} rows that neither learned from" in words_of(capsys.readouterr().out)
    new = load("out/latest/model.lefa")
    assert list(new.feature_names_in_) == ["text", "days"] and new.memory_.n_rows == 150 + len(doubted)
    assert [set(classes) for classes in new.classes_] == [set(TOPICS), {1, 2}]
    scores = []
    for model in (old, "out/latest"):
        main(["predict", model, "later.csv"])
        scores.append(float(re.search(r"It gets ([\d.]+)%", words_of(capsys.readouterr().out))[1]))
    assert scores[1] > scores[0] + 5


def test_tick_boxes_and_lists_of_choices_go_round_the_loop():
    x = np.arange(40) % 2
    first = pd.DataFrame({"x": x + np.arange(40) / 100, "plum": np.where(x, "Plum", "")})
    first.assign(trees=np.where(x, "oak;elm", "oak")).to_csv("first.csv", index=False)
    settings = {"targets": "plum,trees", "multi_select": "trees"}
    pd.DataFrame({"x": [0.5, 1.5, 0.6]}).to_csv("new.csv", index=False)
    file = (
        predict_file(make_report("first.csv", **settings, **QUICK).model, "new.csv").folder
        / "predictions.xlsx"
    )
    columns = drop_downs(book := load_workbook(file))
    fill_in(book.active, 2, columns["plum"][0], "(blank)")
    fill_in(book.active, 3, columns["trees: elm"][0], "True")
    book.save(file)
    added = prepare_study(["first.csv", file], **settings).data.Y[40:].astype(object)
    assert added.where(added.notna(), None).to_numpy().tolist() == [
        ["(blank)", None, None],
        [None, True, None],
    ]


def test_completed_copies_keep_the_answers_and_the_shares(monkeypatch):
    """A quarter of the people say yes, and nothing tells who. The likeliest answer is always no."""
    monkeypatch.setattr(pieces, "_HEAD_BYTES", 2000)
    monkeypatch.setattr(pieces, "_PIECE_CELLS", 900)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"id": [f"{i:05}" for i in range(900)], "age": rng.integers(18, 80, 900)})
    table["vote"] = pd.Series(rng.choice(["=yes", "no", "no", "no"], 900)).mask(rng.random(900) < 0.5)
    table.to_csv("survey.csv", sep=";", index=False)
    model, blank = (
        AutoMDCClassifier(random_state=0).fit(table[["age"]], table[["vote"]]),
        table["vote"].isna(),
    )

    def copies(**settings):
        folder = predict_file(model, "survey.csv", draws=4, **settings).folder
        return sorted(folder.glob("completed_*.csv"))

    files = copies()
    filled = [pd.read_csv(file, sep=";", dtype={"id": str}).replace("'=yes", "=yes") for file in files]
    for copy in filled:
        assert copy["vote_drawn"].equals(blank) and copy["vote"].notna().all()
        assert copy[list(table)][~blank].equals(table[~blank])
    drawn = np.array([copy["vote"][blank] == "=yes" for copy in filled])
    assert drawn.mean() == pytest.approx((table["vote"][~blank] == "=yes").mean(), abs=0.04)
    assert len({one.tobytes() for one in drawn}) == 4
    assert files[0].read_bytes() == copies()[0].read_bytes() != copies(seed=1)[0].read_bytes()
    with pytest.raises(ValueError, match="is a completed copy"):
        make_report(files[0], "vote")
    with pytest.raises(ValueError, match="draws needs an Auto model"):
        predict_file(BinaryRelevance().fit(table[["age"]], table[["vote"]]), "survey.csv", draws=2)


def test_a_corrected_csv_teaches_only_what_a_person_filled_in():
    first, new = tickets(60), tickets(40, seed=1)
    new[["text", "days"]].to_csv("new.csv", index=False)
    file = predict_file(make_report(first, "queue", ignore="priority", **QUICK).model, "new.csv").folder
    with pytest.raises(ValueError, match=r"has predictions of 'queue' but no labels. Add a column"):
        make_report(file / "predictions.csv", "queue", **QUICK)
    with pytest.raises(ValueError, match=r"predictions.csv has no label to learn from"):
        make_report([first, file / "predictions.csv"], "queue", **QUICK)

    table = pd.read_csv(file / "predictions.csv", dtype=str)
    table["queue"] = new["queue"].where(new["queue"] == "billing")  # one class and blanks, like a tick box
    table.to_csv("checked.csv", index=False)
    n_checked = table["queue"].count()
    with pytest.warns(UserWarning, match="one class"):
        data = read_table("checked.csv", "queue")
        BinaryRelevance().fit(data.X, data.Y)
    assert list(data.X) == ["text", "days"] and data.Y["queue"].count() == n_checked
    assert list(prepare_study(table, "queue").data.X) == ["text", "days"]
    for later in ("checked.csv", table):
        study = prepare_study([first, later], "queue", "priority")
        assert study.data.Y["queue"].tolist() == [*first["queue"], *["billing"] * n_checked]
        assert list(study.data.X) == ["text", "days"]


def test_tables_in_other_dialects_with_other_columns_are_learned_from_together():
    first, later = tickets(40).assign(id=[f"T-{i}" for i in range(40)]), tickets(30, ["007", "delivery"], 1)
    first.to_csv("first.csv", sep=";", decimal=",", index=False)
    later.drop(columns="priority").rename(columns=str.upper).assign(extra=1).to_excel(
        "later.xlsx", index=False
    )
    study = prepare_study(["first.csv", "later.xlsx"], "queue,priority")
    assert study.data.X["days"].tolist() == [*first["days"], *later["days"]]
    assert study.data.Y["priority"].dropna().tolist() == first["priority"].tolist()
    assert study.places.iloc[[0, 40]].to_numpy().tolist() == [["first.csv", 2], ["later.xlsx", 2]]
    assert study.cautions == ["later.xlsx lacks 'id', which its rows have as missing."]
    later[["queue"]].assign(other=1).to_csv("wrong.csv", index=False)
    with pytest.raises(ValueError, match="none of the first table's columns"):
        prepare_study(["first.csv", "wrong.csv"], "queue,priority")


def test_a_saved_model_is_scored_as_it_is_and_never_refitted():
    first, later = tickets(60, ["billing", "007"]), tickets(80, seed=1)
    old = make_report(first, "queue,priority", output="out", **QUICK).model
    report = make_report([first, later], "queue,priority", previous="out/latest", **QUICK)
    score = (old.predict(later) == later[["queue", "priority"]]).to_numpy().mean()
    assert "On 80 rows that neither" in words_of(report) and f"as it is, {score:.1%}" in words_of(report)
    assert "can't be scored" in words_of(make_report(first, "queue,priority", previous=old, **QUICK))
    bare = BinaryRelevance().fit(first[["days"]], first[["priority"]].astype(str))
    text = words_of(make_report(later, "queue,priority", previous=bare, **QUICK))
    score = (bare.predict(later)["priority"].astype(int) == later["priority"]).mean()
    assert "no record of its training rows" in text and f"as it is, {score:.1%}" in text
    for methods in (old, {"old": load("out/latest/model.lefa")}, "Auto,out/latest/model.lefa"):
        with pytest.raises(ValueError, match="give it as previous="):
            make_report(later, "queue", methods=methods)
    with pytest.raises(ValueError, match="previous model needs 'days'"):
        make_report(later, "queue", ignore="days", previous=old)


def test_every_row_of_a_large_table_is_checked_and_shown_under_its_spreadsheet_number(monkeypatch):
    for module in (task, trial):
        monkeypatch.setattr(module, "JUDGED_ROWS", 100)
    table, swapped = tickets(600)[["text", "queue"]], np.arange(20, 600, 50)
    table.loc[swapped, "queue"] = table["queue"].map(dict(zip(TOPICS, np.roll(list(TOPICS), 1), strict=True)))
    table.loc[3, "text"], table.loc[5, "text"] = table["text"][3].replace(" ", "\n"), None
    with open("t.csv", "w") as file:
        file.write("Tickets\n\n" + table.to_csv(index=False))
    report = make_report("t.csv", "queue", output="out", **QUICK | {"methods": "Auto"})
    issues = read_table(report.folder / "label_issues.csv", "label").X
    assert len(report.model.held_out_.codes) < 200 and "checked all 600 rows" in words_of(
        report._repr_html_()
    )
    assert sorted(issues["row"]) == list(swapped + 4)
    assert issues["text"].tolist() == table["text"][issues["row"] - 4].tolist()
    assert f"Row {issues['row'][0]:.0f} {issues['text'][0]}" in words_of(report._repr_html_())


def test_with_weights_only_methods_that_use_them_run_by_default():
    study = prepare_study(tickets(30).assign(w=1.5), "queue", weight="w")
    assert trial.default_methods(study) == ["Auto", "BR", "Linear", "Majority"]


def test_fifty_labels_of_many_classes_make_a_report(benchmark_files):
    clinc = load_dataset("clinc150")
    for seed in range(5):
        batch = clinc.X.join(clinc.Y).sample(50, random_state=seed)
        assert (
            make_report(batch, "intent", ignore="domain", **QUICK).model.predict(batch).notna().all(axis=None)
        )


def test_one_known_class_among_blanks_is_no_tick_box_for_a_model_fitted_in_python():
    first = tickets(60)
    model = AutoMDCClassifier(random_state=0).fit(first[["text"]], first[["queue"]])
    first[["text"]].assign(queue=first["queue"].where(first["queue"] == "billing")).to_csv("new.csv")
    found = pd.read_csv(predict_file(model, "new.csv", use_known=True).folder / "predictions.csv", dtype=str)
    assert found["queue_predicted"].str.lstrip("'").tolist() == first["queue"].tolist()
