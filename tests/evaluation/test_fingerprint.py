"""A fingerprint changes with what an object does, and with nothing else."""

import importlib
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.svm import SVC

import lefa
from lefa.evaluation.catalog import make_method, method_names
from lefa.evaluation.fingerprint import _library, code_fingerprint
from lefa.evaluation.sandbox import call_in_child, end_idle_children

SOURCE = """
import functools
import numpy as np
from contextlib import contextmanager
from dataclasses import dataclass
from sklearn.base import BaseEstimator

TABLE = {"power": 2, "names": {"a", "b"}}

@functools.cache
def cached(x):
    return x + 10

@contextmanager
def managed():
    yield 11

@dataclass
class Settings:
    width: int = 12

def make(step):
    return lambda x: x + step

closed = make(13)

def unused():
    return 99

class Parent(BaseEstimator):
    def inherited(self, scale=14, *, shift=15):
        return scale + shift

class Model(Parent):
    floor = 16

    @property
    def size(self):
        return 17

    @staticmethod
    def static():
        return 18

    def predict(self, x):
        'Guess.'
        with managed() as y:
            x = [cached(v) + closed(y) + 19 for v in x]
        try:
            x = np.sum(x, axis=0)
        except ValueError:
            pass
        if x:
            x = x + 1
        x = x + 2
        return Model.static() + Settings().width * x ** TABLE["power"]

model = Model()
"""


def of_source(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return code_fingerprint(namespace["model"])


@pytest.mark.parametrize(
    ("old", "new"),
    [(str(number), "0") for number in range(10, 20)]
    + [
        ('"power": 2', '"power": 3'),
        ('"b"', '"c"'),
        ("np.sum", "np.mean"),
        ("axis=0", "out=0"),
        ("        x = x + 2", "            x = x + 2"),
        ("ValueError", "KeyError"),
        ("import numpy as np", "import scipy as np"),
    ],
)
def test_an_edit_that_can_change_a_result_changes_the_fingerprint(old, new):
    assert old in SOURCE
    assert of_source(SOURCE.replace(old, new)) != of_source(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("99", "0"),
        (
            "x):\n        'Guess.'",
            "x: list) -> int:\n        'Predict.'\n\n        # a remark",
        ),
        ("class Model(Parent):", "class Model(Parent):\n    'A model.'"),
        ("np.sum(x, axis=0)", "np.sum(\n x,\n axis=0,\n)"),
        ('{"a", "b"}', '{"b", "a"}'),
    ],
)
def test_other_edits_do_not(old, new):
    assert old in SOURCE
    assert of_source(SOURCE.replace(old, new)) == of_source(SOURCE)


@pytest.mark.parametrize(
    "user",
    [
        "import far\ndef f(): return far.value()",
        "def f():\n    import far\n    return far.value()",
        "def f():\n    from far import value\n    return value()",
    ],
)
def test_code_in_another_module_counts_as_it_is_loaded(tmp_path, monkeypatch, user):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    file = tmp_path / "far.py"
    file.write_text("def value(): return 1")
    namespace = {"__name__": "__main__"}
    exec(user, namespace)
    try:
        before = code_fingerprint(namespace["f"])
        file.write_text("def value(): return 22")
        assert code_fingerprint(namespace["f"]) == before
        importlib.reload(sys.modules["far"])
        assert code_fingerprint(namespace["f"]) != before
    finally:
        del sys.modules["far"]


def test_a_library_counts_by_its_version(monkeypatch):
    assert _library("sklearn.svm") == f"sklearn {sklearn.__version__}"
    before = code_fingerprint(SVC)
    monkeypatch.setattr(sklearn, "__version__", "0.0")
    _library.cache_clear()
    after = code_fingerprint(SVC)
    _library.cache_clear()
    assert after != before


@pytest.mark.parametrize(
    ("folder", "record", "expected"),
    [
        ("vendor", "kit/__init__.py,,", "kit 1.2"),  # pip install --target
        ("vendor", "__editable__.kit-1.2.pth,,", None),
        ("my-site-packages", None, None),
    ],
)
def test_a_library_is_known_by_its_installation_and_not_by_its_path(
    tmp_path, monkeypatch, folder, record, expected
):
    (package := tmp_path / folder / "kit").mkdir(parents=True)
    (package / "__init__.py").touch()
    if record:
        (info := package.with_name("kit-1.2.dist-info")).mkdir()
        (info / "METADATA").write_text("Name: kit\nVersion: 1.2\n")
        (info / "RECORD").write_text(record)
    monkeypatch.syspath_prepend(package.parent)
    assert _library.__wrapped__("kit.models") == expected
    assert "kit" not in sys.modules


def test_an_object_far_down_a_column_counts_by_its_state():
    class Box:
        def __init__(self, value):
            self.value = value

    def column(value):
        return pd.Series(["text"] * 200 + [Box(value)])

    one, same, other = column(1), column(1), column(2)
    assert code_fingerprint(one) == code_fingerprint(same) != code_fingerprint(other)


def test_data_counts_by_value():
    values = np.arange(6.0).reshape(2, 3)
    assert code_fingerprint(values) == code_fingerprint(np.asfortranarray(values))
    different = [
        values,
        values.reshape(3, 2),
        values.astype(np.float32),
        sparse.csr_matrix(values),
        sparse.csr_matrix(values[::-1]),
        pd.DataFrame(values),
        pd.DataFrame(values, columns=list("abc")),
        pd.DataFrame(values).astype(pd.SparseDtype(float, 0)),
        pd.DataFrame(values[::-1]).astype(pd.SparseDtype(float, 0)),
        pd.Series([1, "2"]),
        pd.Series(["1", 2]),
        pd.Series(["a", "b"], dtype="category"),
        pd.Series(["a", "c"], dtype="category"),
        pd.Series([1, None], dtype="Int64"),
        pd.Series(pd.to_datetime(["2020-01-01"], utc=True)),
        np.random.RandomState(0),
        np.random.RandomState(1),
        pd.Series(["a", "b"], dtype=pd.CategoricalDtype(["b", "a"])),
        {"a": 1, "b": 2},
        {"b": 2, "a": 1},
    ]
    assert len({code_fingerprint(value) for value in different}) == len(different)


def test_every_method_has_the_same_fingerprint_in_a_new_process_and_after_a_fit():
    script = (
        "from lefa.evaluation.catalog import make_method, method_names;"
        "from lefa.evaluation.fingerprint import code_fingerprint;"
        "print(*(code_fingerprint(make_method(name)) for name in method_names()))"
    )
    other = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True
    ).split()
    lefa.BinaryRelevance(SVC()).fit([[0], [1]], [[0, 1], [1, 0]]).predict([[0]])
    assert other == [code_fingerprint(make_method(name)) for name in method_names()]


def test_an_idle_child_leaves_its_callers_fingerprint_alone():
    end_idle_children()
    before = code_fingerprint(call_in_child)
    assert call_in_child(pow, 2, 3) == 8
    assert code_fingerprint(call_in_child) == before


def test_what_cannot_be_pickled_has_no_fingerprint(tmp_path):
    with open(tmp_path / "log", "w") as log, pytest.raises(pickle.PicklingError):
        code_fingerprint(lambda: log.name)


def test_a_fingerprint_does_not_import_torch_for_a_method_that_may_never_need_it():
    program = (
        "import sys, lefa; from lefa.evaluation.fingerprint import code_fingerprint;"
        "code_fingerprint(lefa.BinaryRelevance()); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
