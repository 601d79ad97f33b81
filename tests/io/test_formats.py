"""read_table on text tables, workbooks and Parquet, as people and their programs save them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import tracemalloc
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt
from pandas.testing import assert_frame_equal
from scipy.io import savemat
from tables import one_column, values, workbook

from lefa import MajorityClassifier, load_dataset, make_report, predict_file, read_table
from lefa.data.table import read_like

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

PENGUINS = load_dataset("penguins")
TABLE = PENGUINS.X.join(PENGUINS.Y)
TARGETS = list(PENGUINS.Y)
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


ROWS = [list(TABLE), *map(values, TABLE.to_numpy())]
GERMAN = "Pinguinzählung;;;;;;\r\n\r\n" + TABLE.to_csv(sep=";", decimal=",", index=False)
SAVED_AS = {
    "semicolons, decimal commas, a title": GERMAN,
    "tabs": CLEAN.replace(",", "\t"),
    "vertical bars": CLEAN.replace(",", "|"),
    "quoted decimal commas": TABLE.to_csv(decimal=",", index=False),
    "a sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "a BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title rows": "Census of species, by island\nExported,2009-12-01\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,,,,\n", 9),
    "spaces round names and values": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "everything quoted": TABLE.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "a repeated header": CLEAN.replace("\n", f"\n{HEADER}\n", 3),
    "a row of units": f"{HEADER}\nmm,mm,mm,(grams),,,\n{BODY}",
    "a footnote": CLEAN + ",,,,,,\nSource: Palmer Station,,,,,,\n",
    "comments": f"# Palmer Station\n{CLEAN}# 344 rows\n",
    "a code fence": f"```csv\n{CLEAN}```\n",
    "Markdown": f"{HEADER}\n{','.join(['---'] * 7)}\n{BODY}".replace(",", " | "),
    "NA for gaps": TABLE.to_csv(index=False, na_rep="NA"),
    "Weka's gaps": TABLE.to_csv(index=False, na_rep="?"),
    "German Excel's errors": TABLE.to_csv(index=False, sep=";", decimal=",", na_rep="#NV"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(table=CLEAN),
    "xlsx": workbook(Birds=ROWS),
    "xlsx, a later sheet": workbook(About=[["a", "b"], [1, 2]], Birds=[["Census"], [], *ROWS]),
    "xlsx, not in the corner": workbook(Birds=[[], *([None, *row] for row in ROWS)]),
    "xlsx, with totals": workbook(Birds=[*ROWS, ["Total", None, None, TABLE["body_mass_g"].sum()]]),
    "Parquet": TABLE.to_parquet(),
    "JSON Lines": TABLE.to_json(orient="records", lines=True),
    "JSON": TABLE.to_json(orient="records", indent=2),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_penguins_are_the_same_however_they_are_saved(read, way):
    data = read(SAVED_AS[way], TARGETS)
    assert_frame_equal(data.X, PENGUINS.X, check_exact=True)
    assert_frame_equal(data.Y, PENGUINS.Y)
    np.testing.assert_equal(data.splits, PENGUINS.splits)
    assert json.loads(json.dumps(data.reading)) == data.reading


def test_the_notes_say_what_was_found_and_dropped(read):
    notes = " ".join(read(GERMAN.encode("cp1252"), TARGETS, ignore="BODY MASS G", encoding="cp1252").notes)
    for fact in [
        "Windows-1252",
        "semicolons",
        "1 title row",
        "decimal comma",
        "11 labels",
        "out 'body_mass_g'",
    ]:
        assert fact in notes


@pytest.mark.parametrize(
    "text",
    [
        '"","x","y"\n"1",1.5,"LOW"\n"2",1e+05,NA\n"3",2,"HIGH"\n',
        '"";"x";"y"\n"1";1,5;"LOW"\n"2";1e+05;NA\n"3";2;"HIGH"\n',
        '"x" "y"\n"1" 1.5 "LOW"\n"2" 1e+05 NA\n"3" 2 "HIGH"\n',
        '"x"\t"y"\n"1"\t1.5\t"LOW"\n"2"\t1e+05\tNA\n"3"\t2\t"HIGH"\n',
        ",x,y\n0,1.5,LOW\n1,100000.0,\n2,2.0,HIGH\n",
        "     x    y \n   1.5  LOW \n100000    ? \n     2 HIGH \n",
    ],
    ids=["write.csv", "write.csv2", "write.table", "write.table with tabs", "pandas", "aligned"],
)
def test_what_r_and_pandas_write(read, text):
    data = read(text)
    assert values(data.X["x"]) == [1.5, 100000, 2]
    assert values(data.Y["y"]) == ["LOW", None, "HIGH"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('x,y\n1,"two\r\nlines"\n2,"a, ""b"""\n', ["two\nlines", 'a, "b"']),
        ("x,y\n1,'big, shy'\n2,'it\\'s'\n", ["big, shy", "it's"]),
        ("x,y\n1,O'Brien\n2,'90s\n", ["O'Brien", "'90s"]),
        ('"x","y"\n1,"say \\"hi\\""\n2,"b"\n', ['say "hi"', "b"]),
        ('x,y\n1,"say \\"hi\\""\n2,"5\\" pipe"\n', ['say "hi"', '5" pipe']),
        ('x,y\n1,"C:\\"\n2,"a\\""b"\n', ["C:\\", 'a\\"b']),
        ('x,y\n1,12" pipe\n2,C:\\\n', ['12" pipe', "C:\\"]),
        ('x,y\n1,="007"\n2,="012"\n', ["007", "012"]),
        ("x,y\n1,<script>\n2,=1+1\n", ["<script>", "=1+1"]),
    ],
)
def test_quotes_and_markup(read, text, expected):
    assert values(read(text).Y["y"]) == expected


