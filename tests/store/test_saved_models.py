"""Models that earlier releases saved still open, and predict what they did.

Never rewrite a file in saved_models/. `python tests/store/test_saved_models.py` adds those that are missing.
"""

import json
import subprocess
import sys
import warnings
import zipfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import lefa
from lefa.evaluation.catalog import standalone
from lefa.store.migrations import FORMAT
from lefa.store.state import Parts, arguments_of, attributes_of, class_of, tag_homes

FOLDER = Path(__file__).parents[1] / "saved_models"
FILES = sorted(FOLDER.glob("*/*.lefa"))
STATEMENTS = FOLDER / f"format_{FORMAT}" / "statements.json"
USERS_OWN = {"logistic_chains", "foreign", "search"}  # the models that were given a scikit-learn estimator


@cache
def loaded(file):
    return lefa.load(file)


def table():
    birds = lefa.load_dataset("penguins")
    n = np.arange(len(birds.X))
    X = birds.X.assign(
        camp=np.array(["north", "south"])[n % 2],
        note=[f"nest {i % 8} had {i % 9} eggs" for i in n],
        seen=pd.Timestamp("2008-11-01") + pd.to_timedelta(n, unit="D"),
    )
    return X, birds.Y


def with_more_kinds(X):
    return X.assign(ringed=np.where(X.index % 3, 1, np.nan), embedding=[[i % 5, i % 7] for i in X.index])


def answers(model):
    X = with_more_kinds(table()[0])[3::43]
    if not hasattr(model, "predict"):
        return {
            "numbers": pd.DataFrame(model.transform(X)).select_dtypes("number").fillna(0).to_numpy().tolist()
        }
    proba = model.predict_proba(X)
    return {
        "labels": np.asarray(model.predict(X)).tolist(),
        "numbers": (np.hstack(proba) if isinstance(proba, list) else proba).round(5).tolist(),
    }


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_it_predicts_as_when_it_was_saved(file):
    found, expected = answers(loaded(file)), json.loads(file.with_suffix(".json").read_text("utf-8"))
    assert found.get("labels") == expected.get("labels")
    np.testing.assert_allclose(found["numbers"], expected["numbers"], atol=1e-3)


def statement(tag):
    return {
        "arguments": sorted(arguments_of(class_of(tag))),
        "attributes": sorted(attributes_of(class_of(tag))),
    }


def test_a_class_in_the_present_format_still_states_the_same():
    """New classes and new arguments are free. Any other change needs a step in the migrations."""
    for tag, then in (json.loads(STATEMENTS.read_text("utf-8")) if STATEMENTS.exists() else {}).items():
        assert statement(tag)["attributes"] == then["attributes"], tag
        assert set(statement(tag)["arguments"]) >= set(then["arguments"]), tag


def test_no_two_classes_share_a_tag():
    source = "".join(file.read_text("utf-8") for file in Path(lefa.__file__).parent.rglob("*.py"))
    assert source.count("\n    _saved_as = ") == len(tag_homes())


def test_only_what_the_user_passed_in_is_left_to_skops():
    assert {file.stem for file in FILES if Parts(loaded(file)).leaves} == USERS_OWN


def test_a_large_sparse_table_leaves_nothing_to_skops():
    X, Y = table()
    with patch("lefa.features.preparer._DENSE_CELLS", 0):
        words = X["note"] + [f" tag{i}" for i in range(len(X))]
        model = lefa.AutoMDCClassifier().fit(X.assign(note=words)[100:], Y[100:])
    assert model.preparer_.sparse_
    assert not Parts(model).leaves


def test_auto_loads_without_histogram_boosting_or_skops(tmp_path):
    files = [file for file in FILES if file.stem in ("auto", "large_auto")]
    for folder in ("format_1", "format_2"):
        assert '"booster"' in zipfile.Path(FOLDER / folder / "large_auto.lefa", "tree.json").read_text(
            "utf-8"
        )
    table()[0][3::43].to_pickle(tmp_path / "rows.pickle")
    script = """
import json, sys
sys.modules["sklearn.ensemble._hist_gradient_boosting"] = sys.modules["skops"] = None
try:
    from sklearn.ensemble import HistGradientBoostingClassifier
except ImportError:
    pass
else:
    sys.exit("histogram boosting can still be imported")
import lefa, numpy, pandas
rows, models = pandas.read_pickle(sys.argv[1]), map(lefa.load, sys.argv[2:])
labels = [numpy.asarray(m.predict(rows)).tolist() for m in models]
print(json.dumps(labels))
"""
    command = [sys.executable, "-c", script, tmp_path / "rows.pickle", *files]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    expected = [json.loads(file.with_suffix(".json").read_text("utf-8"))["labels"] for file in files]
    assert json.loads(done.stdout) == expected


