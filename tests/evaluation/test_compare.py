"""compare, with its cache, its time limit and its two ways to run."""

import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import lefa
from lefa import Dataset, compare, load_dataset
from lefa.evaluation import folds
from lefa.evaluation.compare import out_of_fold

SCORES = ["dataset", "method", "fold", "hamming", "example", "sub_example", "macro_f1", "status"]


def run(methods, datasets, **options):
    return compare(methods, datasets, **{"n_jobs": 1, "cache": None, "verbose": False} | options)


@pytest.fixture(scope="module")
def toy():
    """62 rows, so that the first two of the five folds train on 49 and the others on 50."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(62, 3)) * [1, 10, 100], columns=list("abc"))
    noisy = X["a"] + rng.normal(size=62)
    Y = pd.DataFrame({"sign": np.where(noisy > 0, "up", "down"), "size": np.digitize(X["b"], [-5, 5]) * 3})
    return Dataset("toy", X, Y)


def troubled(trouble, rows):
    """A classifier that misbehaves on training sets of `rows` rows. Being local, it travels by value."""

    class Troubled(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            if len(y) == rows:
                if trouble == "crash":
                    os._exit(9)
                while trouble == "spin":
                    pass
                raise RuntimeError("no luck")
            self.classes_ = np.unique(y)
            return self

        def predict(self, X):
            return np.full(len(X), self.classes_[0])

    return Troubled()


def test_scores_match_a_loop_written_with_scikit_learn_alone():
    data = load_dataset("penguins")
    results = run(SVC(), "penguins")
    for (train, test), row in zip(data.splits, results.itertuples(), strict=True):
        scaler = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(data.X.iloc[train])
        X, right, known = scaler.transform(data.X), [], data.Y.notna().to_numpy()
        for j, (_, y) in enumerate(data.Y.items()):
            rows = train[known[train, j]]
            right.append(SVC().fit(X[rows], y.iloc[rows]).predict(X[test]) == y.iloc[test].to_numpy())
        right = np.column_stack(right)
        assert row.hamming == pytest.approx(right[known[test]].mean())
        assert row.example == pytest.approx((right | ~known[test]).all(axis=1).mean())
        assert (row.n_train, row.n_test) == (len(train), len(test))
        assert row.seconds > 0 and row.cpu_seconds > 0


def test_a_foreign_classifier_and_its_lefa_wrapper_agree(toy):
    results = run({"foreign": SVC(), "wrapped": "BR"}, toy, keep="probabilities")
    (left, left_proba), (right, right_proba) = (out_of_fold(results, name) for name in ("foreign", "wrapped"))
    assert_frame_equal(left, right)
    assert left.dtypes.equals(toy.Y.dtypes) and left.index.tolist() == list(range(62))
    for labels, proba in [(left, left_proba), (right, right_proba)]:
        assert proba[1].columns.tolist() == [0, 3, 6]
        assert proba[1].idxmax(axis=1).tolist() == labels["size"].tolist()


def test_a_class_absent_from_training_gets_probability_zero(toy):
    Y = toy.Y.copy()
    Y.loc[7, "sign"] = "across"
    results = run([LogisticRegression(), "Majority"], replace(toy, Y=Y), keep="probabilities")
    for method in ("LogisticRegression", "Majority"):
        sign = out_of_fold(results, method)[1][0]
        assert sign.loc[7, "across"] == 0 and sign["across"].max() > 0
        np.testing.assert_allclose(sign.sum(axis=1), 1)


def test_searches_and_pipelines_see_the_raw_table(toy):
    class NeedsBothTargets(lefa.MajorityClassifier):
        def _fit(self, X, codes):
            assert codes.shape[1] == 2
            super()._fit(X, codes)

    search = GridSearchCV(NeedsBothTargets(), {"preprocess": ["auto"]}, cv=KFold(2))
    by_name = make_pipeline(make_column_transformer((StandardScaler(), ["a", "b"])), SVC())
    results = run({"search": search, "by name": by_name}, toy, max_folds=1)
    assert results["status"].tolist() == ["ok", "ok"]


def test_validation_rows_reach_the_estimators_that_take_them(toy):
    class Checks(ClassifierMixin, BaseEstimator):
        def fit(self, X, y, X_val=None, y_val=None):
            assert (len(X), len(X_val), len(y_val)) == (30, 12, 12)
            assert list(y_val) == toy.Y[y_val.name].tolist()[30:42]
            self.label_ = y_val.iloc[0]
            return self

        def predict(self, X):
            return np.full(len(X), self.label_)

    data = replace(toy, splits=[(np.arange(30), np.arange(42, 62))], validation=np.arange(30, 42))
    boosting = [HistGradientBoostingClassifier(max_iter=2, early_stopping=stop) for stop in ("auto", True)]
    results = run([Checks(), SVC(), *boosting], data, keep="probabilities")
    assert results["error"].tolist() == [""] * 4
    assert out_of_fold(results, "Checks")[0].drop_duplicates().to_numpy().tolist() == [
        toy.Y.iloc[30].tolist()
    ]


def test_the_seed_makes_unseeded_methods_repeatable(toy):
    guess = DummyClassifier(strategy="uniform")
    first, again, other = (run(guess, toy, random_state=seed)["hamming"].tolist() for seed in (0, 0, 1))
    assert first == again != other
    assert guess.random_state is None


def test_a_failing_method_is_reported_and_never_averaged(toy):
    with pytest.warns(UserWarning, match="bad failed on toy.*RuntimeError: no luck"):
        results = run({"bad": troubled("raise", 49), "good": SVC()}, toy, keep="predictions")
    means = results.groupby("method")["hamming"].mean()
    assert np.isnan(means["bad"]) and means["good"] > 0.5
    assert results["status"].tolist()[:5] == ["failed", "failed", "ok", "ok", "ok"]
    with pytest.raises(ValueError, match="no luck"):
        out_of_fold(results, "bad")


def test_warnings_of_a_fit_are_kept_in_its_row(toy, tmp_path):
    for _ in range(2):
        results = run(LogisticRegression(max_iter=1), toy, max_folds=1, cache=tmp_path)
        assert "ConvergenceWarning" in results["warnings"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "BRR"}, "Did you mean 'BR'.*KRAM-BR"),
        ({"methods": []}, "at least one method"),
        ({"methods": SVC}, "with its brackets"),
        ({"methods": Ridge()}, "must be a classifier"),
        ({"methods": [SVC(), SVC()]}, "Two methods are called 'SVC'"),
        ({"datasets": "pengiuns"}, "Did you mean 'penguins'"),
        ({"datasets": ["penguins", "Penguins"]}, "Two data sets"),
        ({"datasets": pd.DataFrame()}, "name or a Dataset"),
        ({"cv": [([0, 1, 2], [2, 3])]}, "don't overlap"),
        ({"cv": [([0, 1], [999])]}, "row positions below 344"),
        ({"cv": 1}, "cv must be a whole number, 2 or more"),
        ({"max_folds": True}, "max_folds must be a whole number"),
        ({"max_folds": 0}, "max_folds"),
        ({"time_limit": -1}, "time_limit"),
        ({"keep": "all"}, "scores, predictions, probabilities"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        run(**{"methods": SVC(), "datasets": "penguins"} | options)


def test_cv_replaces_the_folds(toy):
    assert run("Majority", toy, cv=2)["n_test"].tolist() == [31, 31]
    assert len(run("Majority", toy, cv=KFold(3), max_folds=2)) == 2


def test_a_number_of_folds_keeps_a_data_sets_groups_together(toy):
    grouped = replace(toy, groups=np.arange(62) // 4)
    for fold in run("Majority", grouped, cv=3, keep="predictions")["predictions"]:
        rows = fold.labels.index
        assert np.flatnonzero(np.isin(grouped.groups, grouped.groups[rows])).tolist() == rows.tolist()


def test_names_may_come_in_any_collection(toy):
    results = run(np.array(["Majority", "BR"]), {"toy": toy}.values(), max_folds=1)
    assert results["method"].tolist() == ["Majority", "BR"]


def test_progress_is_shown(toy, capsys):
    run(SVC(), toy, verbose=True)
    assert "5/5" in capsys.readouterr().err


# The cache


@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: lefa.BinaryRelevance(model)])
def test_the_cache_answers_only_the_same_question(toy, tmp_path, wrap):
    def cached(model=None, data=toy, label="m", **options):
        model = wrap(model or KNeighborsClassifier())
        return run({label: model}, data, cache=tmp_path, max_folds=1, **options)["cached"].item()

    row = toy.splits[0][0][0]
    X, Y = toy.X.copy(), toy.Y.copy()
    X.loc[row, "a"] += 1
    Y.loc[row, "size"] = (Y.loc[row, "size"] + 3) % 9
    assert not cached()
    assert cached() and cached(label="other", data=replace(toy, name="renamed"), keep="predictions")
    assert not cached(KNeighborsClassifier(3))
    assert not cached(data=replace(toy, X=X))
    assert not cached(data=replace(toy, Y=Y))
    assert not cached(data=replace(toy, splits=toy.splits[1:]))
    assert not cached(keep="probabilities")
    assert cached(keep="probabilities")


def test_a_method_that_cannot_be_identified_is_run_and_not_stored(toy, tmp_path):
    shifts = iter(shift for shift in range(9))

    class Drifting(DummyClassifier):
        def fit(self, X, y):
            return super().fit(X, np.roll(y, next(shifts), axis=0))

    with pytest.warns(UserWarning, match="can't be pickled"):
        assert run(Drifting(), toy, cache=tmp_path, max_folds=1)["status"].item() == "ok"
    assert not list(tmp_path.iterdir())


def test_edited_lefa_code_is_refitted_and_foreign_results_stay(toy, tmp_path, monkeypatch):
    run(["Majority", SVC()], toy, cache=tmp_path, max_folds=1)
    original = lefa.FeaturePreparer.transform
    monkeypatch.setattr(lefa.FeaturePreparer, "transform", lambda self, X: original(self, X))
    assert run(["Majority", SVC()], toy, cache=tmp_path, max_folds=1)["cached"].tolist() == [False, True]


@pytest.mark.parametrize("name", ["_fit_and_predict", "_features", "_validation_argument"])
def test_an_edit_to_the_code_that_runs_a_fold_is_refitted_for_every_method(toy, tmp_path, monkeypatch, name):
    methods, original = ["Majority", SVC()], getattr(folds, name)
    run(methods, toy, cache=tmp_path, max_folds=1)
    code = folds.code_in_use(SVC())
    monkeypatch.setattr(folds, name, lambda *arguments, **named: original(*arguments, **named))
    assert run(methods, toy, cache=tmp_path, max_folds=1)["cached"].tolist() == [False, False]
    assert folds.code_in_use(SVC()) != code


def test_damaged_entries_are_recomputed(toy, tmp_path):
    first = run(SVC(), toy, cache=tmp_path)
    files = sorted(tmp_path.iterdir())
    files[0].write_bytes(files[0].read_bytes()[:100])
    files[1].write_bytes(b"")
    files[2].write_bytes(files[3].read_bytes())
    again = run(SVC(), toy, cache=tmp_path)
    assert again["cached"].sum() == 2
    assert_frame_equal(again[SCORES], first[SCORES])
    assert run(SVC(), toy, cache=tmp_path)["cached"].all()


def test_a_full_disk_loses_no_result(toy, tmp_path, monkeypatch):
    def full(*args, **kwargs):
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "savez_compressed", full)
    with pytest.warns(UserWarning, match="could not be stored.*No space"):
        results = run(SVC(), toy, cache=tmp_path)
    assert results["hamming"].notna().all() and not list(tmp_path.iterdir())


PAUSING = """
import os, time
from sklearn.ensemble import ExtraTreesClassifier

