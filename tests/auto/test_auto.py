"""AutoMDCClassifier: its members, its three decision rules, and what it does with known labels."""

import builtins

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeRegressor

from lefa import (
    AutoMDCClassifier,
    example_accuracy,
    hamming_accuracy,
    load,
    load_dataset,
    mean_macro_f1,
    predict_file,
    save,
)
from lefa.auto import allowed as allowed_module
from lefa.auto import classifier as classifier_module
from lefa.auto import task as task_module
from lefa.auto.allowed import is_nested
from lefa.auto.blend import Blend
from lefa.auto.members import MEMBERS, Learned, Member, SVMMember
from lefa.auto.schedule import run_members
from lefa.auto.task import Task
from lefa.auto.trials import put_on_trial
from lefa.learners.forest import _compact, grow_forest

DATA = load_dataset("penguins")
OLD, NEW, LABELS, TRUTH = train_test_split(DATA.X, DATA.Y, test_size=0.5, random_state=0)


@pytest.fixture(scope="module")
def model():
    return AutoMDCClassifier(random_state=0).fit(OLD, LABELS)


def test_a_compact_tree_predicts_as_scikit_learns():
    rng = np.random.default_rng(0)
    X, Z = rng.normal(size=(90, 4)).astype(np.float32), np.eye(3)[rng.integers(3, size=60)]
    tree = ExtraTreeRegressor(min_samples_leaf=3, random_state=0).fit(X[:60], Z)
    leaves, weights = np.tile(tree.apply(X[:60]), (2, 1)), np.ones((2, 60))
    forest = _compact([tree.tree_] * 2, leaves, weights, sparse.csr_matrix(Z))
    np.testing.assert_allclose(forest.predict(X), tree.predict(X), atol=1e-6)


def test_out_of_bag_predictions_know_nothing_of_their_row():
    rng = np.random.default_rng(0)
    X, codes = rng.normal(size=(400, 3)), rng.integers(2, size=(400, 1))
    forest, held_out = grow_forest(X, codes, [2], rounds=5, max_features=2)
    assert np.mean(forest.predict(X).argmax(axis=1) == codes[:, 0]) > 0.99
    assert np.mean(held_out.argmax(axis=1) == codes[:, 0]) < 0.58


def test_the_blend_finds_the_true_probabilities():
    rng = np.random.default_rng(0)
    true, noise = rng.uniform(0.05, 0.95, (2, 8000))
    codes = (rng.random(8000) < true).astype(int)[:, None]
    scores = np.array([np.column_stack([1 - p, p]) for p in (0.25 + true / 2, noise)])
    blend = Blend.fit(scores, codes, [2], np.array([0.5, 0.5]))
    assert blend.weights[0, 1] < 0.1
    assert np.abs(blend(scores)[:, 1] - true).mean() < 0.03


def test_each_metric_gets_its_own_best_answer():
    """The features say nothing, so the best answers can be read from the shares of the labels."""
    Y = np.repeat([[0, 0], [1, 1], [1, 2], [2, 1]], [105, 30, 85, 80], axis=0)
    model = AutoMDCClassifier(random_state=0).fit(np.ones((300, 1)), Y)
    assert model.predict([[1.0]]).tolist() == [[1, 1]]
    assert model.set_params(metric="example").predict([[1.0]]).tolist() == [[0, 0]]
    top = model.predict_top_k([[1.0]], 4)
    np.testing.assert_allclose(top["probability"], np.array([105, 85, 80, 30]) / 300, atol=0.02)


def test_macro_f1_gives_a_rare_class_its_due():
    rng = np.random.default_rng(0)
    y = rng.random(3000) < 0.06
    X = rng.normal(size=(3000, 1)) + 1.3 * y[:, None]
    model = AutoMDCClassifier(random_state=0).fit(X[:450], y[:450])
    plain, fair = model.predict(X[450:]), model.set_params(metric="macro_f1").predict(X[450:])
    assert fair.sum() > plain.sum() and mean_macro_f1(y[450:], fair) > mean_macro_f1(y[450:], plain)


