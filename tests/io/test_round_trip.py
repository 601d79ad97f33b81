"""A table that is written in any format and read back loses no row and no class."""

import csv
import warnings
from functools import partial

import pandas as pd
import pyreadstat
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import values

from lefa import MajorityClassifier, predict_file, read_table


def write_xls(table, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for i, row in enumerate([list(table), *table.to_numpy()]):
        for j, value in enumerate(values(row)):
            sheet.write(i, j, value)
    book.save(path)


def write_arff(table, path):
    def spell(value):
        escapes = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n"})
        return "?" if value is None else f"'{str(value).translate(escapes)}'"

    lines = ["@relation r", *(f"@attribute {n} {'real' if n == 'x' else 'string'}" for n in table), "@data"]
    path.write_text(
        "\n".join(lines + [",".join(map(spell, values(row))) for row in table.to_numpy()]), "utf-8"
    )


WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "de.csv": lambda table, path: table.to_csv(path, index=False, sep=";", decimal=",", encoding="utf-8-sig"),
    "tsv": lambda table, path: table.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "csv.gz": lambda table, path: table.to_csv(path, index=False, sep="|", quoting=csv.QUOTE_ALL),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "parquet": lambda table, path: table.to_parquet(path),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "ods": lambda table, path: table.to_excel(path, index=False),
    "xls": write_xls,
    "arff": write_arff,
    "sav": pyreadstat.write_sav,
    "dta": lambda table, path: table.to_stata(path, write_index=False, version=118),
    "xpt": pyreadstat.write_xport,
}

# Text that looks like a footnote, a header or a file's own syntax.
MARGINAL = st.sampled_from(
    ["Note: see above", "* urgent", "Checked by:", "# 3 rows", "-----", "note", "kind"]
)
WORDS = st.text("abé€ ,;|\n\"'\\%{}=<", max_size=6).map(lambda text: f"w{' '.join(text.split())}w")
NOTES = MARGINAL | WORDS | st.just("a long line\nof many words, " * 4 + "and so on")
NUMBERS = st.none() | st.integers(-4000, 4000).map(lambda n: n / 4)
CLASSES = st.none() | st.sampled_from(["red", "dark blue", "grün", "a, b", "1st", "Total"])


@pytest.mark.parametrize("ending", WRITERS)
@settings(derandomize=True, database=None, deadline=None, max_examples=12)
@given(rows=st.lists(st.tuples(NOTES, NUMBERS, CLASSES), min_size=2, max_size=8))
def test_no_row_and_no_class_is_lost(tmp_path_factory, ending, rows):
    rows = [("the first", 0.5, "red"), *rows]
    path = tmp_path_factory.getbasetemp() / f"round trip.{ending}"
    table = pd.DataFrame(rows, columns=["note", "x", "kind"])
    WRITERS[ending](table.fillna({"kind": ""}) if ending in ("dta", "xpt", "sav") else table, path)
    with warnings.catch_warnings(action="ignore"):  # of a target that may be a tick box, or lists
        data = read_table(path, "kind", types={"note": "category", "kind": "category"})
    assert [tuple(values(row)) for row in data.X.join(data.Y).to_numpy(object)] == rows


@pytest.mark.parametrize("ending", ["jsonl", "ods", "xls", "sav", "dta", "xpt"])
def test_every_row_gets_a_prediction(tmp_path, ending):
    days = pd.to_datetime(["2024-03-01", "2024-03-02", "2024-04-30"])
    table = pd.DataFrame({"ring": ["007", "012", "013"], "x": [1.5, None, 3], "kind": ["a", "b", "a"]})
    WRITERS[ending](
        table.assign(day=days.astype(str) if ending in ("jsonl", "xls") else days),
        path := tmp_path / f"t.{ending}",
    )
    data = read_table(path, "kind")
    assert data.X["day"].tolist() == list(days)
    result = predict_file(MajorityClassifier().fit(data.X, data.Y), path, output=tmp_path)
    for read, name in [
        (pd.read_csv, "predictions.csv"),
        (partial(pd.read_excel, engine="openpyxl"), "predictions.xlsx"),
    ]:
        found = read(result.folder / name, dtype={"ring": str})
        pd.testing.assert_frame_equal(found[list(table)], table)
        assert found["kind_predicted"].tolist() == ["a"] * 3
