import datetime
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

from lefa import FeaturePreparer
from lefa.features.schema import learn_schema

rng = np.random.default_rng(0)
DAYS = pd.date_range("2024-01-05", periods=40, freq="37h")


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("id", range(6), "number"),
        ("name", list("abcdef"), "category"),
        ("id", range(30), "drop"),
        ("customerID", rng.choice(10**6, 30, replace=False), "drop"),
        ("Unnamed: 0", range(30), "drop"),
        ("paid", rng.choice(10**6, 300, replace=False), "number"),
        ("serial", rng.permutation(150)[:120], "drop"),
        ("card", [str(10**18 + 7 * i) for i in range(30)], "drop"),
        ("card", [10**18 + 7 * i for i in range(30)], "drop"),
        ("email", [f"p{i}@example.org" for i in range(30)], "drop"),
        ("branch", ["007", "012"] * 20, "category"),
        ("code", pd.Categorical([1, 2] * 20), "category"),
        ("size", ["1.5", "2", None], "number"),
        ("answer", ["do not agree", "agree very much"] * 20, "category"),
        ("note", ["it came late", "the box broke", "all was well"], "text"),
        ("when", DAYS, "date"),
        ("when", DAYS.tz_localize("Asia/Tokyo"), "date"),
        ("when", DAYS.date, "date"),
        ("when", DAYS.strftime("%Y/%m/%d"), "date"),
        ("when", DAYS.strftime("%d.%m.%y"), "date"),
        ("when", DAYS.strftime("%B %d, %Y"), "date"),
        ("version", ["1.2.3", "1.10.0"] * 5, "category"),
        ("wait", pd.to_timedelta([1, 2], unit="h"), "number"),
        ("blank", [None, None], "drop"),
        ("x", [[i, 2.5] for i in range(30)], "vector"),
        ("x", list(rng.normal(size=(30, 3))), "vector"),
        ("x", [str(row) for row in rng.normal(size=(30, 3))], "vector"),
        ("x", ["[0, 10]", "[10, 20]"] * 15, "category"),
        ("x", ["10115", "80331"] * 15, "category"),
        ("x", [str(1000 + 7 * i) for i in range(30)], "number"),
        ("x", ["1", "22", "333"] * 10, "number"),
        (
            "x",
            [f"{a} {b}" for a in "red blue green pink grey".split() for b in "hat cap bag tie top".split()],
            "text",
        ),
        ("x", ["".join(rng.choice(list("服务很好太慢了"), 7)) for _ in range(30)], "text"),
        ("x", ["北京", "上海"] * 15, "category"),
        ("x", [f"p{i}@example.org" for i in range(30)], "drop"),
        ("mass", ["3750", "4200", "3800"] * 10, "number"),
        ("zip", ["1010", "1011", "1012"] * 10, "category"),
        ("price", [f"${1000 * i + 0.07:,.2f}" for i in range(30)], "number"),
        ("share", ["12.5%", "40%"], "number"),
        ("at", ["14:32", "9:05 PM"], "time"),
        ("slot", ["9:00-10:00", "10:00-11:00"], "category"),
        ("month", ["2019-04", "2020-11"], "date"),
        ("month", ["Apr 2019", "Nov 2020"], "date"),
    ],
)
def test_kinds(name, values, kind):
    assert learn_schema(pd.DataFrame({name: values, "other": 0.5}), {})[0].columns[name].kind == kind


def test_numbers_agree_with_scikit_learn_and_learn_from_training_rows_only():
    train, test = rng.normal(3, 2, (40, 3)), rng.normal(9, 1, (5, 3))
    train[::7, 0] = test[0, 1] = np.nan
    before = train.copy()
    oracle = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(train)
    np.testing.assert_allclose(FeaturePreparer().fit(train).transform(test), oracle.transform(test))
    np.testing.assert_array_equal(train, before)


