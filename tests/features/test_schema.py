"""One schema: a table means the same from a file and from a frame, today and in tomorrow's spelling."""

import datetime
import io
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

import lefa
from lefa import BinaryRelevance, Dataset, FeaturePreparer, load, predict_file, read_table, save
from lefa.data.reading import reading_of

pytestmark = pytest.mark.filterwarnings("ignore:The columns .* are left out")

N = 60
rng = np.random.default_rng(0)
DAYS = pd.date_range("2024-01-05 08:00", periods=N, freq="61h")
ORDERS = pd.DataFrame(
    {
        "order_id": np.arange(N),
        "email": [f"person{i}@example.org" for i in range(N)],
        "price": [f"${price:,.2f}" for price in rng.gamma(2, 9000, N)],
        "share": [f"{share:.1f}%" for share in rng.uniform(0, 100, N)],
        "length": [f"{length:.1f} mm" for length in rng.normal(40, 4, N)],
        "mass": rng.choice(["3750", "4200", "3800", ":"], N),
        "depth": rng.choice(["1.5", "-", "22.25", ".a"], N),
        "zip": rng.choice(["10115", "80331", "50667"], N),
        "branch": rng.choice(["007", "12", "113"], N),
        "gift": rng.choice(["TRUE", "false", ""], N),
        "wrap": rng.choice(["None", "paper", "box"], N),
        "town": ["oslo ", *rng.choice(["Oslo", "Rome", "?"], N - 1)],
        "day": DAYS.strftime("%d/%m/%Y"),
        "sent": DAYS.tz_localize("America/New_York", nonexistent="shift_forward"),
        "at": DAYS.strftime("%H:%M"),
        "month": DAYS.strftime("%Y-%m"),
        "embedding": [str(row) for row in rng.normal(size=(N, 2)).round(3).tolist()],
        "note": [f"the parcel came {i} days late" for i in range(N)],
    }
)
ORDERS["y"] = np.where(ORDERS["wrap"] == "None", "plain", np.where(DAYS.hour < 12, "early", "late"))
BUILT_IN = Path(lefa.__file__).parent / "data" / "builtin"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ORDERS.to_csv("orders.csv", index=False)


def merged(X):
    return X.assign(key=np.arange(len(X)) % 2).merge(
        pd.DataFrame({"key": [0, 1], "side": ["l", "r"]}), "left"
    )


FILES = [Path("orders.csv"), *(BUILT_IN / f"{name}.csv" for name in ("flare2", "penguins", "voters"))]


@pytest.mark.parametrize("file", FILES, ids=lambda f: f.stem)
@pytest.mark.parametrize("then", [pd.DataFrame, merged])
def test_a_file_and_its_text_lead_to_the_same_model(file, then):
    text = pd.read_csv(file, dtype=str)
    data = read_table(file, text.columns[-1])
    tables = then(data.X), then(text.iloc[:, :-1])
    first, second = (BinaryRelevance().fit(X, data.Y) for X in tables)
    assert first.preparer_.kinds_ == second.preparer_.kinds_
    expected = first.predict_proba(tables[0])[0]
    np.testing.assert_allclose(second.predict_proba(tables[1])[0], expected, atol=1e-3)
    np.testing.assert_allclose(first.predict_proba(tables[1])[0], expected)


def test_the_kinds_of_an_order_book():
    kinds = FeaturePreparer().fit(pd.read_csv("orders.csv", dtype=str)).kinds_
    assert " ".join(kinds.values()) == (
        "drop drop number number number number number category category number category category "
        "date date time date vector text category"
    )


@pytest.mark.parametrize("with_data", [True, False])
def test_a_saved_model_takes_its_training_file_however_it_is_read(with_data):
    data = read_table("orders.csv", "y")
    model = BinaryRelevance().fit(data.X, data.Y)
    save(model, "m.lefa", data if with_data else None)
    for X in (pd.read_csv("orders.csv"), pd.read_csv("orders.csv", dtype=str)):
        np.testing.assert_allclose(load("m.lefa").predict_proba(X)[0], model.predict_proba(data.X)[0])
    written = pd.read_csv(predict_file("m.lefa", "orders.csv").folder / "predictions.csv")
    assert written["y_predicted"].tolist() == model.predict(data.X)["y"].tolist()


