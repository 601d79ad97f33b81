"""How read_table turns cells into values, and reads a later file by the same rules."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from tables import one_column, values

from lefa import load_dataset
from lefa.core.numbers import holds_code, number_readings, parse_number, plain_numbers
from lefa.data.reading import reading_of
from lefa.data.table import read_like

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


APRIL = [pd.Timestamp("2024-04-03"), pd.Timestamp("2024-04-13")]
IN_UTC = [day.tz_localize("UTC") for day in APRIL]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "-2"], [1234.5, -2]),
        (["1.234,5", "2,000"], [1234.5, 2]),
        (["1\xa0234,5", "−2"], [1234.5, -2]),
        (["1'234.5", "２"], [1234.5, 2]),
        (["3.750", "4.200"], [3.75, 4.2]),
        (["12,5 %", "3 %"], [12.5, 3]),
        (["$1,200.50", "$3"], [1200.5, 3]),
        (["$1,200.50", "($12.00)", "$(3.00)", "$-4", "5.00-$", "$ -", "0"], [1200.5, -12, -3, -4, -5, 0, 0]),
        (["12.50", "(3.25)"], [12.5, -3.25]),
        (["(1)", "(2)"], ["(1)", "(2)"]),
        (["₹900", "₹1,00,000"], [900, 100000]),
        (["R$ 9,50", "-R$ 1.200,00"], [9.5, -1200]),
        (["9,50 ₺", "12,- ₺"], [9.5, 12]),
        (["CHF 1'200.50", "CHF 3"], [1200.5, 3]),
        (["Rs.900", "Rs. 12.5"], [900, 12.5]),
        (["Room 12", "Room 14"], ["Room 12", "Room 14"]),
        (["$0 - $24,999", "$100+"], ["$0 - $24,999", "$100+"]),
        (["1", "#SPILL!", "#CALC!", "#EPARS!", "Err:502", "########"], [1, None, None, None, None, None]),
        (["2024/04/03 2:00:00 AM GMT+2", "2024/04/12 7:00:00 PM GMT-5"], IN_UTC),
        (["4 kg", "3750 g"], ["4 kg", "3750 g"]),
        (["1", "NA", "None", "-", "#DIV/0!", " "], [1, None, None, None, None, None]),
        (["007", "12"], ["007", "12"]),
        (["1234567890123456789", "1"], ["1234567890123456789", "1"]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["2024-04-03", "2024-04-13"], APRIL),
        (["03/04/2024", "13/04/2024"], APRIL),
        (["4/3/24 0:00", "4/13/24 0:00"], APRIL),
        (["4/3/2024 12:00 AM", "4/13/2024 12:00 AM"], APRIL),
        (["3-Apr-24", "13-Apr-24"], APRIL),
        (["03.04.2024"], APRIL[:1]),
        (["2024-04-03 02:00:00+02:00"], IN_UTC[:1]),
    ],
)
def test_features_as_people_write_them(read, cells, expected):
    assert values(read(one_column(cells)).X["x"]) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["007", "12"], ["007", "12"]),
        (["None", "Mild", ""], ["None", "Mild", None]),
        (["NA", "EU", "APAC"], ["NA", "EU", "APAC"]),
        (["NA", "North", ""], ["NA", "North", None]),
        (["1.0", "NA", "3"], [1, None, 3]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["#SPILL!", "#FIELD!", "#1", "#win!"], [None, None, "#1", "#win!"]),
        (["2024-04-03", "?"], ["2024-04-03", None]),
        (["espe\u0300ce", "espèce\xa0"], ["espèce", "espèce"]),
    ],
)
def test_labels_that_are_plainly_classes_are_kept(read, cells, expected):
    assert values(read(one_column(cells, "y", "x")).Y["y"]) == expected


def test_a_guess_about_na_in_a_target_warns_and_can_be_settled(read):
    common, rare = (one_column(["NA", *["North"] * n], "y", "x") for n in (2, 20))
    with pytest.warns(UserWarning, match="'NA' is read as a value.*missing="):
        assert read(common).Y["y"][0] == "NA"
    with pytest.warns(UserWarning, match="'NA' is read as missing.*missing="):
        assert pd.isna(read(rare).Y["y"][0])
    with pytest.warns(UserWarning, match="'NA' is read as a value"):
        read("x,y\nNA,LOW\n1,NA\n2,HIGH\n")
    assert pd.isna(read(common, missing="NA").Y["y"][0])
    assert read(rare, missing=[]).Y["y"][0] == "NA"
    assert values(read(one_column([1.5, -999]), missing=[-999]).X["x"]) == [1.5, None]


def test_two_spellings_of_a_class_are_never_two_classes_in_silence(read):
    text = one_column(["Male", "male ", "male", "female"], "y", "x")
    with pytest.warns(UserWarning, match="'Male' is read as 'male'"):
        assert values(read(text).Y["y"]) == ["male", "male", "male", "female"]
    with pytest.warns(UserWarning, match="'male', 'Male' are kept apart"):
        assert read(text, types={"y": "category"}).Y["y"].nunique() == 3
    with pytest.warns(UserWarning, match="'AA', 'Aa' are kept apart"):
        assert read(one_column(["AA", "Aa"], "y", "x")).Y["y"].nunique() == 2


def test_names(read):
    data = read("note,Body Mass ,note,,Kind,KIND\na,1,b,2,u,v\n", ["body_mass", "KIND"])
    assert list(data.Y) == ["Body Mass", "KIND"]
    assert list(data.X) == ["note", "note.1", "Unnamed: 3", "Kind"]
    assert list(read("n,n,x,y\n1,2,3,a\n", ignore="n").X) == ["x"]
    assert list(read('x,"a,b"\n1,u\n', "a,b").Y) == ["a,b"]


@pytest.mark.parametrize(
    ("text", "targets", "option", "expected"),
    [
        ("x;y\n3,750;a\n", "y", {"decimal": ","}, 3.75),
        ("x;y\n3.750;a\n", "y", {"decimal": ","}, 3750),
        ('x,y\n"3,750",a\n', "y", {"decimal": "."}, 3750),
        ("x,y\n03/04/2024,a\n", "y", {"day_first": True}, APRIL[0]),
        ("x,y;y\n1,2;a\n", None, {"delimiter": ";"}, 1.2),
        (one_column(["<0.1", *range(20)]), "y", {"types": {"x": "text"}}, "<0.1"),
    ],
)
def test_a_doubt_is_refused_with_the_argument_that_settles_it(read, text, targets, option, expected):
    with pytest.raises(ValueError, match=rf"my table\.csv.*{next(iter(option))}="):
        read(text, targets)
    assert read(text, "y", **option).X.iloc[0, 0] == expected


def test_other_columns_settle_the_decimal_mark(read):
    assert read("x;z;y\n3.750;39,1;a\n").X.iloc[0].tolist() == [3750, 39.1]
    assert read("x;z;y\n3,750;39.1;a\n").X.iloc[0].tolist() == [3750, 39.1]


@pytest.mark.parametrize(
    "option",
    [{"decimal": ";"}, {"header": True}, {"delimiter": ";;"}, {"encoding": "utf-9"}, {"day_first": "no"}],
    ids=str,
)
def test_a_bad_option_is_refused_by_name(read, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        read("x,y\n1,a\n", **option)


def test_a_new_file_keeps_the_training_types_and_its_own_cells(read, write):
    training = read("code,grade,when,mass,y\n007,NA,13/04/2024,1.5,male\n12,EU,14/04/2024,2,female\n")
    text = "id;MASS;when;grade;code\n1234567890123456789;;03/04/2024;NA;12\n007; 2,5;03/04/2024;NA;13.0\n"
    new, cells = read_like(write(text, "new.csv"), training.reading)
    assert new.X.dtypes.astype(str).equals(training.X.dtypes.astype(str))
    assert list(map(values, new.X.to_numpy())) == [
        ["12", "NA", APRIL[0], None],
        ["13.0", "NA", APRIL[0], 2.5],
    ]
    assert new.Y.shape == (2, 0)
    assert cells.to_csv(sep=";", index=False, lineterminator="\n") == text


def test_a_new_file_gets_the_training_spellings(read, write):
    training = read("code,y\n3,male\nnone,female\n4b,male\n")
    new, _ = read_like(write("y,code\nMALE,3.0\n,\t5\n", "new.csv"), training.reading)
    assert (values(new.X["code"]), values(new.Y["y"])) == (["3", "5"], ["male", None])


def test_a_new_file_gets_the_settings_that_the_training_file_needed(read, write):
    options = {"delimiter": "~", "encoding": "cp1250", "decimal": ",", "missing": "-9"}
    training = read("x~town~y\n3,750~Płock~a\n".encode("cp1250"), **options)
    new, _ = read_like(write("town~x\nPłock~4,200\n-9~-9\n".encode("cp1250"), "new.csv"), training.reading)
    assert list(map(values, new.X.to_numpy())) == [[4.2, "Płock"], [None, None]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("z,y\n1,a\n", "lacks 'x'"),
        ("x,x,z\n1,2,3\n", "several columns that could be 'x'"),
        ("x,z\n1,1\nheavy,2\n", "line 3: column 'x' holds 'heavy'"),
    ],
)
def test_a_new_file_that_does_not_fit_is_refused(read, write, text, message):
    with pytest.raises(ValueError, match=message):
        read_like(write(text, "new.csv"), read("x,z,y\n1,2,a\n").reading)


@pytest.mark.parametrize("name", ["penguins", "flare2"])
def test_a_file_is_read_like_a_built_in_set(write, name):
    data = load_dataset(name)
    new, _ = read_like(write(data.X.join(data.Y).to_csv(index=False)), reading_of(data))
    assert_frame_equal(new.X, data.X)
    assert_frame_equal(new.Y, data.Y)


SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)
PARTS = (["", "-"], ["", "0", "1", "01", "125", "1250"], ["", ".", ","], ["", "5", "500"], ["", "e-1"])
SPELLINGS = st.tuples(*map(st.sampled_from, PARTS)).map("".join)


@settings(SEEDED, max_examples=300)
@given(st.lists(SPELLINGS, min_size=1, max_size=3))
def test_the_fast_ways_to_read_numbers_agree_with_the_grammar(cells):
    known = [cell for cell in cells if cell]
    slow = {mark: [parse_number(cell, mark) for cell in known] for mark in ".,"}
    slow = {mark: numbers for mark, numbers in slow.items() if None not in numbers}
    assert number_readings(known) == slow
    if plain := plain_numbers(cells):
        assert not holds_code(known)
        assert all(plain[0][~np.isnan(plain[0])].tolist() == numbers for numbers in slow.values())
        assert list(slow) == (["."] if plain[1] else [".", ","])
