"""One table as pandas, Arrow-backed pandas, polars and Arrow."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal
from sklearn.base import clone
from sklearn.utils import get_tags
from test_contract import ESTIMATORS

import lefa
from lefa.core.frames import as_pandas

rng = np.random.default_rng(0)
N = 60
X = pd.DataFrame(
    {
        "size": rng.normal(size=N),
        "count": pd.array([None, *rng.integers(5, size=N - 1)], dtype="Int64"),
        "ticked": pd.array([*(rng.random(N - 1) < 0.5), None], dtype="boolean"),
        "colour": pd.Categorical(rng.choice(["red", "green", "blue"], N)),
        "town": rng.choice(["Oslo", "Bergen"], N),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=N), unit="D"),
    }
)
Y = pd.DataFrame(
    {
        "big": pd.Categorical(np.where(X["size"] > 0, "yes", "no")),
        "grade": pd.array([None, *X["colour"].cat.codes[1:]], dtype="Int64"),
    }
)


def arrow(frame):
    table = pa.table(frame).replace_schema_metadata()
    fields = [field.with_type(pa.date32()) if field.name == "day" else field for field in table.schema]
    return table.cast(pa.schema(fields))


KINDS = {
    "Arrow": arrow,
    "Arrow-backed pandas": lambda frame: arrow(frame).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda frame: pl.from_arrow(arrow(frame)),
    "lazy polars": lambda frame: pl.from_arrow(arrow(frame)).lazy(),
    "a record batch": lambda frame: arrow(frame).to_batches()[0],
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_frame_becomes_the_pandas_one(kind):
    converted = as_pandas(KINDS[kind](X.join(Y)))
    assert_frame_equal(converted.astype({"day": X["day"].dtype}), X.join(Y))
    assert converted["day"].dtype.kind == "M"
    assert lefa.hamming_accuracy(KINDS[kind](Y), KINDS[kind](Y[["grade", "big"]].bfill())) == 1


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_every_estimator_gives_the_same_answers_with_the_columns_reordered(estimator):
    def fitted(features, labels):
        model = clone(estimator)
        model.fit(features, labels if get_tags(model).target_tags.multi_output else labels["big"])
        return model.predict if hasattr(model, "predict") else model.transform

    expected = pd.DataFrame(fitted(X, Y)(X)).to_csv()
    answer = fitted(KINDS["polars"](X), KINDS["Arrow"](Y))
    for convert in KINDS.values():
        assert pd.DataFrame(answer(convert(X.iloc[:, ::-1]))).to_csv() == expected


def test_arrow_backed_labels_give_the_same_predictions():
    convert = KINDS["Arrow-backed pandas"]
    predicted = lefa.BinaryRelevance().fit(convert(X), convert(Y)).predict(convert(X))
    assert_frame_equal(predicted.astype(Y.dtypes), lefa.BinaryRelevance().fit(X, Y).predict(X))


def test_series_lists_decimals_and_orders():
    assert_series_equal(as_pandas(pl.Series("y", [3, None])), pd.Series([3, None], name="y", dtype="Int64"))
    assert as_pandas(pa.array([Decimal("1.50")])).tolist() == [1.5]
    frame = pl.DataFrame(
        {"list": [[1.0, 2.0]], "array": [[1.0, 2.0]], "level": ["low"]},
        schema_overrides={"array": pl.Array(pl.Float32, 2), "level": pl.Enum(["low", "high"])},
    )
    converted = as_pandas(frame)
    assert [converted[name][0].tolist() for name in ("list", "array")] == [[1, 2], [1, 2]]
    assert converted["level"].dtype == pd.CategoricalDtype(["low", "high"], ordered=True)


def test_an_arrow_backed_frame_keeps_its_index_and_attrs_and_is_not_changed():
    frame = pd.DataFrame({"x": [1, 2]}, index=["a", "a"], dtype="int64[pyarrow]")
    frame.attrs["source"] = "survey"
    converted = as_pandas(frame)
    assert_frame_equal(converted, pd.DataFrame({"x": [1, 2]}, index=["a", "a"]))
    assert converted.attrs == frame.attrs
    assert frame["x"].dtype == "int64[pyarrow]"