def test_it_shows_its_members_and_estimates_its_own_accuracy(model):
    assert model.weights_.index.tolist() == ["species", "island", "sex"]
    assert model.members_.index.equals(model.weights_.columns) and (model.weights_ >= 0).all(axis=None)
    predicted = model.predict(NEW)
    assert model.estimated_scores_["hamming"] == pytest.approx(hamming_accuracy(TRUTH, predicted), abs=0.04)
    assert model.estimated_scores_["example"] == pytest.approx(example_accuracy(TRUTH, predicted), abs=0.1)


def test_known_labels_come_back_and_inform_the_rest():
    voters = load_dataset("voters")
    model, new = AutoMDCClassifier(random_state=0).fit(voters.X[:500], voters.Y[:500]), voters.X[500:]
    known = {"party": ["Democrat"] * len(new)}
    assert (model.predict(new, known=known)["party"] == "Democrat").all()
    clinton = [model.predict_proba(new, known=given)[2][:, 0] for given in (known, None)]
    assert (clinton[0] > clinton[1]).all()
    pd.testing.assert_frame_equal(
        model.predict(new, known=voters.Y[500:].where(lambda Y: Y.isna())), model.predict(new)
    )


@pytest.mark.parametrize("metric", ["hamming", "example", "macro_f1"])
def test_only_allowed_combinations_are_predicted(model, metric, monkeypatch):
    monkeypatch.setattr(model, "metric", metric)
    allowed = pd.DataFrame({"species": ["Gentoo", "Adelie"], "island": ["Dream", "Biscoe"]})
    found = model.predict(NEW, allowed=allowed)[["species", "island"]]
    assert set(found.itertuples(index=False)) == set(allowed.itertuples(index=False))
    seen = set(LABELS.dropna().itertuples(index=False))
    assert set(model.predict(NEW, allowed="seen").itertuples(index=False)) <= seen


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"known": TRUTH[:3]}, "172 rows but known has 3"),
        ({"known": TRUTH.assign(sex="M")}, "'sex' the label 'M'"),
        ({"known": TRUTH.rename(columns={"sex": "Sex"})}, r"columns \['Sex'\]"),
        ({"allowed": "all"}, "table of combinations or 'seen'"),
        ({"allowed": pd.DataFrame({"sex": ["male"]}), "known": TRUTH}, "fit no combination in allowed"),
    ],
)
def test_bad_known_or_allowed_labels_are_refused(model, arguments, message):
    with pytest.raises(ValueError, match=message):
        model.predict(NEW, **arguments)