def test_a_mixed_table_by_hand():
    X = pd.DataFrame({"c": ["b", "a", None, "a"], "flag": [True, False, False, False], "n": [1, 1, 3, 3]})
    preparer = FeaturePreparer().fit(X)
    assert preparer.get_feature_names_out().tolist() == ["c=missing", "c=a", "c=b", "flag", "n"]
    assert preparer.sources_ == ["c", "c", "c", "flag", "n"]
    new = pd.DataFrame({"n": [4, None], "extra": 0, "flag": [True, False], "c": ["b", "unseen"]})
    assert preparer.transform(new).tolist() == [[0, 0, 1, 1, 2], [0, 0, 0, 0, 0]]


def test_a_code_is_one_category_as_integer_float_or_text():
    preparer = FeaturePreparer({"c": "category"}).fit(pd.DataFrame({"c": [1, 2]}))
    for value in (2, 2.0, "2"):
        assert preparer.transform(pd.DataFrame({"c": [value]})).tolist() == [[0, 1]]


@pytest.mark.parametrize("as_frame", [False, True])
def test_sparse_stays_sparse(as_frame):
    X = sparse.random(50, 8, density=0.2, format="csr", random_state=0)
    table = pd.DataFrame(X.toarray()).astype(pd.SparseDtype(float, 0)) if as_frame else X
    result = FeaturePreparer().fit_transform(table)
    assert sparse.issparse(result)
    np.testing.assert_allclose(result.toarray(), MaxAbsScaler().fit_transform(X).toarray())


def test_text_is_tf_idf():
    notes = ["the parcel came late", "the box was broken", "late and broken again"]
    result = FeaturePreparer().fit_transform(pd.DataFrame({"note": notes}))
    np.testing.assert_allclose(result, TfidfVectorizer(sublinear_tf=True).fit_transform(notes).toarray())


def test_a_large_text_table_is_sparse_for_one_new_row_too():
    words = rng.integers(2000, size=(11_000, 4))
    X = pd.DataFrame({"note": [" ".join(f"w{w}" for w in row) for row in words], "n": words[:, 0] / 7})
    result = FeaturePreparer().fit(X).transform(X[:1])
    assert sparse.issparse(result) and result.shape == (1, 1001)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%m-%d-%y"])
def test_dates_become_calendar_parts(form):
    days = [datetime.date(2024, 1, 25), datetime.date(2024, 3, 2), datetime.date(2024, 12, 9)]
    with warnings.catch_warnings(action="error"):
        result = FeaturePreparer().fit_transform(pd.DataFrame({"when": [day.strftime(form) for day in days]}))
    np.testing.assert_allclose(result, StandardScaler().fit_transform([[1, 25, 3], [3, 2, 5], [12, 9, 0]]))


def test_an_identifier_is_left_out_with_a_warning_unless_overridden():
    X = pd.DataFrame({"id": range(30), "x": rng.normal(size=30)})
    with pytest.warns(UserWarning, match=r"\['id'\] are left out"):
        preparer = FeaturePreparer().fit(X)
    assert preparer.transform(X[["x"]]).shape == (30, 1)
    assert FeaturePreparer({"id": "number"}).fit_transform(X).shape == (30, 2)


def test_never_thousands_of_one_hot_columns():
    X = pd.DataFrame({"town": [f"t{i}" for i in rng.integers(3000, size=9000)]})
    assert FeaturePreparer().fit_transform(X).shape == (9000, 50)


@pytest.mark.parametrize(
    ("X", "kinds", "message"),
    [
        ({"a": [1, np.inf]}, None, "'a' contains infinity"),
        ({"a": [*np.linspace(1, 2, 60), "lost"]}, None, "'a' holds 'lost', but is otherwise numbers"),
        ({"a": [None, None]}, None, "no usable feature"),
        ({"a": [1j, 2]}, None, "Complex"),
        ({"a": [1, 2]}, {"b": "number"}, "names the column 'b'"),
        ({"a": [1, 2]}, {"a": "ordinal"}, "must be one of"),
        ({"a": ["x", "y"]}, {"a": "number"}, "'a' holds 'x', but must hold numbers"),
    ],
)
def test_refusals_name_the_column(X, kinds, message):
    with pytest.raises(ValueError, match=message):
        FeaturePreparer(kinds).fit(pd.DataFrame(X))