def test_what_read_table_was_told_reaches_a_saved_model():
    Path("t.csv").write_text("x;when;y\n" + "3,750;02/03/2024;a\n-999;05/04/2024;b\n4,200;02/03/2024;b\n" * 3)
    data = read_table("t.csv", "y", decimal=",", day_first=False, missing=[-999])
    save(model := BinaryRelevance().fit(data.X, data.Y), "m.lefa", data)
    for rows in (pd.read_csv("t.csv", sep=";"), pd.read_csv("t.csv", sep=";", decimal=",")):
        np.testing.assert_array_equal(
            load("m.lefa").preparer_.transform(rows), model.preparer_.transform(data.X)
        )


def test_types_survive_a_merge_and_any_choice_of_rows():
    given = {"order_id": "number", "mass": "category", "day": "category", "town": "text", "at": "time"}
    X = read_table("orders.csv", "y", types=given | {"email": "drop"}).X
    for table in (X, merged(X), pd.concat([X[:20], X[40:]])):
        found = FeaturePreparer().fit(table).kinds_
        assert "email" not in found
        assert [found[name] for name in given if name != "day"] == ["number", "category", "text", "time"]
    assert FeaturePreparer().fit(X[X["branch"] != "007"]).kinds_["branch"] == "category"


def test_profiles_by_hand():
    X = pd.DataFrame({"n": [*range(11), None], "c": [*"aaaaaabbb", None, None, None], "d": "1970-01-03"})
    number, category, date = (c.profile for c in FeaturePreparer().fit(X).schema_.columns.values())
    assert (number.missing, number.quantiles) == (pytest.approx(1 / 12), tuple(range(11)))
    assert (category.missing, category.shares) == (0.25, pytest.approx({"a": 2 / 3, "b": 1 / 3}))
    assert (category.typical, set(date.quantiles), date.typical[0]) == (("a", "b"), {2}, "1970-01-03T00:00")


@pytest.mark.parametrize("source", ["file", "frame"])
def test_nothing_of_an_unused_column_is_saved(source):
    table = ORDERS.assign(
        owner=rng.choice(["Ada Byron", "Alan Turing"], N), rank=rng.choice(["zq1", "zq2"], N)
    )
    table.to_csv("t.csv", index=False)
    data = (
        read_table("t.csv", "y") if source == "file" else Dataset("t", table.drop(columns="y"), table[["y"]])
    )
    model = BinaryRelevance(preprocess=FeaturePreparer({"rank": "drop"})).fit(
        data.X.drop(columns="owner"), data.Y
    )
    save(model, "m.lefa", reading_of(data))
    with zipfile.ZipFile("m.lefa") as archive:
        kept = repr(model.preparer_.schema_) + str([archive.read(name) for name in archive.namelist()])
    assert not any(secret in kept for secret in ("example.org", "Turing", "zq1"))
    assert vars(model.preparer_.schema_.columns["order_id"].profile)["quantiles"] == ()


def prepared(trained, later, way):
    """A one-column table's matrix in training, and a later table's. Either may pass through a file."""
    trained, later = pd.DataFrame({"x": trained, "y": "a"}), pd.DataFrame({"x": later, "z": 1})
    if way == "frame":
        preparer = FeaturePreparer().fit(trained[["x"]])
        return preparer.transform(trained), preparer.transform(later)
    trained.to_csv("old.csv", index=False)
    later.to_csv("new.csv", index=False)
    data, seen = read_table("old.csv", "y"), []
    save(BinaryRelevance(preprocess="plain").fit(data.X, data.Y), "m.lefa", data)
    model = load("m.lefa")
    model._predict = lambda matrix: seen.append(matrix) or np.zeros((len(matrix), 1), dtype=int)
    predict_file(model, "new.csv")
    return model.preparer_.transform(data.X), seen[0]


both_ways = pytest.mark.parametrize("way", ["frame", "file"])


