"""read_table on the formats that benchmarks come in: ARFF, MATLAB and Proben1."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import sparse
from scipy.io import arff, savemat

from lefa import load_dataset, read_table
from lefa.data.table import read_like

HEAD = "@relation 'r: -C -1'\n@attribute x numeric\n@attribute y {b,a}\n@data\n"
PROBEN1 = (
    "bool_in=0\nreal_in=1\nbool_out=3\nreal_out=0\n"
    "training_examples=2\nvalidation_examples=1\ntest_examples=1\n"
    "0.1 1 0 0\n0.2 0 0 1\n0.3 0 1 0\n0.4 1 0 0\n"
)


@pytest.fixture
def read(tmp_path):
    def read(text, targets=None, name="t.arff"):
        (tmp_path / name).write_text(text, "utf-8")
        return read_table(tmp_path / name, targets)

    return read


def rows(data):
    return [[None if pd.isna(cell) else cell for cell in row] for row in data.X.join(data.Y).to_numpy(object)]


def test_an_omitted_nominal_is_the_first_declared_value(read):
    data = read(HEAD + "{0 2}\n{}\n{0 ?, 1 a}\n3,?\n")
    assert rows(data) == [[2, "b"], [0, "b"], [None, "a"], [3, None]]
    assert isinstance(data.X["x"].dtype, pd.SparseDtype)


def test_quoted_values_and_question_marks(read):
    head = "@relation r\n@attribute 'my x' {'a,b',\"c d\",'?'}\n@attribute y {NA,None}\n@data\n"
    data = read(head + "'a,b',NA\n\"c d\",None\n'?',?\n?,NA\n", "y")
    assert list(data.X) == ["my x"]
    assert rows(data) == [["a,b", "NA"], ["c d", "None"], ["?", None], [None, "NA"]]


def test_what_weka_writes(read):
    text = r"""% A comment
