"""save and load: every estimator, no code run, and clear refusals."""

import datetime
import json
import pickle
import re
import sys
import warnings
import zipfile
from functools import cache
from importlib import import_module, metadata

import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.utils import get_tags
from test_contract import ESTIMATORS, X, Y, messy_table

import lefa
from lefa import BinaryRelevance, Dataset, MajorityClassifier, MDCStratifiedKFold, load, make_mdc_scorer, save
from lefa.store import state
from lefa.store.format_one import split_leaves
from lefa.store.migrations import FORMAT


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my model.lefa"


@pytest.fixture
def saved(path):
    save(BinaryRelevance(LogisticRegression()).fit(X, Y), path)
    return path


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, member, old, new):
    content = members(path)
    assert old in content[member]
    content[member] = content[member].replace(old, new)
    with zipfile.ZipFile(path, "w") as archive:
        for name, value in content.items():
            archive.writestr(name, value)


def assert_round_trip(model, features, path, data=None):
    save(model, path, data)
    loaded = load(path)
    assert repr(loaded) == repr(model)
    assert json.loads(members(path)["tree.json"])[1], "no probe was stored"
    for method in ("predict", "predict_proba", "transform"):
        if hasattr(model, method):
            before, after = getattr(model, method)(features), getattr(loaded, method)(features)
            if isinstance(before, pd.DataFrame | pd.Series):
                pd.testing.assert_frame_equal(pd.DataFrame(after), pd.DataFrame(before))
            else:
                np.testing.assert_equal(*(r.toarray() if sparse.issparse(r) else r for r in (after, before)))
    return loaded


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)
@pytest.mark.filterwarnings("error:The model holds other types")
def test_every_public_estimator_comes_back_the_same(estimator, path):
    features, labels = messy_table()
    if is_classifier(estimator) and not get_tags(estimator).target_tags.multi_output:
        labels = labels["text"]
    model = clone(estimator).fit(features, labels)
    loaded = assert_round_trip(model, features, path)
    assert {name for name in vars(model) if name.endswith("_")} <= set(vars(loaded)), (
        "annotate it in the class"
    )
    assert b"lefa." not in members(path)["tree.json"]
    if not any(hasattr(value, "fit") for value in estimator.get_params().values()):
        assert list(members(path)) == ["lefa.json", "tree.json", "arrays.npz"]


@pytest.mark.parametrize(
    "model",
    [
        *map(
            BinaryRelevance,
            [
                ExtraTreesClassifier(2),
                GradientBoostingClassifier(n_estimators=2),
                HistGradientBoostingClassifier(max_iter=2),
                KNeighborsClassifier(2),
                MLPClassifier(3, max_iter=2),
                SGDClassifier(),
                GaussianNB(),
                CalibratedClassifierCV(SVC(), cv=2),
            ],
        ),
        make_pipeline(StandardScaler(), BinaryRelevance()),
        GridSearchCV(BinaryRelevance(), {"preprocess": ["auto", None]}, cv=2),
        GridSearchCV(BinaryRelevance(), {}, cv=MDCStratifiedKFold(2), scoring=make_mdc_scorer("example")),
    ],
    ids=lambda model: " ".join(repr(model).split())[:60],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learn_inside_and_around_needs_no_trust(model, path):
    assert_round_trip(model.fit(X, Y), X, path)


def test_a_users_own_boosting_in_a_format_1_file_loads_as_itself():
    model = BinaryRelevance(HistGradientBoostingClassifier(max_iter=2, min_samples_leaf=1)).fit(X, Y)
    parts = state.Parts([model, None])
    first_array = len(parts.leaves)
    tree = re.sub(
        r'"kind": "array", "at": (\d+)',
        lambda found: f'"kind": "leaf", "state": {{}}, "at": {first_array + int(found[1])}',
        json.dumps(parts.tree),
    )
    own, rest = split_leaves(json.loads(tree), skops.io.dumps(parts.leaves + parts.arrays))
    assert list(own) == list(range(first_array, first_array + len(parts.arrays)))
    last = skops.io.loads(rest, trusted=skops.io.get_untrusted_types(data=rest))[-1]
    assert type(last) is HistGradientBoostingClassifier
    np.testing.assert_equal(last.predict_proba(X), parts.leaves[-1].predict_proba(X))


def test_lightgbm_loads_with_the_types_that_the_warning_lists(path):
    lightgbm = pytest.importorskip("lightgbm")
    model = BinaryRelevance(lightgbm.LGBMClassifier(n_estimators=2, verbose=-1, n_jobs=1)).fit(X, Y)
    with pytest.warns(UserWarning, match="trusted=") as caught:
        save(model, path)
    trusted = str(caught.pop(UserWarning).message).split("'")[2::2]
    np.testing.assert_equal(load(path, trusted).predict_proba(X), model.predict_proba(X))
    assert "lightgbm" in json.loads(members(path)["lefa.json"])["versions"]


def test_labels_of_any_type_and_sparse_features(path):
    labels = pd.DataFrame(
        {
            "interval": pd.qcut(X[:, 0], 2),
            "day": [datetime.date(2024, 1, 1)] * 6,
            "moment": pd.to_datetime(["2024-01-01"] * 6).tz_localize("Europe/Paris"),
            "month": pd.period_range("2024-01", periods=2, freq="M").repeat(3),
            "mixed": [1, 1, 1, "a", "a", None],
            "wait": pd.Series([datetime.timedelta(days=1), datetime.timedelta(seconds=5)] * 3, dtype=object),
            "bytes": [b"a", b"\xff"] * 3,
            "nullable": pd.array([1, 2, None] * 2),
            "ordered": pd.Categorical(["low", "high"] * 3, ["low", "high"], ordered=True),
            7: Y[:, 0].astype(np.uint8),
        }
    )
    features = sparse.csr_matrix(X)
    assert_round_trip(BinaryRelevance().fit(features, labels), features, path)
    assert "leaves.skops" not in members(path)


def test_a_preparation_of_ones_own_is_probed_too(path):
    features, labels = messy_table()
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["size"]),
        (OneHotEncoder(), ["grade"]),
        (TfidfVectorizer(), "note"),
    )
    model = BinaryRelevance(preprocess=steps).fit(features, labels)
    assert_round_trip(model, features, path, Dataset("messy", features, labels))


