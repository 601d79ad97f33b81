"""Lists of choices, currencies and settled types."""

import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from tables import one_column, values

from lefa import BinaryRelevance, read_table
from lefa.data.table import read_like

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_a_tick_box_in_a_frame_gets_advice():
    X, Y = np.eye(4), pd.DataFrame({"Plum": ["Plum", None, None, "Plum"]})
    with pytest.warns(UserWarning, match="one class.*fillna"):
        BinaryRelevance().fit(X, Y)
    assert BinaryRelevance().fit(X, Y.fillna("no")).n_classes_ == [2]


@pytest.mark.parametrize("separator", [";", ", ", ",", "|"])
def test_lists_of_choices(read, write, separator):
    content = one_column(
        [separator.join(items) for items in (["oak", "elm"], ["elm", "oak"], ["oak"], [])], "y", "x"
    )
    with pytest.warns(UserWarning, match=r"multi_select=\['y'\]"):
        read(content)
    data = read(content, multi_select="y")
    assert data.Y.to_dict("list") == {"y: elm": [True, True, False, None], "y: oak": [True, True, True, None]}
    new, _ = read_like(
        write(one_column([f"ash{separator}elm"], "y", "x")), json.loads(json.dumps(data.reading))
    )
    assert new.Y.to_dict("list") == {"y: elm": [True], "y: oak": [False]}


def test_lists_among_the_features_in_parquet_and_with_a_separator_of_ones_own(read, write):
    data = read("t,y\na/b,1\nb,2\n", multi_select={"T": "/"})
    assert data.X.to_dict("list") == {"t: a": [True, False], "t: b": [True, True]}
    assert_frame_equal(read_like(write("t\nb/a\nb\n"), data.reading, needed=list(data.X))[0].X, data.X)
    lists = pd.DataFrame({"x": [1, 2], "y": [["a", "b"], ["b"]]}).to_parquet()
    assert read(lists, multi_select=["y"]).Y.to_numpy().tolist() == [[True, True], [False, True]]


def test_answers_with_commas_are_no_lists(read):
    assert read(one_column(["Yes", "Yes, often", "No, never"], "y", "x")).Y["y"].nunique() == 3


def test_lists_of_option_numbers_are_no_decimals(read):
    content = 'x,picks,y\n0.5,"1,3",a\n1.25,"2,10",b\n'
    with pytest.warns(UserWarning, match="'picks' holds '1,3'.*types="):
        data = read(content)
    assert values(data.X["picks"]) == ["1,3", "2,10"] and data.X["picks"].dtype == "category"
    assert values(read(content, types={"picks": "number"}).X["picks"]) == [1.3, 2.1]
    with pytest.warns(UserWarning, match="could be lists of options"):
        read(one_column(["1,3", "2,10", "2"] * 3))
    assert read('x,price,y\n0.5,"R$ 9,50",a\n').X["price"][0] == 9.5


def test_mixed_currencies_warn(read):
    with pytest.warns(UserWarning, match="mixes the currencies"):
        assert values(read(one_column(["$5", "€6"])).X["x"]) == ["$5", "€6"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([f"{'$€'[i % 2]}{i}.50" for i in range(30)], "mixes the currencies"),
        ([f"{i},25" for i in range(30)], "other numbers have decimal points"),
        ([f"{i}.5" if i % 4 else "(D)" for i in range(90)], r"'\(D\)'.*missing="),
    ],
)
def test_many_amounts_are_never_turned_into_categories(read, cells, cause):
    content = pd.DataFrame({"x": cells, "z": 0.5, "y": "a"}).to_csv(index=False)
    with pytest.raises(ValueError, match=f"column 'x' holds .*{cause}.*types="):
        read(content)
    assert values(read(content, types={"x": "category"}).X["x"]) == cells


def test_parquet_keeps_embeddings_and_the_order_of_classes(write):
    level = pd.Categorical(["low", "high"], ["low", "mid", "high"], ordered=True)
    frame = pd.DataFrame({"v": [[0.5, 1.0], [2.0, 1e-9]], "y": level})
    data = read_table(write(frame.to_parquet()), "y")
    assert_frame_equal(data.Y, frame[["y"]])
    new, _ = read_like(write(frame.to_csv(index=False)), data.reading)
    assert np.stack(data.X["v"]).tolist() == np.stack(new.X["v"]).tolist() == frame["v"].tolist()