class Pausing(ExtraTreesClassifier):
    def fit(self, X, y):
        if os.environ.get("PAUSE") and len(os.listdir(os.environ["PAUSE"])) >= 7:
            time.sleep(600)
        return super().fit(X, y)
"""


def test_a_killed_run_resumes_to_the_same_table(tmp_path, monkeypatch):
    (tmp_path / "pausing.py").write_text(PAUSING)
    monkeypatch.syspath_prepend(tmp_path)
    cache, methods = tmp_path / "runs", ["BR", "pausing:Pausing(n_estimators=5)", "Majority"]
    script = (
        f"from lefa import compare; compare({methods}, 'penguins', n_jobs=1, cache='runs', verbose=False)"
    )
    environment = os.environ | {"PAUSE": str(cache), "PYTHONPATH": os.pathsep.join(sys.path)}
    process = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    try:
        while len(list(cache.glob("[0-9a-f]*.npz"))) < 7:
            assert process.poll() is None
            time.sleep(0.05)
    finally:
        process.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
        process.wait()
    resumed = run(methods, "penguins", cache=cache)
    assert resumed["cached"].tolist() == [True] * 7 + [False] * 8
    assert_frame_equal(resumed[SCORES], run(methods, "penguins")[SCORES])


# Other processes


def test_a_method_out_of_time_is_stopped_and_remembered(toy, tmp_path):
    methods = {"slow": troubled("spin", 49), "quick": DummyClassifier()}
    results = run(methods, toy, time_limit=3, cache=tmp_path)
    assert results["status"].tolist() == ["timeout"] + ["skipped"] * 4 + ["ok"] * 5
    assert results["hamming"].isna().tolist() == [True] * 5 + [False] * 5
    again = run(methods, toy, time_limit=3, cache=tmp_path)
    assert again["cached"].sum() == 6
    assert_frame_equal(again[SCORES], results[SCORES])
    assert not run(methods, toy, time_limit=3.1, cache=tmp_path)["cached"][0]


def test_workers_give_the_same_scores_and_never_run_outdated_code(toy, tmp_path, monkeypatch):
    methods = ["BR", ExtraTreesClassifier(5)]
    assert_frame_equal(run(methods, toy, n_jobs=2, cache=tmp_path)[SCORES], run(methods, toy)[SCORES])
    # The workers hold the class as it was imported, and this process an edited one.
    monkeypatch.setattr(lefa.BinaryRelevance, "_predict", lambda self, X: np.zeros((X.shape[0], 2), int))
    edited = run("BR", toy, n_jobs=2, cache=tmp_path, keep="predictions")
    assert set(out_of_fold(edited, "BR")[0]["size"]) == {0}


def test_a_method_that_cannot_travel_loses_nothing_else(toy):
    class Locked(DummyClassifier):
        lock = threading.Lock()

    with pytest.warns(UserWarning, match="can't be sent to a worker; use n_jobs=1"):
        results = run([Locked(), SVC()], toy, n_jobs=2, max_folds=1)
    assert results["status"].tolist() == ["failed", "ok"]
    assert run(Locked(), toy, max_folds=1)["status"].item() == "ok"


def test_a_crashing_method_loses_nothing_else(toy):
    methods = {"crash": troubled("crash", 49), "good": SVC()}
    with pytest.warns(UserWarning, match="crash failed on toy.*died with status 9"):
        results = run(methods, toy, n_jobs=2, cv=toy.splits[1:3])
    assert results["status"].tolist() == ["failed", "ok", "ok", "ok"]


def test_a_dask_cluster_gives_the_same_scores_with_no_shared_disk(toy, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    methods = {"BR": "BR", "trees": ExtraTreesClassifier(5), "by value": troubled("raise", 0)}
    for name in ("workers", "caller"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "workers")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=str(tmp_path / "dask"),
    ) as cluster:
        monkeypatch.chdir(tmp_path / "caller")
        remote = run(methods, [toy, "penguins"], scheduler=cluster.scheduler_address, cache="runs")
        with distributed.Client(cluster, set_as_default=False) as client:
            assert any(client.run(lambda: "lefa.evaluation.folds" in sys.modules).values())
            slow = run(troubled("spin", 49), toy, scheduler=client, time_limit=0.2)
            (tmp_path / "caller" / "only_here.py").write_text(PAUSING)
            monkeypatch.syspath_prepend(tmp_path / "caller")
            with pytest.warns(UserWarning, match="install its module there.*only_here"):
                lacking = run(["only_here:Pausing", "Majority"], toy, scheduler=client, max_folds=1)
            assert client.status == "running"
    assert_frame_equal(remote[SCORES], run(methods, [toy, "penguins"])[SCORES])
    assert len(list((tmp_path / "caller" / "runs").iterdir())) == 30
    assert not list((tmp_path / "workers").iterdir())
    assert slow["status"].tolist() == ["timeout"] + ["skipped"] * 4
    assert lacking["status"].tolist() == ["failed", "ok"]


# Weights, groups, ordered targets, and how a method was fitted


def test_weights_reach_every_fit_that_takes_them_and_every_score(toy):
    weights = np.where(toy.Y["size"] == 0, 9.0, 1.0)
    prior, knn = DummyClassifier(), KNeighborsClassifier()
    methods = {"ours": "Majority", "theirs": prior, "knn": knn, "wrapped": lefa.BinaryRelevance(knn)}
    results = run(methods, replace(toy, weights=weights), max_folds=1, keep="predictions").set_index("method")
    assert results["weights_ignored"].tolist() == [False, False, True, True]
    test = toy.splits[0][1]
    for name, row in results.iterrows():
        right = row["predictions"].labels.to_numpy() == toy.Y.iloc[test].to_numpy()
        assert row["hamming"] == pytest.approx(np.average(right.mean(axis=1), weights=weights[test]))
        assert row["example"] == pytest.approx(np.average(right.all(axis=1), weights=weights[test]))
        assert (set(row["predictions"].labels["size"]) == {0}) == (name in ("ours", "theirs"))
    assert set(out_of_fold(run("Majority", toy, keep="predictions"), "Majority")[0]["size"]) != {0}


def test_groups_and_weights_line_up_with_the_rows_of_each_target(toy):
    class Checking(DummyClassifier):
        def fit(self, X, y, sample_weight=None, groups=None):
            assert groups.tolist() == [f"g{row}" for row in y.index]
            assert sample_weight.tolist() == [row + 1 for row in y.index]
            return super().fit(X, y)

        def __sklearn_tags__(self):
            tags = super().__sklearn_tags__()
            tags.target_tags.multi_output = False
            return tags

    Y = toy.Y.assign(sign=toy.Y["sign"].mask(toy.Y.index % 4 == 0))
    data = replace(toy, Y=Y, weights=np.arange(62) + 1, groups=[f"g{row}" for row in range(62)])
    assert set(run([Checking(), "Majority"], data, cv=GroupKFold(2))["status"]) == {"ok"}


def test_weights_and_groups_are_in_the_cache_key(toy, tmp_path):
    rows = np.arange(62)
    changes = [{}, {"weights": rows + 1}, {"weights": rows + 2}, {"groups": rows % 7}, {"groups": rows % 8}]
    for cached in (False, True):
        for change in changes:
            results = run(
                ["Majority", DummyClassifier()], replace(toy, **change), cache=tmp_path, max_folds=1
            )
            assert results["cached"].tolist() == [cached] * 2


def test_bad_weights_are_refused_before_any_fit(toy):
    with pytest.raises(ValueError, match="0 or more"):
        run("Majority", replace(toy, weights=-np.ones(62)))
    with pytest.raises(ValueError, match="only rows of weight zero"):
        run("Majority", replace(toy, weights=np.arange(62) == 0))


def test_ordered_targets_get_ordinal_scores(toy):
    order = [3, 0, 6]  # not the order of the numbers
    graded = replace(
        toy, name="graded", Y=toy.Y.assign(size=pd.Categorical(toy.Y["size"], order, ordered=True))
    )
    results = run(KNeighborsClassifier(), [toy, graded], max_folds=1, keep="predictions")
    labels = results["predictions"][1].labels["size"]
    true, guess = (
        np.array([order.index(label) for label in y]) for y in (toy.Y["size"][labels.index], labels)
    )
    assert results["mae"][1] == pytest.approx(np.abs(true - guess).mean())
    assert results["kappa"][1] == pytest.approx(cohen_kappa_score(true, guess, weights="quadratic"))
    assert results.loc[0, ["mae", "kappa"]].isna().all() and "mae" not in run("Majority", toy, max_folds=1)


def test_results_say_when_a_class_was_split_by_target(toy):
    class Untagged(SVC):
        def fit(self, X, Y):
            return super().fit(X, Y)

    with pytest.warns(UserWarning, match="Untagged was fitted as one model per target") as caught:
        results = run([Untagged(), SVC(), KNeighborsClassifier(), "BR"], toy, max_folds=1)
    assert len(caught) == 1 and results["per_target"].tolist() == [True, True, False, False]
    assert set(results["n_folds"]) == {5}
    assert not run(Untagged(), replace(toy, Y=toy.Y[["sign"]]), max_folds=1)["per_target"].any()