def test_a_loaded_model_can_be_saved_again_and_refitted(path):
    features, labels = messy_table()
    save(BinaryRelevance().fit(features, labels), path, Dataset("messy", features, labels))
    save(load(path), path)
    model = load(path)
    assert model.reading_["targets"] == list(labels)
    assert model.reading_["columns"]["when"]["type"] == "date"
    np.testing.assert_equal(model.fit(X, Y).predict(X), BinaryRelevance().fit(X, Y).predict(X))


NEW_METHOD = """
import numpy as np
from lefa import MDCClassifier

class {name}(MDCClassifier):
    _saved_as = "first_row"
    first_: np.ndarray

    def __init__(self, {arguments}):
        self.power = power
        {more}

    def _fit(self, X, codes):
        self.first_, self.scratch_ = codes[0], X

    def _predict_proba(self, X):
        return [np.eye(k)[[code] * len(X)] for k, code in zip(self.n_classes_, self.first_)]
"""


def test_a_new_method_is_saved_and_outlives_a_move_and_a_new_argument(path, tmp_path, monkeypatch):
    def install(module, **parts):
        (folder := tmp_path / module).mkdir()
        (folder / f"{module}.py").write_text(NEW_METHOD.format(**parts))
        monkeypatch.setattr(lefa, "__path__", [lefa.__path__[0], str(folder)])
        monkeypatch.setattr(state, "tag_homes", cache(scan))
        return getattr(import_module(f"lefa.{module}"), parts["name"])

    scan = state.tag_homes.__wrapped__
    save(install("early", name="First", arguments="power=1", more="")(power=2).fit(X, Y), path)
    moved = install("later", name="Renamed", arguments="power=1, k=5", more="self.k = k")
    model = load(path)
    assert (type(model), model.get_params()) == (moved, {"power": 2, "k": 5})
    assert (model.predict(X) == Y[0]).all()
    assert not hasattr(model, "scratch_")


def test_an_untrusted_function_is_named_and_not_even_imported(path, tmp_path, monkeypatch):
    (tmp_path / "my_helpers.py").write_text("def double(X):\n    return 2 * X\n")
    monkeypatch.syspath_prepend(tmp_path)
    model = BinaryRelevance(preprocess=FunctionTransformer(__import__("my_helpers").double)).fit(X, Y)
    with pytest.warns(UserWarning, match=r"my_helpers\.double"):
        save(model, path)
    del sys.modules["my_helpers"]
    with pytest.raises(ValueError, match=r"not trusted.*my_helpers\.double"):
        load(path)
    assert "my_helpers" not in sys.modules
    with pytest.raises(ValueError, match="cannot be True"):
        load(path, trusted=True)
    np.testing.assert_equal(load(path, ["my_helpers.double"]).predict(X), model.predict(X))
    del sys.modules["my_helpers"]


def test_foreign_files_are_refused(path):
    with pytest.raises(FileNotFoundError, match="no model file"):
        load(path)
    for content in (b"", b"x,y\n1,2\n", pickle.dumps(MajorityClassifier())):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"my model\.lefa is not a lefa model"):
            load(path)
    with path.open("wb") as file:
        np.savez(file, X)
    with pytest.raises(ValueError, match="not a lefa model"):
        load(path)


def test_damage_anywhere_is_refused_or_harmless(saved):
    whole, expected = saved.read_bytes(), load(saved).predict_proba(X)
    for at in [*range(0, len(whole) - 200, 97), *range(len(whole) - 200, len(whole), 9)]:
        saved.write_bytes(whole[:at])
        with pytest.raises(ValueError, match=r"cut short|not a lefa model"):
            load(saved)
        saved.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            np.testing.assert_equal(load(saved).predict_proba(X), expected)
        except ValueError as error:
            assert str(error).startswith(
                ("my model.lefa is damaged", "my model.lefa is not", "my model.lefa has")
            )