@RELATION r-weka.filters.unsupervised.attribute.AddNoise-C9-P10
@ATTRIBUTE bin {'\'(-inf-5.5]\'','\'(5.5-inf)\''}
@attribute when date 'yyyy-MM-dd\'T\'HH:mm:ss'
@attribute note string
@attribute y	REAL
@DATA
'\'(-inf-5.5]\'',2020-01-02T10:00:00,'50\% it\'s',1.0E1,{0.5} % weighted
"""
    data = read(text, "y")
    assert rows(data) == [["'(-inf-5.5]'", pd.Timestamp("2020-01-02 10:00"), "50% it's", 10]]
    assert data.weights.tolist() == [0.5]


@pytest.mark.parametrize("row", ["1,x,p,", "1 x,p", "1 x,p,", "1,,x\tp", "1, 'x' p {2}", "{0 1 1 x,2 p},"])
def test_commas_and_spaces_part_values_alike(read, row):
    head = "@relation r\n@attribute n numeric\n@attribute a {y x}\n@attribute b {q,'r s' p,}\n@data\n"
    assert rows(read(head + row, "b")) == [[1, "x", "p"]]


def test_unquoted_spaces_and_empty_values_are_still_read(read):
    head = "@relation r\n@attribute n numeric\n@attribute y {New York,Oslo}\n@data\n"
    assert rows(read(head + "1,New York\n,Oslo\n", "y")) == [[1, "New York"], [None, "Oslo"]]


@pytest.mark.parametrize(
    ("pattern", "written"),
    [
        ("yyyy-MM-dd'T'HH:mm:ssXXX", "2023-06-17T17:05:00+02:00"),
        ("yyyy-MM-dd HH:mmX", "2023-06-17 10:05-05"),
        ("yyyy-MM-dd HH:mm:ss.SSSZ", "2023-06-17 15:05:00.000+0000"),
        ("M/d/yy h:mm a", "6/17/23 3:05 PM"),
        ("EEE, d MMM yyyy 'at' H:m z", "Sat, 17 Jun 2023 at 15:5 UTC"),
    ],
)
def test_java_date_patterns(read, pattern, written):
    text = f'@relation r\n@attribute t date "{pattern}"\n@attribute y {{a}}\n@data\n"{written}",a\n'
    assert rows(read(text, "y")) == [[pd.Timestamp("2023-06-17 15:05"), "a"]]


@pytest.mark.parametrize(
    "relation",
    ["x-weka.filters.F -C 0.25 -M 2", "x-weka.filters.F -C 1", "x: -C 1.5", "x: y-weka.filters.F -C 1"],
)
def test_the_options_of_wekas_filters_are_not_mekas(read, relation):
    text = HEAD.replace("r: -C -1", relation) + "1,a\n"
    assert rows(read(text, "y")) == [[1, "a"]]
    with pytest.raises(ValueError, match="does not say which columns"):
        read(text)


def test_a_csv_file_named_after_an_arff_file(read):
    assert rows(read("x,y\n1,a\n", "y", name="iris.arff.csv")) == [[1, "a"]]


def test_targets_come_from_the_user_then_meka_then_mulan(read, tmp_path):
    body = "".join(f"@attribute {name} {{0,1}}\n" for name in "abcd") + "@data\n0,1,0,1\n"
    (tmp_path / "t.xml").write_text('<labels><label name="c"><label name="b"/></label></labels>')
    assert list(read(f"@relation 'r: -C 3'\n{body}").Y) == ["a", "b", "c"]
    assert list(read(f"@relation 'r: -C -1 -split-number 2'\n{body}").Y) == ["d"]
    assert list(read(f"@relation 'r: -C 3'\n{body}", "D").Y) == ["d"]
    assert list(read(f"@relation r\n{body}", name="t-train.arff").Y) == ["b", "c"]
    with pytest.raises(ValueError, match="does not say which columns"):
        read(f"@relation r\n{body}", name="two.arff")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "1,a\n2\n", "line 6: 1 values, but 2"),
        (HEAD + "1,z\n", "line 5: 'y' holds 'z'"),
        (HEAD + "one,a\n", "line 5: 'x' holds 'one'"),
        (HEAD + "1,'a\n", "line 5: a quote is not closed"),
        (HEAD + "{0 1}\n{0 2", "line 6: .*cut short"),
        (HEAD + "{2 1}\n", "line 5: .*out of range"),
        (HEAD, "no rows after @data"),
        (HEAD.replace("numeric", "relational"), "line 2: 'x' has the type 'relational'"),
        (HEAD.replace(" y ", " x "), "line 3: .*declared twice"),
        (HEAD.replace("-1", "5") + "1,a\n", "-C 5, but there are 2"),
    ],
)
def test_a_bad_arff_file_is_refused_with_its_line(read, text, message):
    with pytest.raises(ValueError, match=rf"t\.arff.*{message}"):
        read(text)


LABELS = ["a,b", "c d", "it's", '5" {x}', "50%", "back\\slash", "?", "NA", "é"]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    declared=st.permutations(LABELS),
    table=st.lists(
        st.tuples(st.none() | st.floats(-1e9, 1e9), st.sampled_from([*LABELS, None]), st.booleans()),
        min_size=1,
        max_size=5,
    ),
    quote=st.sampled_from("'\""),
)
def test_dense_and_sparse_rows_survive_a_round_trip(tmp_path_factory, declared, table, quote):
    def spell(value):
        if not isinstance(value, str):
            return "?" if value is None else repr(value)
        return quote + value.replace("\\", "\\\\").replace(quote, f"\\{quote}") + quote

    lines = [HEAD.replace("b,a", ",".join(map(spell, declared)))]
    for *row, is_sparse in table:
        stated = [f"{j} {spell(value)}" for j, value in enumerate(row) if value != (0, declared[0])[j]]
        lines.append(f"{{{', '.join(stated)}}}" if is_sparse else ",".join(map(spell, row)))
    path = tmp_path_factory.getbasetemp() / "round trip.arff"
    path.write_text("\n".join(lines), "utf-8")
    assert rows(read_table(path)) == [row for *row, _ in table]


@pytest.mark.parametrize(
    ("name", "shape", "first_target"),
    [
        ("Music", (592, 71, 6), "amazed-suprised"),
        ("Music-test", (101, 71, 6), "amazed-suprised"),
        ("Music_missing_classes", (592, 71, 6), "amazed-suprised"),
        ("solar_flare", (323, 10, 3), "c-class"),
        ("hierarchical-test", (800, 82, 364), "01"),
    ],
)
def test_the_examples_of_meka_and_mulan(format_files, name, shape, first_target):
    data = read_table(format_files / f"{name}.arff")
    assert (*data.X.shape, data.Y.shape[1]) == shape
    assert data.Y.columns[0] == first_target
    assert data.Y.isna().mean(axis=None) == ("missing" in name)


def test_music_agrees_with_scipy_and_its_unlabelled_copy(format_files):
    music = read_table(format_files / "Music.arff")
    expected = pd.DataFrame(arff.loadarff(format_files / "Music.arff")[0]).astype(float)
    np.testing.assert_array_equal(music.Y.join(music.X), expected)
    new, cells = read_like(format_files / "Music_missing_classes.arff", music.reading)
    assert_frame_equal(new.X, music.X)
    assert new.Y.isna().all(axis=None)
    assert cells.iloc[0, 5:7].tolist() == ["?", "0.132498"]


@pytest.mark.parametrize(
    ("file", "name"), [("emotions.arff", "emotions"), ("Jura.mat", "jura"), ("cancer1.dt", "cancer")]
)
def test_a_benchmark_file_reads_as_its_data_set(benchmark_files, format_files, tmp_path, file, name):
    for source in (benchmark_files / file, format_files / "emotions.xml"):
        (tmp_path / source.name).write_bytes(source.read_bytes())
    data, expected = read_table(tmp_path / file), load_dataset(name)
    assert_frame_equal(data.X.join(data.Y), expected.X.join(expected.Y))
    np.testing.assert_equal((data.splits, data.validation), (expected.splits, expected.validation))


def matlab(path, train=(1, 2), test=(255,), features=None, **others):
    fold = {"train": np.array(train, np.uint8), "test": np.array(test, np.uint8)}
    variables = {"data": {"norm": np.eye(255)[:, :2] if features is None else features}}
    variables |= {"target": np.ones((255, 2), np.uint8), "idx_folds": np.array([fold, fold])}
    savemat(path / "t.mat", variables | others)
    return path / "t.mat"


def test_matlab_folds_count_from_one(tmp_path):
    data = read_table(matlab(tmp_path))
    np.testing.assert_equal(data.splits, [([0, 1], [254])] * 2)
    assert rows(data)[1] == [0, 1, 1, 1]
    thin = read_table(matlab(tmp_path, features=sparse.eye(255, 2, format="csc")))
    assert isinstance(thin.X["x1"].dtype, pd.SparseDtype) and rows(thin) == rows(data)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"test": [0]}, "row numbers from 1 to 255"),
        ({"test": [2]}, "also trains on"),
        ({"target": np.ones((3, 2))}, "255 rows and target has 3"),
        ({"data": {"orig": 1}}, "norm"),
    ],
)
def test_another_matlab_layout_is_refused(tmp_path, change, message):
    with pytest.raises(ValueError, match=rf"t\.mat is not in the multi-dimensional layout.*{message}"):
        read_table(matlab(tmp_path, **change))


def test_proben1_keeps_its_three_parts(read):
    data = read(PROBEN1, name="t.dt")
    assert rows(data) == [[0.1, 0], [0.2, 2], [0.3, 1], [0.4, 0]]
    np.testing.assert_equal((data.splits, data.validation), ([([0, 1], [3])], [2]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PROBEN1[:-10], "promises 4 rows in its header, but has 3"),
        (PROBEN1[:-3], "line 11: 3 values"),
        (PROBEN1[:30], "ends inside its seven header lines"),
        (PROBEN1.replace("0 0 1", "0 1 1"), "line 9: .*single 1"),
        (PROBEN1.replace("real_out=0", "real_out=1"), "real-valued outputs"),
    ],
)
def test_a_bad_proben1_file_is_refused(read, text, message):
    with pytest.raises(ValueError, match=rf"t\.dt.*{message}"):
        read(text, name="t.dt")


def test_a_row_with_no_weight_counts_once(read):
    header = "@relation 'r: -C -1'\n@attribute x real\n@attribute y {a,b}\n@data\n"
    assert read(header + "1,a,{2.5}\n2,b\n{0 3, 1 b}, {1e-1}\n").weights.tolist() == [2.5, 1, 0.1]
    assert read(header + "1,a\n2,b\n").weights is None