@pytest.mark.parametrize(
    "bad",
    [
        {"metric": "f1"},
        {"time_budget": 0},
        {"time_budget": "1"},
        {"allowed": "all"},
        {"members": []},
        {"members": "boosting"},
        {"members": ["bosting"]},
        {"members": ["linear SVM"]},
        {"members": ["LEFA neighbours"]},
        {"ordered": {"sex": ["male"]}},
    ],
    ids=str,
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        AutoMDCClassifier(**bad).fit(NEW, TRUTH)


def test_a_spent_budget_leaves_one_member_that_knows_every_class_and_says_so():
    rng = np.random.default_rng(0)
    centres, y = rng.normal(size=(1000, 40)), np.arange(3000) % 1000
    X = centres[y] + rng.normal(scale=0.1, size=(3000, 40))
    with pytest.warns(UserWarning, match="over the time_budget of 0.001"):
        model = AutoMDCClassifier(time_budget=0.001, random_state=0).fit(X, y)
    assert model.members_.index.tolist() == ["kernel ridge"]
    assert np.mean(model.predict(centres) == np.arange(1000)) > 0.95


@pytest.mark.parametrize(("time", "deadline"), [(None, 70), (np.arange(344), 50)])
def test_the_members_get_half_of_the_time_that_preparing_leaves(monkeypatch, time, deadline):
    """Of 100 seconds, preparing takes 40, and later rows keep another 40."""
    clock = iter([0, 40])
    monkeypatch.setattr(classifier_module, "perf_counter", lambda: next(clock))

    def stop(task, *_):
        raise TimeoutError(task.deadline)

    monkeypatch.setattr(classifier_module, "run_members", stop)
    data = load_dataset("penguins")
    with pytest.raises(TimeoutError) as stopped:
        AutoMDCClassifier(time_budget=100).fit(data.X, data.Y, time=time)
    assert stopped.value.args == (pytest.approx(deadline),)


def test_many_targets_cost_no_work_for_each_pair_of_them(monkeypatch):
    rng, tested = np.random.default_rng(0), []
    Y = rng.integers(4, size=(300, 200))
    Y[:, 7] = Y[:, 150] // 2
    monkeypatch.setattr(allowed_module, "is_nested", lambda pair: tested.append(pair) or is_nested(pair))
    with pytest.warns(UserWarning):
        model = AutoMDCClassifier(time_budget=0.001, random_state=0).fit(rng.normal(size=(300, 3)), Y)
    assert len(tested) == 1 and model.nested_.to_numpy().tolist() == [[150, 7, 0]]
    assert not model.joint_.chain.links


def staircase(n):
    X = np.random.default_rng(0).normal(size=(n, 5))
    return X, np.column_stack([X.sum(axis=1) > 0, np.floor(2 * X[:, 0]) % 2]).astype(int)


def test_boosting_runs_only_for_the_target_that_it_helps_and_is_saved(monkeypatch, tmp_path):
    monkeypatch.setattr(task_module, "JUDGED_ROWS", 150)  # as on a large table, only one fold is held out
    X, Y = staircase(900)
    model = AutoMDCClassifier(random_state=0).fit(X[:600], Y[:600])
    assert model.weights_["boosting"].gt(0).tolist() == [False, True]
    assert model.score(X[600:], Y[600:]) > 0.95
    save(model, tmp_path / "large.lefa")
    np.testing.assert_equal(load(tmp_path / "large.lefa").predict_proba(X), model.predict_proba(X))
    with pytest.warns(UserWarning, match="Only 150 of the 600 training rows"):
        model.label_issues()
    clear = np.flatnonzero(abs(X[:300].sum(axis=1)) > 2.5)[:5]
    Y[clear, 0] = 1 - Y[clear, 0]
    assert set(model.label_issues(X[:300], Y[:300]).query("target == 0")["row"][:5]) == set(clear)


def test_threads_change_nothing():
    X, Y = staircase(300)
    one, two = (AutoMDCClassifier(n_jobs=n_jobs, random_state=0).fit(X, Y) for n_jobs in (1, 2))
    np.testing.assert_equal(one.predict_proba(X), two.predict_proba(X))


def test_no_member_predicts_a_row_from_its_own_unit():
    rng = np.random.default_rng(0)
    units = np.arange(450) // 3
    X, codes = rng.normal(size=(150, 4))[units], rng.integers(2, size=(150, 1))[units]
    task = Task({"compact": X, "trees": X}, codes, [2], np.ones(450), units)
    for member in run_members(task, MEMBERS)[0].members:
        assert member.hamming < 0.62, member.name


def test_groups_make_the_estimate_honest():
    rng = np.random.default_rng(0)
    groups = np.arange(600) // 10
    X, y = rng.normal(size=(60, 5))[groups] + rng.normal(0, 0.05, (600, 5)), (groups % 2)
    assert AutoMDCClassifier(random_state=0).fit(X, y).estimated_scores_["hamming"] > 0.95
    grouped = AutoMDCClassifier(random_state=0).fit(X, y, groups=groups)
    assert grouped.estimated_scores_["hamming"] < 0.7 and grouped.coverage(0.9)["answered"].item() == 0
    with pytest.raises(ValueError, match="groups needs one value for each of the 600 rows"):
        grouped.fit(X, y, groups=groups[1:])
    with pytest.raises(ValueError, match="all are in one group"):
        grouped.fit(X, y, groups=np.zeros(600))


def test_weights_move_the_probabilities_as_bayes_rule_says():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=1000)
    X, grid = rng.normal(size=(1000, 1)) + y[:, None], np.linspace(-1, 2, 7)[:, None]
    model = AutoMDCClassifier(random_state=0).fit(X, y, sample_weight=np.where(y, 400, 100))
    expected = 1 / (1 + np.exp(0.5 - grid[:, 0]) / 4)
    np.testing.assert_allclose(model.predict_proba(grid)[:, 1], expected, atol=0.08)