def test_a_sheet_or_header_can_be_named(read):
    book = workbook(Old=[["x", "y"], [1, "a"]], New=[["x", "y"], [2, "b"]])
    assert [read(book, sheet=sheet).Y["y"][0] for sheet in (None, "new", 1)] == ["a", "b", "b"]
    assert values(read("1,a\n2,b\n", "x2", header=0).Y["x2"]) == ["a", "b"]
    assert values(read("x,y\nz,y\n1,a\n", header=2).X["z"]) == [1]


def test_a_last_row_named_total_is_data_unless_it_adds_up(read):
    assert len(read("firm,x,y\nBP,1,a\nEni,2,b\nTotal,9,a\n").X) == 3
    assert len(read("firm,x,y\nBP,1,a\nEni,2,b\nTotal,3,\n").X) == 2


REFUSALS = {
    "empty": (b"", {}, "is empty"),
    "only blank lines": ("\n \n", {}, "is empty"),
    "only a header": ("x,y\n", {}, "no rows below its header"),
    "a short row": ("x,z,y\n1,2,a\n3\n4,5,b\n", {}, "line 3: 1 value, but the table has 3"),
    "a long row": ('x,y\n"1\n",a\n2,5,b\n', {}, "line 4: 3 values, but the table has 2"),
    "unquoted decimal commas": ("x,y\n1,5,a\n2,5,b\n", {}, "line 2: 3 values"),
    "cut in a row": ("x,z,y\n1,2,a\nbig bi", {}, "line 3: .*cut short"),
    "cut in a quote": ('x,y\n1,a\n2,"b', {}, "line 3: a quote is opened"),
    "a stray quote": ('x,y\n1,"a\n2,"b\n', {}, "line 2: a quote is opened"),
    "cut UTF-16": ("x,y\n1,a\n".encode("utf-16")[:-1], {}, "line 2: .*cut short"),
    "cut gzip": (SAVED_AS["gzip"][:-20], {}, "damaged or cut short"),
    "cut xlsx": (SAVED_AS["xlsx"][:-200], {}, "damaged or cut short"),
    "cut Parquet": (SAVED_AS["Parquet"][:-20], {}, "damaged or cut short"),
    "binary": (np.random.default_rng(0).bytes(3000), {}, "binary file"),
    "xls": (b"\xd0\xcf\x11\xe0" + bytes(99), {}, "damaged"),
    "a web page": ("<!DOCTYPE html><p>Sign in", {}, "web page"),
    "cut JSON": ('{"x": 1, "y": 2}\n{"x": 1', {}, "line 2: this is not a table in JSON"),
    "an archive": (zipped(a="x,y", b="x,y"), {}, "archive of 2 files"),
    "a mistyped target": ("x,species\n1,a\n", {"targets": "speceis"}, "Did you mean 'species'"),
    "a repeated target": ("x,y,y\n1,a,b\n", {}, "several columns named 'y'"),
    "a target in two cases": ("x,Ab,aB\n1,a,b\n", {"targets": "ab"}, "any of 'Ab', 'aB'"),
    "no targets": ("x,y\n1,a\n", {"targets": None}, "Set targets to some of 'x', 'y'"),
    "no such sheet": (SAVED_AS["xlsx"], {"sheet": "Fish"}, "one of 'Birds'"),
    "a word among numbers": (one_column([*range(20), "lost"]), {}, "line 22: column 'x' holds 'lost'"),
}