@both_ways
@pytest.mark.parametrize(
    ("trained", "later"),
    [
        ([0.45, 0.03, 1.0], ["45%", "3%", "100%"]),
        (["45%", "3%", "100%"], [0.45, 0.03, 1.0]),
        (["45%", "3%", "100%"], [45, 3, 100]),
        ([45, 3, 100], ["45%", "3%", "100%"]),
        (["0.5%", "0.2%", "80%"], ["0.5%"]),
        (["0.2%", "0.5%", "80%"], ["0.2%"]),
        (["3 May 2024", "4 Jun 2024"], ["3 May 2024", "4 Jun 2024"]),
        (["Yes", "No"], ["TRUE", "FALSE"]),
        (["Yes", "No"], [True, False]),
        (["Yes", "No", "Maybe"], ["Y", "N"]),
        ([True, False], ["Yes", "no"]),
        (["ca", "ny"], ["CA", "NY"]),
        (["007", "012"], [7, 12]),
        (["São Paulo", "Côte d'Or", "65+"], ["sao_paulo", "Cote d’Or", "65 +"]),
        (["2024-03-25", "1999-12-31 18:00"], [45376, 36525.75]),
        (["2021-07-14", "2020-12-01"], ["14 Jul 21", "1 Dec 20"]),
        (["18-24", "25-34"], ["18–24", "25 – 34"]),
        (["1", "2", "3+"], [1.0, 2.0]),
        (["1955-03-25", "2001-11-02", "1930-01-01"], ["03/25/55", "11/02/01", "01/01/30"]),
        (["03/25/55", "11/02/01", "01/01/41"], ["25 March 1955", "2 November 2001"]),
        (["02/08/2024", "25/12/2024"], ["02/08/24"]),
        (["14:32", "09:05"], ["2:32 PM", datetime.time(9, 5)]),
        (["2019-04", "2020-11"], ["Apr 2019", "Nov 2020"]),
        (["$1,200.50", "$3.00"], [1200.5, 3]),
        (["4.5 kg", "3 kg"], ["4.5", "3 kg"]),
    ],
    ids=str,
)
def test_another_spelling_is_the_same_value(trained, later, way):
    before, after = prepared(trained, later, way)
    np.testing.assert_allclose(after, before[: len(after)], atol=1e-9)


@both_ways
@pytest.mark.parametrize(
    ("trained", "later"),
    [(["N", "S", "E"], ["No"]), (["aa", "AA", "b"], ["Aa"]), (["07", "007"], [7])],
    ids=str,
)
def test_a_spelling_that_fits_no_one_value_is_unseen(trained, later, way):
    assert not prepared(trained, later, way)[1].any()


@both_ways
@pytest.mark.parametrize(
    ("trained", "later", "cause"),
    [
        ([4500, 3750], ["4.5 kg"], "plain numbers"),
        ([4500.5, 3750.5], ["4.5 kg"], "plain numbers"),
        (["4500 g", "3750 g"], ["4.5 kg"], "numbers in g"),
        ([4500, 3750], ["4500", "4.5 kg"], "must hold numbers"),
        (["$4.50", "$3.00"], ["€4.50"], r"numbers in \$"),
        (["2024-08-02", "2024-12-25"], ["02/08/2024"], "day-first or month-first"),
        (["02/08/2024", "03/08/2024"], ["02/08/2024"], "day-first or month-first.*day_first="),
        (["24-03-22", "24-03-23", "24-11-05"], ["24-03-22"], "day-first or year-first.*day_first="),
    ],
    ids=str,
)
def test_what_is_in_doubt_stops_and_names_the_column(trained, later, cause, way):
    with pytest.raises(ValueError, match=f"column 'x' holds .*{cause}"):
        prepared(trained, later, way)


def read_column(cells, as_target=False, **options):
    pd.DataFrame({"x": cells, "other": 1}).to_csv("t.csv", index=False)
    with warnings.catch_warnings(action="ignore"):
        data = read_table("t.csv", "x" if as_target else "other", **options)
    return [None if pd.isna(value) else value for value in (data.Y if as_target else data.X)["x"]]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["AABB", "AaBb", "aabb"] * 4, ["AABB", "AaBb", "aabb"] * 4),
        (["open"] * 30 + ["Open", "OPEN", "OPEN"], ["open"] * 33),
        (["None", "1", "2", "3"] * 4, ["None", "1", "2", "3"] * 4),
        (["None"] + ["1", "2"] * 20, [None] + [1, 2] * 20),
        (["038.9", "250.00", "401.9"], ["038.9", "250.00", "401.9"]),
        (["250.00", "401.10"], ["250.00", "401.10"]),
        (["3.5", "4.0"], [3.5, 4]),
        (["1", ".", "2", ".a"], [1, None, 2, None]),
        (["yes", ".", "no", ".b", ":"], ["yes", None, "no", None, None]),
        ([".c", ".py", ".h"], [".c", ".py", ".h"]),
        (["NN", ",", "."], ["NN", ",", "."]),
    ],
    ids=lambda cells: str(cells[:4]),
)
def test_no_class_is_lost_or_invented(cells, expected):
    assert read_column(cells, as_target=True) == expected