def test_a_row_of_weight_zero_is_no_row(model):
    X, Y = pd.concat([OLD, NEW]), pd.concat([LABELS, TRUTH])
    weighted = AutoMDCClassifier(random_state=0).fit(X, Y, sample_weight=np.arange(len(X)) < len(OLD))
    np.testing.assert_equal(weighted.predict_proba(NEW), model.predict_proba(NEW))


def test_a_member_that_passes_its_trial_is_kept_when_time_runs_out():
    y = np.arange(600) % 30
    X = sparse.csr_matrix(np.eye(30)[y])
    task = Task({"wide": X}, y[:, None], [30], np.ones(600), np.arange(600))
    model, *_ = put_on_trial(task, SVMMember().learner(task, 0), np.full((600, 30), 1 / 30), deadline=0)
    assert (model.predict(X).argmax(axis=1) == y).all()


@pytest.mark.parametrize(
    ("members", "names"),
    [
        (["boosting"], ["boosting"]),
        (["logistic", SVC(), SVC(C=10)], ["logistic", "SVC", "SVC 3"]),
        ([KNeighborsClassifier()], ["KNeighborsClassifier"]),
    ],
)
def test_the_members_can_be_chosen(members, names, tmp_path):
    model = AutoMDCClassifier(members=members, random_state=0).fit(OLD, LABELS)
    assert model.members_.index.tolist() == names and model.score(NEW, TRUTH) > 0.78
    save(model, tmp_path / "own.lefa")
    np.testing.assert_equal(load(tmp_path / "own.lefa").predict_proba(NEW), model.predict_proba(NEW))


def test_a_file_runs_each_member_once_on_a_row_whatever_is_asked(tmp_path):
    class Counting(Member):
        name, view, n_rows = "counting", "compact", 0

        def fit(self, task):
            self.priors = task.priors
            return Learned(self, np.tile(task.priors, (len(task.judged), 1)))

        def predict(self, X):
            self.n_rows += len(X)
            return np.tile(self.priors, (len(X), 1))

    model = AutoMDCClassifier(members=["logistic", counting := Counting()], random_state=0).fit(OLD, LABELS)
    NEW.join(TRUTH["island"]).to_csv(tmp_path / "new.csv", index=False)
    result = predict_file(
        model, tmp_path / "new.csv", use_known=True, precision=0.9, top_k=6, output=tmp_path
    )
    assert counting.n_rows == len(NEW)
    table = pd.read_csv(result.folder / "predictions.csv")
    for rank in (1, 2):  # a row's confidence is that of its combination in the list
        same = np.all([table[f"{name}_predicted"] == table[f"{name}_top{rank}"] for name in TRUTH], axis=0)
        np.testing.assert_allclose(table["row_confidence"][same], table[f"top{rank}_probability"][same])


def test_a_missing_openmp_library_says_what_to_install(monkeypatch):
    def importing(name, *arguments, real=builtins.__import__, **options):
        if name == "lightgbm":
            raise OSError("Library not loaded: @rpath/libomp.dylib")
        return real(name, *arguments, **options)

    monkeypatch.setattr(builtins, "__import__", importing)
    with pytest.raises(ImportError, match="brew install libomp"):
        AutoMDCClassifier(members=["boosting"]).fit(OLD, LABELS)