@pytest.mark.parametrize("fault", REFUSALS)
def test_a_refusal_names_the_file_and_the_cause(read, fault):
    content, options, message = REFUSALS[fault]
    with pytest.raises(ValueError, match=rf"^my table\.csv.*{message}"):
        read(content, **options)


def test_a_missing_file_or_a_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        read_table(tmp_path / "absent.csv", "y")
    with pytest.raises(IsADirectoryError, match="is a folder"):
        read_table(tmp_path, "y")


def matlab(features):
    file = io.BytesIO()
    savemat(file, {"data": {"norm": features}, "target": np.ones((len(features), 1))}, do_compression=True)
    return file.getvalue()


@pytest.mark.parametrize(
    ("limit", "size"), [("COLUMNS", 6), ("ROWS", 300), ("CELLS", 2000), ("FILE_BYTES", 4000)]
)
@pytest.mark.parametrize("way", ["gzip", "xlsx", "Parquet", "ARFF", "mat", "Proben1"])
def test_every_format_keeps_the_limits_and_they_can_be_raised(read, monkeypatch, way, limit, size):
    attributes = "".join(f"@attribute {name} string\n" for name in TABLE)
    counts = "bool_in=0\nreal_in=6\nbool_out=1\nreal_out=0\n"
    counts += "training_examples=340\nvalidation_examples=0\ntest_examples=4\n"
    content, targets = {
        "ARFF": (f"@relation r\n{attributes}@data\n{BODY}", TARGETS),
        "mat": (matlab(np.zeros((344, 6))), None),
        "Proben1": (counts + ("0.125 " * 6 + "1\n") * 344, None),
    }.get(way) or (SAVED_AS[way], TARGETS)
    monkeypatch.setenv(f"LEFA_MAX_{limit}", str(size))
    with pytest.raises(ValueError, match=rf"my table\.csv.*LEFA_MAX_{limit}"):
        read(content, targets)
    monkeypatch.setenv(f"LEFA_MAX_{limit}", "1e6")
    assert len(read(content, targets).X) == 344


@pytest.mark.parametrize("way", ["gzip", "zip", "mat"])
def test_a_file_past_the_limit_is_refused_before_it_is_unpacked(read, monkeypatch, way):
    zeros = np.zeros((5_000_000, 1))
    pack = {"gzip": gzip.compress, "zip": lambda array: zipped(table=array.tobytes()), "mat": matlab}
    content = pack[way](zeros)
    monkeypatch.setenv("LEFA_MAX_FILE_BYTES", "2e6")
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="once decompressed"):
            read(content)
        assert tracemalloc.get_traced_memory()[1] < zeros.nbytes / 3
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("way", ["everything quoted", "gzip", "xlsx", "Parquet", "mat"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(read, way):
    whole = matlab(np.eye(9)) if way == "mat" else SAVED_AS[way]
    whole, rng = whole.encode()[:900] if isinstance(whole, str) else whole, np.random.default_rng(0)
    for at in rng.integers(len(whole), size=15):
        for content in (whole[:at], whole[:at] + rng.bytes(1) + whole[at + 1 :]):
            try:
                with warnings.catch_warnings(action="ignore"):
                    assert len(read(content, None if way == "mat" else TARGETS).Y)
            except ValueError as error:
                assert "my table.csv" in str(error)


@pytest.mark.parametrize("result", ["none", "zero"])
def test_a_formula_that_was_never_calculated_is_refused_if_its_column_is_used(read, write, result):
    rows, file = [["n", "twice", "y"], [1, "=A2*2", "a"], [2, "=A3*2", "b"]], io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for i, row in enumerate(rows):
            sheet.write_row(i, 0, row)
    content = workbook(Sheet=rows) if result == "none" else file.getvalue()
    with pytest.raises(ValueError, match=r"my table\.csv, row 2: column 'twice'.*never calculated"):
        read(content)
    reading = read("n,twice,y\n1,2,a\n").reading
    with pytest.raises(ValueError, match=r"'twice'.*never calculated"):
        read_like(write(content), reading)
    assert values(read(content, ignore="twice").X["n"]) == [1, 2]
    assert values(read_like(write(content), reading, needed=["n"])[1]["twice"]) == ["=A2*2", "=A3*2"]


def test_results_errors_and_control_characters_in_a_workbook(read):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "y"])
        for i, (result, label) in enumerate([(0, "open\r"), (5, "open"), ("#DIV/0!", "a\r\nb")], start=1):
            sheet.write_formula(i, 0, "=Z1", None, result)
            sheet.write(i, 1, label)
    data = read(file.getvalue())
    assert (values(data.X["x"]), values(data.Y["y"])) == ([0, 5, None], ["open", "open", "a\nb"])