@pytest.mark.parametrize("gap", [":", ".a", ": c"])
@pytest.mark.parametrize("n_gaps", [1, 30])
def test_a_statisticians_gap_among_numbers(gap, n_gaps):
    cells = ["1.5", "2", "3", "4", "5", "6"] + [gap] * n_gaps
    assert read_column(cells) == [1.5, 2, 3, 4, 5, 6] + [None] * n_gaps
    (column,) = FeaturePreparer().fit(pd.DataFrame({"x": cells})).schema_.columns.values()
    assert (column.kind, column.profile.missing) == ("number", pytest.approx(n_gaps / len(cells)))


def test_two_digit_years():
    births = ["03/25/55", "12/31/99", "01/15/04"]
    assert [day.year for day in read_column(births)] == [1955, 1999, 2004]
    found = FeaturePreparer().fit_transform(pd.DataFrame({"x": births}))[:, :1]
    np.testing.assert_allclose(found, StandardScaler().fit_transform([[1955], [1999], [2004]]))
    soon = [datetime.date.today().year + ahead for ahead in (-1, 0, 2)]
    assert [day.year for day in read_column([f"03/25/{year % 100}" for year in soon])] == soon
    assert read_column(["24-03-22", "24-11-05"], day_first=False)[1] == pd.Timestamp("2024-11-05")
    assert read_column(["13/04/24", "28/05/24"])[0] == pd.Timestamp("2024-04-13")


def test_a_workbooks_times():
    file = io.BytesIO()
    pd.DataFrame({"x": [datetime.time(14, 32), datetime.time(9)], "y": ["a", "b"]}).to_excel(
        file, index=False
    )
    Path("t.xlsx").write_bytes(file.getvalue())
    assert read_table("t.xlsx", "y").X["x"].tolist() == [datetime.time(14, 32), datetime.time(9)]


@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_times_stay_local_in_a_file(form):
    table = ORDERS[["sent", "y"]]
    getattr(table, f"to_{form}")(f"t.{form}", index=False)
    X = read_table(f"t.{form}", "y").X
    assert X["sent"].dt.hour.tolist() == table["sent"].dt.hour.tolist()
    np.testing.assert_array_equal(
        FeaturePreparer().fit_transform(X), FeaturePreparer().fit_transform(table[["sent"]])
    )


def test_late_rows_of_a_long_table_follow_the_date_order_of_the_rest(monkeypatch):
    monkeypatch.setattr("lefa.base.estimator._CHUNK_ROWS", 2)
    days = pd.DataFrame({"x": pd.to_datetime(["2024-01-25", "2024-02-01", "2024-01-02", "2024-02-03"] * 3)})
    model = BinaryRelevance().fit(days, days["x"].dt.month)
    assert model.predict(days["x"].dt.strftime("%d/%m/%Y").to_frame()).equals(model.predict(days))


def test_a_loaded_model_takes_a_workbooks_fractions_for_its_files_percentages():
    data = read_table("orders.csv", "y")
    save(model := BinaryRelevance().fit(data.X[["share"]], data.Y), "m.lefa", data)
    found = load("m.lefa").preparer_.transform(data.X[["share"]] / 100)
    np.testing.assert_allclose(found, model.preparer_.transform(data.X))


def test_bare_digits_are_dates_if_you_say_so():
    found = FeaturePreparer({"x": "date"}).fit_transform(pd.DataFrame({"x": [20240105, 20240206]}))
    assert found.tolist() == [[-1, -1, 1], [1, 1, -1]]
