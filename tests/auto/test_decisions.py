"""Dependence, hierarchies, orders, precision and explanations, against enumeration and made-up truths."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lefa import (
    AutoMDCClassifier,
    feature_importance,
    hamming_accuracy,
    load,
    mean_absolute_error,
    save,
)
from lefa.auto import allowed as allowed_module
from lefa.auto.allowed import Allowed, find_nestings, restricted
from lefa.auto.decisions import best_allowed
from lefa.auto.precision import lower_bound

METRICS = ["hamming", "example", "macro_f1", "mae"]
SIZES = [2, 3, 2]
EVERY = np.array(list(product(*map(range, SIZES))))
TABLES = [
    Allowed([0, 1], np.array([[0, 0], [0, 1], [1, 2]])),
    Allowed([1, 2], np.array([[0, 0], [1, 1], [2, 0], [2, 1]])),
]
FITS = np.all([(EVERY[:, None, t.targets] == t.options).all(axis=2).any(axis=1) for t in TABLES], axis=0)
ONE_HOT = np.hstack([np.eye(k)[column] for k, column in zip(SIZES, EVERY.T, strict=True)])
rng = np.random.default_rng(0)
Q = np.hstack([rng.dirichlet(np.ones(k), 6) for k in SIZES])


def test_tables_that_share_a_target_agree_with_enumeration():
    table = np.exp(np.log(Q) @ ONE_HOT.T) * FITS
    table /= table.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(restricted(Q, TABLES, SIZES), table @ ONE_HOT)
    best = EVERY[np.where(FITS, Q @ ONE_HOT.T, -1).argmax(axis=1)]
    for tables in (TABLES, allowed_module.join_tables(TABLES)):
        np.testing.assert_array_equal(best_allowed(Q, tables, SIZES), best)


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 2))
    Y = pd.DataFrame(
        np.digitize(0.5 * X[:, :1] + rng.normal(size=(1500, 1)) + rng.normal(size=(1500, 12)), [-1, 0, 1])
    )
    return AutoMDCClassifier(random_state=0).fit(X[:600], Y[:600]), X[600:], Y[600:]


def test_known_answers_help_where_no_combination_repeats(survey):
    model, X, Y = survey
    hidden = Y.iloc[:, 6:]
    told = model.predict(X, known=Y.iloc[:, :6])
    assert hamming_accuracy(hidden, told) > hamming_accuracy(hidden, model.predict(X)) + 0.08
    np.testing.assert_equal(model.predict_proba(X, known=Y * np.nan), model.predict_proba(X))


def test_a_chain_of_tables_is_not_enumerated(survey, monkeypatch):
    model, X, _ = survey
    steps = [(a, b) for a in range(4) for b in range(4) if a != b]  # 4 * 3 ** 11 combinations are left
    tables = [pd.DataFrame(steps, columns=[j, j + 1]) for j in range(11)]
    for metric in ("hamming", "example"):
        monkeypatch.setattr(model, "metric", metric)
        assert (np.diff(model.predict(X[:3], allowed=tables)) != 0).all()
    with pytest.raises(ValueError, match="contradict each other"):
        model.predict(X, allowed=[{0: [1]}, {0: [2], 1: [0]}])
    with pytest.raises(
        ValueError, match="contradict each other"
    ):  # three that must all differ, of two values
        model.predict(X, allowed=[{a: [0, 1], b: [1, 0]} for a, b in [(0, 1), (1, 2), (2, 0)]])


def test_mae_gives_the_median_in_the_order_given():
    order = ["never", "sometimes", "often"]
    y = pd.Series(np.repeat(order, [120, 75, 105]), name="answer")
    X, model = np.ones((300, 1)), AutoMDCClassifier("mae", ordered={"answer": order}, random_state=0)
    assert set(model.fit(X, y).predict(X)) == {"sometimes"}
    assert (
        model.estimated_scores_["mae"]
        == mean_absolute_error(y, model.predict(X), ordered=model.ordered)
        == 0.75
    )
    assert set(model.set_params(metric="hamming").predict(X)) == {"never"}
    with pytest.raises(ValueError, match="No target has ordered classes"):
        AutoMDCClassifier("mae").fit(X, y)


@pytest.fixture(scope="module")
def taxa():
    rng = np.random.default_rng(0)
    species = rng.integers(12, size=700)
    X = rng.normal(size=(12, 4))[species] + rng.normal(size=(700, 4))
    Y = pd.DataFrame({"family": species // 6, "genus": species // 2, "species": species})
    Y.loc[:2, "genus"] = (Y["genus"][:3] + 3) % 6
    with pytest.warns(UserWarning, match="'genus' in 'family', 'species' in 'genus'"):
        return AutoMDCClassifier(random_state=0).fit(X[:400], Y[:400]), X[400:]


def is_nested(P):
    return (P["species"] // 2 == P["genus"]) & (P["genus"] // 3 == P["family"])


@pytest.mark.parametrize("metric", METRICS)
def test_a_hierarchy_is_never_broken(taxa, metric, tmp_path):
    model, X = taxa
    save(model, tmp_path / "taxa.lefa")
    loaded = load(tmp_path / "taxa.lefa").set_params(metric=metric)
    assert is_nested(loaded.predict(X)).all() and is_nested(loaded.predict_top_k(X[:20], 5)).all()
    assert is_nested(loaded.predict(X, known={"family": [1] * 300}, allowed={"genus": [0, 4]})).all()


def test_a_nesting_gives_way_to_known_labels_and_to_none(taxa, monkeypatch):
    model, X = taxa
    assert model.nested_.to_numpy().tolist() == [["genus", "family", 3], ["species", "genus", 3]]
    P = model.predict(X[:2], known={"species": [0, 0], "genus": [5, None]})
    assert P.to_numpy().tolist() == [[1, 5, 0], [0, 0, 0]]
    assert len(model.predict_top_k(X[:1], 999)) == 12
    monkeypatch.setattr(model, "allowed", None)
    assert len(model.predict_top_k(X[:1], 999)) == 2 * 6 * 12


def test_tables_given_to_the_constructor_are_saved(taxa, monkeypatch, tmp_path):
    model, X = taxa
    monkeypatch.setattr(
        model, "allowed", [pd.DataFrame({"family": [0], "genus": [4]}), {"genus": [4], "species": [1]}]
    )
    save(model, tmp_path / "own.lefa")
    assert load(tmp_path / "own.lefa").predict(X).drop_duplicates().to_numpy().tolist() == [[0, 4, 1]]


def test_no_nesting_is_invented():
    rng = np.random.default_rng(0)
    few = np.arange(24) % 12
    assert not find_nestings(np.column_stack([few, few // 4]), [12, 3])
    assert not find_nestings(np.column_stack([np.arange(300), np.arange(300) % 3]), [300, 3])
    assert not find_nestings((rng.random((5000, 20)) < 0.01).astype(int), [2] * 20)


def test_the_bound_is_clopper_pearsons():
    expected = stats.binomtest(93, 100, alternative="greater").proportion_ci(0.9).low
    assert lower_bound(0.93, 100) == pytest.approx(expected)


@pytest.fixture(scope="module")
def tickets():
    rng, n = np.random.default_rng(0), 3000
    filler, late = "please send the parcel box to my home office soon".split(), rng.random(n) < 0.4
    X = pd.DataFrame(
        {
            "size": rng.normal(size=n),
            "shuffled": rng.normal(size=n),
            "note": [" ".join([*rng.choice(filler, 5), "late" if one else "fine"]) for one in late],
        },
        index=[f"t{i}" for i in range(n)],
    )
    van = (X["size"] + 0.5 * rng.normal(size=n) > 0).astype(int)
    Y = pd.DataFrame({"van": van, "late": late, "coin": rng.choice(["heads", "tails"], n)})
    return AutoMDCClassifier(random_state=0).fit(X[:800], Y[:800]), X, Y


def test_answered_labels_have_the_precision_asked_for(tickets):
    model, X, Y = tickets
    sure, coverage = model.predict(X[800:], precision=0.95), model.coverage(0.95)
    np.testing.assert_allclose(sure.notna().mean(), coverage["answered"], atol=0.08)
    assert sure["van"].notna().mean() > 0.3 and (sure["van"] == Y["van"][800:]).mean() >= 0.95
    assert sure["coin"].isna().all() and coverage.loc["coin", "note"].startswith("none")
    assert sure.dtypes.astype(str).tolist()[:2] == ["Int64", "boolean"]
    told = model.predict(X[800:], known=Y[["coin"]][800:], allowed={"late": [True]}, precision=0.95)
    assert told["coin"].equals(Y["coin"][800:]) and told["late"].dropna().all()
    with pytest.raises(ValueError, match="precision must be a number between 0 and 1"):
        model.predict(X, precision=95)


@pytest.mark.parametrize(
    "change", [{"note": "qwzx blorp vrrk"}, {"note": "!!!"}, {"note": None}, {"size": 80.0}]
)
def test_a_row_unlike_any_in_training_is_not_answered(tickets, change):
    model, X, _ = tickets
    clear = X[800:].nlargest(3, "size")[1:]
    assert model.predict(clear, precision=0.9)["van"].notna().all()
    assert model.predict(clear.assign(**change), precision=0.9).isna().all(axis=None)


def test_explanations_name_what_made_each_target(tickets):
    model, X, Y = tickets
    rows = X[800:][X["size"][800:].abs() > 1][:10]
    first = model.explain(rows, top=1).set_index(["target", "row"])
    assert (
        set(first.loc["van", "column"]) == {"size"}
        and first.loc["van", "value"].tolist() == rows["size"].tolist()
    )
    assert first.loc["late", "value"].tolist() == [note.split()[-1] for note in rows["note"]]
    assert model.explain(rows, top=None).query("column == 'shuffled'")["effect"].abs().mean() < 0.03
    importance = feature_importance(model, X[800:1400], Y[800:1400], n_repeats=2)
    assert importance[["van", "late"]].idxmax().tolist() == ["size", "note"]
    assert importance.loc["shuffled"].abs().max() < 0.03


def test_every_kind_of_column_can_be_explained_after_saving(tmp_path):
    x = np.random.default_rng(0).normal(size=(50, 3))
    when = pd.date_range("2024", periods=50, tz="Europe/Paris")
    X = pd.DataFrame(
        {"id": range(50), "when": when, "list": list(x), "code": pd.Categorical([1, 2] * 25)}, when
    )
    with pytest.warns(UserWarning, match="left out"):
        save(AutoMDCClassifier(random_state=0).fit(X, x[:, 0] > 0), tmp_path / "kinds.lefa")
    clear = X[x[:, 0] > 1].drop(columns="id")
    found = load(tmp_path / "kinds.lefa").explain(clear, top=1)
    assert set(found["column"]) == {"list"} and found["row"].tolist() == clear.index.tolist()


def test_a_training_row_is_most_similar_to_itself(tickets):
    model, X, _ = tickets
    near = model.similar_rows(X[5:8], k=2)
    assert near.xs(1, level="rank")["training_row"].to_dict() == {name: name for name in X.index[5:8]}
    assert (near["distance"].unstack().diff(axis=1)[2] > 0).all()