POLL = pd.DataFrame({"age": [31.0, 58, 90, 44], "y": [2.0, 1, 9, 3]})
POLL_LABELS = {"age": {90: "90 or older"}, "y": {1: "Low", 2: "Médium", 3: "High"}}


def test_spss_labels_orders_and_missing_codes(tmp_path):
    declared = {"missing_ranges": {"y": [9]}, "variable_measure": {"y": "ordinal"}}
    pyreadstat.write_sav(POLL, tmp_path / "a.sav", variable_value_labels=POLL_LABELS, **declared)
    data = read_table(tmp_path / "a.sav", "y")
    assert (values(data.X["age"]), values(data.Y["y"])) == ([31, 58, 90, 44], ["Médium", "Low", None, "High"])
    assert list(data.Y["y"].cat.categories) == ["Low", "Médium", "High"]
    pyreadstat.write_sav(POLL[2:3], tmp_path / "b.sav", variable_value_labels=POLL_LABELS, **declared)
    assert values(read_like(tmp_path / "b.sav", data.reading)[0].X["age"]) == [90]


def test_statas_labels_and_missing_codes(tmp_path):
    declared = {"variable_value_labels": POLL_LABELS, "missing_user_values": {"y": ["a"]}}
    pyreadstat.write_dta(POLL.assign(y=[2, 1, "a", 3]), tmp_path / "a.dta", **declared)
    assert values(read_table(tmp_path / "a.dta", "y").Y["y"]) == ["Médium", "Low", None, "High"]


@pytest.mark.parametrize("index", [["C-7", "C-3"], pd.RangeIndex(100, 102)], ids=["codes", "a run"])
def test_a_parquet_index_is_no_feature_and_is_kept_in_the_predictions(write, tmp_path, index):
    path = write(pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}, index).to_parquet(), "new.parquet")
    data = read_table(path, "y")
    assert list(data.X) == ["x"]
    folder = predict_file(MajorityClassifier().fit(data.X, data.Y), path, output=tmp_path).folder
    assert pd.read_csv(folder / "predictions.csv")["index"].tolist() == list(index)
    assert pd.read_parquet(folder / "predictions.parquet").index.tolist() == list(index)


def test_a_formula_with_no_result_in_opendocument(read):
    file = io.BytesIO()
    pd.DataFrame({"n": [1, 2], "x": [5, 77], "y": ["a", "b"]}).to_excel(file, engine="odf", index=False)
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    cell = rb'<table:table-cell [^>]*"77".*?</table:table-cell>'
    parts["content.xml"] = re.sub(
        cell, b'<table:table-cell table:formula="of:=[.A3]"/>', parts["content.xml"]
    )
    with pytest.raises(ValueError, match="row 3: column 'x' holds a formula"):
        read(zipped(**parts))


def test_a_column_of_formulas_with_no_result_in_an_old_workbook(read):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Sheet")
    for i, row in enumerate(
        [["n", "twice", "spare", "y"], *([n, xlwt.Formula("A2*2"), "", "a"] for n in (1, 2))]
    ):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    book.save(file)
    with pytest.raises(ValueError, match=r"row 2: column 'twice'.*never calculated"):
        read(file.getvalue())
    assert values(read(file.getvalue(), ignore="twice").X["n"]) == [1, 2]


def test_huge_cells_are_read_in_threads_and_the_csv_modules_limit_stays(write):
    limit, long = csv.field_size_limit(), "word " * 40_000 + "end"
    path = write(f"note,y\n{long},a\nshort text,b\n")
    with ThreadPoolExecutor(4) as pool:
        notes = list(pool.map(lambda _: read_table(path, "y").X["note"].tolist(), range(8)))
    assert notes == [[long, "short text"]] * 8 and csv.field_size_limit() == limit


def test_an_arff_files_weights_count_in_its_report(write):
    header = "@relation 'r: -C -1'\n@attribute x real\n@attribute y {a,b}\n@data\n"
    rows = "".join(f"{i % 2}.5,a\n" if i % 3 else f"{i % 2}.5,b,{{18}}\n" for i in range(60))
    report = make_report(write(header + rows, "t.arff"), methods="BR", folds=2, minutes=None, verbose=False)
    assert report.scores.loc["Majority", "hamming"] == pytest.approx(18 * 20 / (18 * 20 + 40))
