import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from lefa.core.targets import TargetCoder, class_priors, one_hot

COLUMNS = {
    "text": pd.Series(["b", "a", "b", "c"]),
    "objects": pd.Series(["b", 1, "b", 2], dtype=object),
    "bool": pd.Series([True, False, True, True]),
    "nullable bool": pd.Series([True, False, True, True], dtype="boolean"),
    "gapped": pd.Series([7, -1, 300, 7], dtype="int16"),
    "large": pd.Series([2**62 + 1, 2**62, 2**62, 2**62 + 1]),
    "nullable int": pd.Series([7, 1, 3, 7], dtype="Int64"),
    "whole floats": pd.Series([1.0, 2.0, 1.0, 2.0], dtype="float32"),
    "ordered": pd.Series(pd.Categorical(["low", "high"] * 2, ["low", "mid", "high"], ordered=True)),
    "bins": pd.Series(pd.cut([1, 5, 9, 2], 3)),
    "dates": pd.Series(pd.to_datetime(["2024-01-01", "2024-02-01"] * 2)),
    "arrow": pd.Series([1, 2, 1, 2], dtype="int64[pyarrow]"),
}


def round_trip(Y, index=None):
    coder = TargetCoder().fit(Y)
    return coder.decode(coder.encode(Y), index)


def test_every_type_of_label_comes_back_as_given():
    Y = pd.DataFrame(COLUMNS).set_axis([9, 9, 4, 2])
    pd.testing.assert_frame_equal(round_trip(Y, Y.index), Y, check_exact=True)


@pytest.mark.parametrize("name", [None, "target"])
def test_a_series_keeps_its_name(name):
    y = pd.Series(["a", "b"], name=name)
    pd.testing.assert_series_equal(round_trip(y), y)


@pytest.mark.parametrize("dtype", ["<U3", "uint8", "float32", bool, object])
@pytest.mark.parametrize("shape", [(4,), (4, 1), (2, 2)])
def test_an_array_keeps_its_shape_and_type(dtype, shape):
    Y = np.array([0, 1, 1, 0]).reshape(shape).astype(dtype)
    np.testing.assert_array_equal(round_trip(Y), Y, strict=True)


def test_a_mixed_list_keeps_its_types():
    assert [type(label) for label in round_trip([["a", 3, True], ["b", 4, False]])[0]] == [str, int, bool]


@pytest.mark.parametrize(
    "y",
    [
        [5, None, 2],
        ["b", np.nan, "a"],
        np.array([5, np.nan, 2]),
        np.ma.array([5, 99, 2], mask=[0, 1, 0]),
        pd.Series([True, pd.NA, False], dtype="boolean"),
        pd.Series(["b", None, "a"], dtype="category"),
    ],
)
def test_missing_is_never_a_class(y):
    assert TargetCoder().fit(y).encode(y).ravel().tolist() == [1, -1, 0]


def test_sparse_indicators_are_labels():
    assert round_trip(sparse.csr_matrix([[0, 1], [1, 1]])).tolist() == [[0, 1], [1, 1]]


def test_encode_matches_names_and_marks_unseen_classes():
    coder = TargetCoder().fit(pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}))
    assert coder.encode(pd.DataFrame({"b": ["y", "z"], "a": [1.0, 2.0]})).tolist() == [[0, 1], [1, -1]]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([0.1, 0.7, 0.3], "'t' looks continuous"),
        ([f"row{i}" for i in range(30)], "'t' looks like an identifier"),
        (pd.Categorical(range(30)), "'t' looks like an identifier"),
        ([1, np.inf], "'t' contains infinity"),
        ([None, None], "'t' has no known label"),
        ([[1], [2]], "'t' holds lists"),
        (np.arange(3003) // 3, "1,001 classes.*LEFA_MAX_CLASSES"),
    ],
)
def test_refusals_name_the_target(values, message):
    with pytest.raises(ValueError, match=message):
        TargetCoder().fit(pd.DataFrame({"t": values}))


@pytest.mark.parametrize("seed", range(5))
def test_a_small_batch_of_many_classes_is_no_identifier_and_no_measurement(seed):
    drawn = np.random.default_rng(seed).integers(150, size=50)
    for labels in (drawn, [f"intent_{code}" for code in drawn]):
        assert len(TargetCoder().fit(labels).classes_[0]) == len(set(drawn))
    for values in (100 + drawn, 37 * drawn, [f"user{i}" for i in range(90)] + ["unknown"] * 10):
        with pytest.raises(ValueError, match="identifier or a continuous"):
            TargetCoder().fit(values)


def test_half_stars_are_classes():
    assert TargetCoder().fit([3.5, 4.0] * 3).classes_[0].tolist() == [3.5, 4.0]


def test_limits_can_be_raised_and_lowered(monkeypatch):
    monkeypatch.setenv("LEFA_MAX_CLASSES", "2e3")
    assert len(TargetCoder().fit(np.arange(3003) // 3).classes_[0]) == 1001
    monkeypatch.setenv("LEFA_MAX_TOTAL_CLASSES", "3")
    with pytest.raises(ValueError, match="4 classes in all"):
        TargetCoder().fit([[0, 0], [1, 1]])
    monkeypatch.setenv("LEFA_MAX_CLASSES", "many")
    with pytest.raises(ValueError, match="LEFA_MAX_CLASSES must be a number"):
        TargetCoder().fit([0, 1])


def test_two_spellings_are_named():
    with pytest.warns(UserWarning, match="'Male', 'male '"):
        TargetCoder().fit(["Male", "male ", "female"])


def test_one_hot_and_priors_by_hand():
    codes = np.array([[1, -1], [0, 2], [1, 2]])
    assert one_hot(codes, [2, 3]).tolist() == [[0, 1, 0, 0, 0], [1, 0, 0, 0, 1], [0, 1, 0, 0, 1]]
    np.testing.assert_allclose(class_priors(codes, [2, 3]), [1 / 3, 2 / 3, 0, 0, 1])