@pytest.mark.parametrize(
    ("member", "old", "new", "message"),
    [
        ("lefa.json", f'"format": {FORMAT}'.encode(), b'"format": 99', "format 99, newer.*Upgrade"),
        ("tree.json", b'"binary_relevance"', b'"future_method"', "'future_method'.*newer lefa"),
        ("tree.json", b'"n_jobs"', b'"n_gpus"', "'binary_relevance' holds .'n_gpus'"),
        ("tree.json", b', "approximate_": false', b"", "'binary_relevance' lacks .'approximate_'"),
    ],
)
def test_a_file_that_is_newer_or_not_as_its_classes_state_is_refused(saved, member, old, new, message):
    rewrite(saved, member, old, new)
    with pytest.raises(ValueError, match=message):
        load(saved)


def test_other_versions_load_until_the_predictions_change(saved, monkeypatch):
    installed = metadata.version("scikit-learn")
    rewrite(saved, "lefa.json", f'"scikit-learn": "{installed}"'.encode(), b'"scikit-learn": "1.0.2"')
    assert load(saved).predict(X).shape == (6, 2)
    real = LogisticRegression.predict_proba
    monkeypatch.setattr(LogisticRegression, "predict_proba", lambda self, X: real(self, 1.1 * X))
    with pytest.raises(ValueError, match=r"probe rows have changed.*pip install scikit-learn==1\.0\.2"):
        load(saved)


def test_the_size_limit_applies_once_unpacked(saved, monkeypatch):
    monkeypatch.setenv("LEFA_MAX_FILE_BYTES", str(saved.stat().st_size))
    with pytest.raises(ValueError, match="LEFA_MAX_FILE_BYTES"):
        load(saved)


def test_a_refused_or_failed_save_leaves_the_old_file(saved, monkeypatch):
    before = saved.read_bytes()
    with pytest.raises(ValueError, match="not fitted"):
        save(BinaryRelevance(), saved)
    with pytest.raises(ValueError, match="needs a fitted estimator first"):
        save(saved, BinaryRelevance())
    with pytest.raises(ValueError, match=r"cannot be saved.*lambda"):
        save(BinaryRelevance(preprocess=FunctionTransformer(lambda X: X)).fit(X, Y), saved)

    def writestr(self, name, *args, _real=zipfile.ZipFile.writestr, **kwargs):
        if name == "arrays.npz":
            raise OSError("No space left on device")
        _real(self, name, *args, **kwargs)

    monkeypatch.setattr(zipfile.ZipFile, "writestr", writestr)
    with pytest.raises(OSError, match="No space"):
        save(MajorityClassifier().fit(X, Y), saved)
    assert [file.read_bytes() for file in saved.parent.iterdir()] == [before]


def test_save_refuses_a_file_that_load_would(saved, monkeypatch):
    before, model = saved.read_bytes(), MajorityClassifier().fit(X, Y)
    with pytest.raises(ValueError, match=r"plain JSON.*set"):
        save(model, saved, {"targets": {"a"}})
    monkeypatch.setenv("LEFA_MAX_FILE_BYTES", "100")
    with pytest.raises(ValueError, match=r"cannot be saved: my model\.lefa has.*LEFA_MAX_FILE_BYTES\.$"):
        save(model, saved)
    assert [file.read_bytes() for file in saved.parent.iterdir()] == [before]


@pytest.mark.parametrize("random_state", [None, np.random.RandomState(0)])
def test_a_model_that_answers_at_random_has_no_probes_to_fail(random_state, path):
    save(DummyClassifier(strategy="uniform", random_state=random_state).fit(X, Y[:, 0]), path)
    assert json.loads(members(path)["tree.json"])[1] is None
    assert len(load(path).predict(X)) == len(X)


@pytest.mark.parametrize("content", [b"x,y\n1,2\n", b"PK\x03\x04" + 26 * b" " + b"xl/workbook.xml"])
def test_save_replaces_only_a_model_or_an_empty_file(content, path):
    model = MajorityClassifier().fit(X, Y)
    path.write_bytes(content)
    with pytest.raises(FileExistsError, match=r"my model\.lefa is not a lefa model"):
        save(model, path)
    assert path.read_bytes() == content
    for kept in (0, 100, None):
        path.write_bytes(path.read_bytes()[:kept])
        save(model, path)
    assert len(load(path).predict(X)) == len(X)


def test_only_unchecked_objects_of_a_changed_library_bring_a_warning(path):
    save(DummyClassifier(strategy="uniform").fit(X, Y[:, 0]), path)
    rewrite(path, "lefa.json", b'"lefa": "', b'"lefa": "0.0.')
    with warnings.catch_warnings(action="error"):
        load(path)
    rewrite(path, "lefa.json", b'"scikit-learn": "', b'"scikit-learn": "0.')
    with pytest.warns(UserWarning, match="no probes.*pip install scikit-learn==0"):
        load(path)
