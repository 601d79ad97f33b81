"""A file with sound checksums, whose indices lead nowhere, is refused before anything follows them."""

import re
from unittest.mock import patch

import lightgbm
import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import lefa
from lefa.learners.boosting import Boosting
from lefa.learners.forest import grow_forest

X = np.random.default_rng(0).integers(6, size=(90, 2)).astype(float)
y = (X[:, 0] // 2).astype(int)
FAR = 10**8


def write_unchecked(model, path):
    """`save`, without its own use of the model."""
    with patch("lefa.store.archive.make_probe", return_value=None), patch("lefa.store.archive._rebuild"):
        lefa.save(model, path)
    return path


def first_boosted(model):
    return model._predictors[0][0].nodes


DAMAGE = {
    "far child": (DecisionTreeClassifier(), lambda m: m.tree_.children_left, FAR),
    "own child": (DecisionTreeClassifier(), lambda m: m.tree_.children_right, 0),
    "negative child": (DecisionTreeClassifier(), lambda m: m.tree_.children_left, -7),
    "feature": (DecisionTreeClassifier(), lambda m: m.tree_.feature, 2),
    "forest": (RandomForestClassifier(2), lambda m: m.estimators_[1].tree_.feature, -FAR),
    "boosting": (
        GradientBoostingClassifier(n_estimators=1),
        lambda m: m.estimators_[0, 2].tree_.feature,
        FAR,
    ),
    "histogram child": (HistGradientBoostingClassifier(max_iter=1), lambda m: first_boosted(m)["left"], FAR),
    "histogram set": (
        HistGradientBoostingClassifier(max_iter=1),
        lambda m: first_boosted(m)["is_categorical"],
        1,
    ),
    "kd order": (KNeighborsClassifier(), lambda m: m._tree.get_arrays()[1], FAR),
    "ball range": (
        KNeighborsClassifier(algorithm="ball_tree"),
        lambda m: m._tree.get_arrays()[2]["idx_end"],
        FAR,
    ),
    "kd child": (KNeighborsClassifier(), lambda m: m._tree.get_arrays()[2]["is_leaf"][::-1], 0),
    "neighbour's label": (KNeighborsClassifier(), lambda m: m._y, FAR),
    "support": (SVC(kernel="poly"), lambda m: m._n_support, FAR),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_scikit_learn_classifier_with_a_bad_index(name, tmp_path):
    inner, array_of, value = DAMAGE[name]
    model = lefa.BinaryRelevance(inner, preprocess=None).fit(X, y)
    array_of(model.model_.inners[0].models_[0])[0] = value
    with pytest.raises(ValueError, match="in it is damaged"):
        lefa.load(write_unchecked(model, tmp_path / "model.lefa"))


@pytest.mark.parametrize("model", [lefa.KNNLabelEstimator(preprocess=None), KNeighborsClassifier()])
@pytest.mark.parametrize(("part", "value"), [("indices", FAR), ("indices", -1), ("indptr", FAR)])
def test_a_sparse_matrix_with_a_bad_index(model, part, value, tmp_path):
    model.fit(sparse.csr_matrix(X), y)
    getattr(model.pool_ if hasattr(model, "pool_") else model._fit_X, part)[1] = value
    with pytest.raises(ValueError, match=r"cannot be used here: (a sparse matrix|indices must)"):
        lefa.load(write_unchecked(model, tmp_path / "model.lefa"))


@pytest.mark.parametrize("at_leaf", [False, True])
def test_our_own_forest_with_a_bad_index(at_leaf, tmp_path):
    holder = lefa.MajorityClassifier().fit(X, y)
    holder.priors_ = forest = grow_forest(X, y[:, None], [3], rounds=1, max_features=2)[0]
    lefa.load(write_unchecked(holder, tmp_path / "model.lefa"))
    forest.right[np.argmax((forest.feature < 0) == at_leaf)] = FAR if at_leaf else 0
    with pytest.raises(ValueError, match="a forest in it is damaged"):
        lefa.load(write_unchecked(holder, tmp_path / "model.lefa"))


@pytest.mark.parametrize(
    "line", ["left_child=", "split_feature=", "num_leaves=", "cat_boundaries=", "tree_sizes=", "num_class:"]
)
@pytest.mark.filterwarnings("ignore:The model holds other types")
def test_lightgbm_text_with_a_bad_index(line, tmp_path):
    model = lightgbm.LGBMClassifier(n_estimators=2, min_data_per_group=5, verbose=-1, n_jobs=1)
    text = model.fit(X, y, categorical_feature=[0]).booster_.model_to_string()
    trusted = [lightgbm.LGBMClassifier, lightgbm.Booster, "collections.OrderedDict"]
    lefa.load(write_unchecked(model, tmp_path / "model.lefa"), trusted)
    damaged = re.sub(rf"{line}(-?)\d", rf"{line}\g<1>9", text, count=1)
    with patch.object(lightgbm.Booster, "model_to_string", return_value=damaged):
        write_unchecked(model, tmp_path / "model.lefa")
    with pytest.raises(ValueError, match="a LightGBM model in it is damaged"):
        lefa.load(tmp_path / "model.lefa", trusted)


def test_our_own_boosted_trees_with_a_bad_child(tmp_path):
    holder = lefa.MajorityClassifier().fit(X, y)
    holder.priors_ = trees = Boosting(X, y, 3, np.ones(len(y)), np.arange(2)).grow(2)
    lefa.load(write_unchecked(holder, tmp_path / "model.lefa"))
    trees.text = re.sub(r"right_child=(-?)\d", r"right_child=\g<1>9", trees.text, count=1)
    with pytest.raises(ValueError, match="a LightGBM model in it is damaged"):
        lefa.load(write_unchecked(holder, tmp_path / "model.lefa"))