def fitted_models():
    X, Y = (part[::11] for part in table())
    tiny = {"embedding_dim": 4, "attention_dim": 2, "label_hidden": 4, "feature_hidden": (4,)}
    models = {
        "preparer": lefa.FeaturePreparer(),
        "ordering": lefa.FeatureOrdering(),
        "majority": lefa.MajorityClassifier(),
        "neighbors": lefa.KNNLabelEstimator(3),
        "chains": lefa.EnsembleChains(n_chains=2),
        "logistic_chains": lefa.EnsembleChains(LogisticRegression(), n_chains=1),
        "powerset": lefa.LabelPowerset(),
        "beam_chain": lefa.ClassifierChain(order="tree", beam_width=3),
        "super_classes": lefa.SuperClassClassifier(partition="random", group_size=2),
        "dcom": lefa.DCOMClassifier(2, hidden_dim=4, epochs=5),
        "kram": lefa.KRAMClassifier(),
        "cplst": lefa.CPLSTClassifier(),
        "c2ae": lefa.C2AEClassifier(hidden_dim=4, epochs=5),
        "lefa": lefa.LEFAClassifier(c2an_params=tiny),
        "lefa_as_published": lefa.LEFAClassifier.as_published(c2an_params=tiny),
        "foreign": standalone(ExtraTreesClassifier(2)),
        "search": GridSearchCV(lefa.BinaryRelevance(LogisticRegression()), {}, cv=lefa.MDCStratifiedKFold(2)),
    }
    yield from ((name, model.fit(X, Y)) for name, model in models.items())
    yield (
        "itid",
        lefa.ITIDClassifier(max_hidden=1).fit(X.iloc[:, :2], Y["species"]).add_features(X, Y["species"]),
    )
    yield "auto", lefa.AutoMDCClassifier(random_state=0).fit(X[::2], Y[::2])
    with (  # the forms that large tables get
        patch("lefa.classic.relevance.EXACT_ROWS", 10),
        patch("lefa.classic.chains.EXACT_ROWS", 10),
        patch("lefa.embedding.augment.MIN_ENCODER_ROWS", 10),
        patch("lefa.embedding.crossfit.mixing_weight", return_value=0.5),
    ):
        yield "large_chains", lefa.EnsembleChains(n_chains=1).fit(X, Y)
        yield "large_lefa", lefa.LEFAClassifier(c2an_params=tiny, max_exact_rows=20).fit(X, Y)
    X, Y = table()
    nested = Y.assign(sex=Y["species"] == "Gentoo")
    with (
        patch("lefa.auto.dependence.is_better", return_value=True),  # so that it holds every kind of link
        patch("lefa.learners.boosting._MOST_ROUNDS", 3),
        warnings.catch_warnings(action="ignore"),
    ):
        boosted = lefa.AutoMDCClassifier(members=["boosting"], random_state=0)
        yield "large_auto", boosted.fit(X.iloc[::2, [1, 4]], nested[::2])
    robust = lefa.FeaturePreparer({"note": "category"}, max_categories=3, robust=True)
    yield "robust_preparer", robust.fit(with_more_kinds(X)[::11], Y[::11])


if __name__ == "__main__":
    for name, model in fitted_models():
        if not (file := FOLDER / f"format_{FORMAT}" / f"{name}.lefa").exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            lefa.save(model, file)
            file.with_suffix(".json").write_text(json.dumps(answers(model)) + "\n", "utf-8")
    pinned = json.loads(STATEMENTS.read_text("utf-8")) if STATEMENTS.exists() else {}
    lines = [
        f'"{tag}": {json.dumps(pinned.get(tag) or statement(tag))}' for tag in sorted({*pinned, *tag_homes()})
    ]
    STATEMENTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
