"""Survey exports, workbooks and Spark's output, with the habits that mislead a reader."""

import csv
import io
import json
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal
from tables import values, workbook

from lefa import make_report, predict_file, read_table
from lefa.data.table import read_like

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

RECORDS = [[100 + i, 20 + 3 * i, ["tea", "coffee"][i % 2], ["bus", "car", "car"][i % 3]] for i in range(6)]
NAMES = ["Id", "Age?", "Drink?", "Travel?"]
WORDING = ["Response ID", "How old are you?", "What do you drink,\nmost days?", "How do you travel?"]
IMPORT_IDS = [json.dumps({"ImportId": f"QID{j}"}) for j in range(4)]
RESPONSES = ["", "Open-Ended Response", "Response", "Response"]


def text(rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


def sheet(rows):
    return workbook(Sheet=[[None if cell == "" else cell for cell in row] for row in rows])


def table(data):
    return [values(row) for row in data.X.join(data.Y).to_numpy(object)]


@pytest.mark.parametrize("save", [text, sheet])
@pytest.mark.parametrize(
    "under", [[RESPONSES], [WORDING, IMPORT_IDS], [IMPORT_IDS]], ids=["SurveyMonkey", "Qualtrics", "ids"]
)
@pytest.mark.parametrize("n_rows", [1, 6])
def test_header_rows_that_declare_themselves(read, save, under, n_rows):
    data = read(save([NAMES, *under, *RECORDS[:n_rows]]), "Travel?")
    assert (list(data.X), table(data)) == (NAMES[:3], RECORDS[:n_rows])


@pytest.mark.parametrize(
    "first", [["", "", "cocoa", "car"], [99, "", "cocoa", "on my bike"], [99, 5, "Response", "bus"]]
)
def test_an_odd_first_record_is_data(read, first):
    assert len(read(text([NAMES, first, *RECORDS]), "Travel?").X) == 7


def test_header_rows_are_counted_as_rows_and_either_may_name_the_targets(read):
    content = text([NAMES, WORDING, IMPORT_IDS, *RECORDS])
    assert table(read(content, "Travel?", header=[1, 2, 3])) == RECORDS
    assert table(read(content, ["How do you travel?"])) == RECORDS


SPANNED = (
    "Id,Drink?,,Fruit?,,,,\n,Response,Other,Plum,Pear,Fig,Kiwi,Lime\n"
    + "1,tea,,Plum,,Fig,Kiwi,\n2,,milk,,Pear,,,Lime\n" * 2
)


def test_a_question_that_spans_columns_and_its_tick_boxes(read, write):
    with pytest.raises(ValueError, match=r"'Id', 'Drink\?', 'Drink\? - Other', 'Fruit\? - Plum'"):
        read(SPANNED, None)
    with pytest.warns(UserWarning, match="tick box.*types="):
        data = read(SPANNED, ["Fruit? - Plum", "Fruit? - Pear"])
    assert data.Y.to_numpy().tolist() == [["Plum", "(blank)"], ["(blank)", "Pear"]] * 2
    assert_frame_equal(read_like(write(SPANNED), data.reading)[0].Y, data.Y)
    assert (
        read_like(write(SPANNED.replace(",Plum,,", ",,,")), data.reading)[0].Y["Fruit? - Plum"].isna().all()
    )
    settled = read(SPANNED, ["Fruit? - Plum"], types={"Fruit? - Plum": "category"})
    assert values(settled.Y["Fruit? - Plum"]) == ["Plum", None] * 2


def test_a_new_file_loses_the_header_rows_that_training_did(read, write):
    second = ["a", "b", "c", "d"]
    reading = json.loads(json.dumps(read(text([NAMES, second, *RECORDS]), "Travel?", header=[1, 2]).reading))
    for rows in ([NAMES, second, RECORDS[0]], [NAMES[:3], second[:3], RECORDS[0][:3]], [NAMES, RECORDS[0]]):
        assert read_like(write(text(rows)), reading)[0].X.to_numpy().tolist() == [RECORDS[0][:3]]


def test_a_reading_from_the_first_release_still_finds_its_unnamed_columns(write):
    columns = {"Fruit?": {"type": "text"}, "Unnamed: 4": {"type": "text"}, "Drink?": {"type": "text"}}
    dialect = {"header": 1, "format": "csv", "delimiter": ",", "encoding": "utf-8", "decimal": "."}
    reading = {"dialect": dialect, "targets": ["Drink?"], "ignore": [], "missing": None, "columns": columns}
    assert values(read_like(write(SPANNED), reading)[0].X["Unnamed: 4"])[1:3] == [None, "Pear"]


def edited(rows, edit):
    book, file = openpyxl.load_workbook(io.BytesIO(sheet(rows))), io.BytesIO()
    edit(book.active)
    book.save(file)
    return file.getvalue()


def test_merged_cells_all_have_the_value(read):
    def merge(sheet):
        for cells in ["A1:D1", "D3:D6", "B7:C8"]:
            sheet.merge_cells(cells)

    rows = [["A title"], ["n", "a", "b", "y"], *([i, "u", "v", "pq"[i // 4]] for i in range(6))]
    assert table(read(edited(rows, merge))) == [[i, "u", "v", "p"] for i in range(4)] + [
        [i, "u", "u", "q"] for i in (4, 5)
    ]


@pytest.mark.parametrize("address", ["XFD3", "XFD9", "G4"])
def test_a_stray_cell_does_not_widen_the_table(read, monkeypatch, address):
    monkeypatch.setenv("LEFA_MAX_CELLS", "60")
    content = edited([NAMES, *RECORDS], lambda sheet: sheet.__setitem__(address, "oops"))
    data = read(content, "Travel?")
    assert table(data) == RECORDS
    assert any(note.startswith("Skipped 1 ") for note in data.notes)


def test_sparks_timestamps_keep_their_year(read):
    times, file = [datetime(9999, 12, 31), datetime(1, 1, 1), None], io.BytesIO()
    pq.write_table(pa.table({"t": times, "y": [1, 2, 3]}), file, use_deprecated_int96_timestamps=True)
    assert values(read(file.getvalue()).X["t"]) == times


@pytest.mark.parametrize("save", [text, sheet])
@pytest.mark.parametrize("second", [WORDING, ["id", "age", "q1", "q2"]])
def test_words_above_numbers_are_a_header_row_unless_the_user_says_not(read, save, second):
    content = save([NAMES, second, *RECORDS])
    data = read(content, "Travel?")
    assert table(data) == RECORDS and second[0] in data.skipped[0] and "header=[1]" in data.skipped[0]
    assert len(read(content, "Travel?", header=[1]).X) == 7


FOOTERS = {
    "remarks": [["Figures are provisional"], ["Source: field book"]],
    "under the target": [["", "", "", "ask Ann about these ones"]],
    "a rule": [["__________"], ["Panel B"]],
    "a rule and a sum": [["-----"] * 4, ["Total", 165]],
}


@pytest.mark.parametrize("footer", FOOTERS)
@pytest.mark.parametrize("way", ["sheet", "padded", "text"])
def test_what_cannot_be_a_record_is_skipped_and_named(read, footer, way):
    rows = [[*row, *[""] * (4 - len(row))] if way == "padded" else row for row in FOOTERS[footer]]
    data = read((sheet if way == "sheet" else text)([NAMES, *RECORDS, *rows]), "Travel?")
    assert table(data) == RECORDS
    assert all(max(map(str, row), key=len) in data.skipped[-1] for row in rows)


@pytest.mark.parametrize("way", ["sheet", "padded", "text"])
@pytest.mark.parametrize("gap", [[], [[]]], ids=["adjoining", "set off"])
@pytest.mark.parametrize(
    "last", ["My error is:", "* urgent", "Note: it is dark", "-----", "very " * 60 + "slow"]
)
def test_last_rows_with_only_their_text_are_records(read, way, gap, last):
    labelled = [[["no sound", "I cannot log in"][i % 2], "ab"[i % 2], "uv"[i % 2]] for i in range(8)]
    texts = [*(f"a new question, number {i}" for i in range(10)), last]
    rows = [["text", "y", "z"], *labelled, *gap, *([one, *[""] * 2 * (way != "text")] for one in texts)]
    found = values(read((sheet if way == "sheet" else text)(rows), "y,z").X["text"])
    assert found[8:] == (texts[:-1] if (way, last) == ("text", "-----") else texts)


def test_a_thin_last_record_is_data(read):
    assert len(read(sheet([NAMES, *RECORDS, [106], ["", "", "hot milk with honey"]]), "Travel?").X) == 8


@pytest.mark.parametrize("names", [[0, 1, 2], ["a", "b", "c"], ["yes", "no", "maybe"]])
def test_a_record_may_be_like_the_header(read, names):
    rows = [names, names[::-1], [names[0]] * 3, names] * 3
    assert table(read(text([names, *rows]), str(names[2]))) == rows


def test_a_record_does_not_displace_a_header_of_numbers(write):
    reading = read_table(write("0,1,2\n5,6,0\n7,8,1\n"), "2").reading
    assert read_like(write("id,0,1\n2,0,1\n3,1,1\n"), reading)[0].X.to_numpy().tolist() == [[0, 1], [1, 1]]


def test_the_report_and_the_predictions_print_what_was_skipped(write, tmp_path):
    path = write(text([["Panel B"], NAMES, *RECORDS * 4, ["Source: field book"]]))
    report = make_report(path, "Travel?", methods=["majority"], output=None)
    for result in (report, predict_file(report.model, path, output=tmp_path)):
        said = " ".join(str(result).split())
        assert "1 title row: 'Panel B'" in said and "1 footer row: 'Source: field book'" in said


def test_totals_are_found_above_a_remark_that_is_kept(read):
    data = read("firm,x,y\nBP,1,1\nEni,2,1\nShell,4,0\nTotal,7,2\nSource: annual reports,,\n")
    assert values(data.Y["y"]) == [1, 1, 0, None]


@pytest.mark.parametrize("ending", ["ods", "xlsx"])
def test_merged_cells_as_pandas_writes_them(tmp_path, ending):
    frame = pd.DataFrame({"y": list("aabbb"), "n": range(5), "x": 7})
    frame.set_index(["y", "n"]).to_excel(tmp_path / f"t.{ending}")
    assert table(read_table(tmp_path / f"t.{ending}", "y")) == frame[["n", "x", "y"]].to_numpy().tolist()
