"""A later file that is unlike the training file is stopped, or gets no promise that can't be kept."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from lefa import AutoMDCClassifier, BinaryRelevance, FeaturePreparer, predict_file, read_table, save
from lefa.auto.fitted import Ensemble
from lefa.reporting import pieces

TARGETS = ["van", "depot"]


def parcels(n, seed, start="2023-01-01"):
    """The mass tells the van, roughly, and the town tells the depot. Nothing else matters."""
    rng = np.random.default_rng(seed)
    mass, town = rng.uniform(2000, 7000, n).round(), rng.choice(["Ayr", "Bath", "Cork", "Deal"], n)
    return pd.DataFrame(
        {
            "mass": mass,
            "town": town,
            "noise": rng.uniform(2000, 7000, n).round(),
            "sent": pd.Timestamp(start) + pd.to_timedelta(rng.integers(300, size=n), "D"),
            "van": np.where(mass + rng.normal(0, 500, n) > 4500, "big", "small"),
            "depot": np.where(town < "C", "north", "south"),
        }
    )


TRAIN, NEW = parcels(1200, 0), parcels(400, 1)
FEATURES = TRAIN.columns.drop(TARGETS)


@pytest.fixture(autouse=True)
def small_pieces(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pieces, "_PIECE_CELLS", 1)
    monkeypatch.setattr(pieces, "_HEAD_BYTES", 2048)


@pytest.fixture(scope="module")
def auto():
    return AutoMDCClassifier(members=["logistic"], random_state=0).fit(TRAIN[FEATURES], TRAIN[TARGETS])


@pytest.fixture(scope="module")
def plain():
    return BinaryRelevance(LogisticRegression()).fit(TRAIN[FEATURES], TRAIN[TARGETS])


def labelled(model, rows, **settings):
    rows.to_csv("new.csv", index=False)
    result = predict_file(model, "new.csv", **settings)
    return result, pd.read_csv(result.folder / "predictions.csv")


@pytest.mark.parametrize(
    "change",
    [
        {"mass": NEW["mass"] / 1000},
        {"mass": NEW["mass"] * 1000},
        {"mass": (NEW["mass"] / 1000).astype(str) + " kg"},
        {"mass": NEW["mass"] * 2.2},
        {"mass": NEW["mass"] / 2.2},
        {"mass": np.nan},
        {"town": np.nan},
        {"town": "UK-" + NEW["town"]},
    ],
)
def test_a_changed_column_that_the_model_leans_on_stops_the_file(change, plain, tmp_path):
    with pytest.raises(ValueError, match=f"new.csv.*{next(iter(change))!r}"):
        labelled(plain, NEW.assign(**change))
    assert not list(tmp_path.glob("out/*"))


def test_one_setting_goes_on_and_promises_nothing(auto, tmp_path):
    with pytest.raises(ValueError, match="allow_drift=True"):
        labelled(auto, NEW.assign(mass=NEW["mass"] / 1000), precision=0.9)
    assert not list(tmp_path.glob("out/*"))
    result, table = labelled(auto, NEW.assign(mass=NEW["mass"] / 1000), allow_drift=True, precision=0.9)
    assert (
        "No accuracy can be promised" in str(result) and result.drift.reason == "'mass' is on another scale"
    )
    assert len(table) == len(NEW) and table["needs_review"].all()


@pytest.mark.parametrize(("name", "lost"), [("level", 0), ("level", -1), ("day", pd.Timestamp("1970-01-01"))])
def test_a_lost_column_may_be_filled_and_not_blank(name, lost):
    X = pd.DataFrame({"level": TRAIN["mass"] - 2000, "day": TRAIN["sent"]})
    model = BinaryRelevance(LogisticRegression()).fit(X, X > X.median())
    assert model.drift(X.assign(**{name: lost})).columns.query("stops").index.tolist() == [name]
    assert not model.drift(X.nsmallest(100, name)).columns["stops"].any()


def test_a_pipeline_is_checked_too():
    model = make_pipeline(FeaturePreparer(), BinaryRelevance()).fit(TRAIN[FEATURES], TRAIN[TARGETS])
    with pytest.raises(ValueError, match=r"'mass' is blank.*allow_drift=True"):
        labelled(model, NEW.assign(mass=np.nan))


@pytest.mark.parametrize(
    "rows",
    [
        NEW.assign(noise=np.nan),
        NEW.assign(mass=NEW["mass"].mask(NEW.index == 7, 4.5)),
        NEW[:1].assign(mass=4.5, town="Rome"),
        NEW[NEW["town"] == "Ayr"],
        NEW.sort_values("mass"),
    ],
    ids=["an idle column", "one odd row", "that row alone", "one town", "sorted"],
)
def test_these_are_not_stopped(rows, plain):
    assert len(labelled(plain, rows)[1]) == len(rows)


def test_all_the_pieces_count(plain):
    in_kg = NEW["mass"] / 1000
    labelled(plain, NEW.assign(mass=NEW["mass"].mask(NEW.index < 100, in_kg)))
    with pytest.raises(ValueError, match="'mass' is on another scale"):
        labelled(plain, NEW.assign(mass=NEW["mass"].mask(NEW.index >= 100, in_kg)))


@pytest.mark.parametrize("reach", [5000, 600], ids=["ordinary", "hard"])
def test_the_summary_gives_the_accuracy_of_this_file(auto, reach):
    rows = parcels(4000, 2).query(f"abs(mass - 4500) < {reach}")[:900].sort_values("mass")
    result, table = labelled(auto, rows, precision=0.95)
    expected = result.drift.expected_accuracy
    assert expected == pytest.approx(result.scores["hamming"], abs=0.025)
    assert expected == pytest.approx(auto.drift(rows[FEATURES]).expected_accuracy)
    assert f"expect about {expected:.1%}" in " ".join(str(result).split())
    sure = table[~table["unsure_of"].fillna("").str.contains("van")]
    assert (sure["van"] != sure["van_predicted"]).sum() <= 0.07 * len(sure)
    assert len(sure) > 600 or reach == 600


def test_later_dates_alone_are_no_drift(auto):
    later = parcels(600, 3, start="2024-01-01")
    truth = auto.score(later[FEATURES], later[TARGETS])
    assert auto.drift(later[FEATURES]).expected_accuracy == pytest.approx(truth, abs=0.03)


def test_each_member_scores_a_row_once(auto, monkeypatch):
    sizes, predict = [], Ensemble.predict
    monkeypatch.setattr(
        Ensemble, "predict", lambda self, views: sizes.append(len(views["compact"])) or predict(self, views)
    )
    labelled(auto, NEW[FEATURES], precision=0.9, top_k=2)
    assert sum(sizes) == len(NEW)


def titles(n, kinds, seed):
    """Each kind of product has words of its own, among words that all share."""
    rng = np.random.default_rng(seed)
    words = np.array(
        ["".join(one) for one in np.random.default_rng(0).choice(list("aeioubdkmrst"), (130, 6))]
    )
    kind = rng.choice(kinds, n)
    text = [
        " ".join([*rng.choice(words[10 * k : 10 * k + 10], 2), *rng.choice(words[100:], 4)]) for k in kind
    ]
    return pd.DataFrame(
        {"title": text, "kind": [f"k{k}" for k in kind], "aisle": [f"a{k % 2}" for k in kind]}
    )


@pytest.mark.filterwarnings("ignore:These targets are nested")
def test_new_classes_get_no_promise_whichever_method_won(tmp_path):
    titles(500, range(5), 0).to_csv("old.csv", index=False)
    data, later = read_table("old.csv", ["kind", "aisle"]), titles(400, range(9), 1)
    model = AutoMDCClassifier(members=["logistic"], random_state=0).fit(data.X, data.Y)
    sure = model.predict(later[["title"]], precision=0.95)["kind"].dropna()
    assert len(sure) > 100 and (sure == later["kind"][sure.index]).mean() >= 0.9
    save(model, "auto.lefa", data)
    save(BinaryRelevance().fit(data.X, data.Y), "model.lefa", data)
    for file in ("auto.lefa", "model.lefa"):
        assert "less sure" in labelled(file, later)[0].drift.reason
        assert not labelled(file, titles(400, range(5), 2))[0].drift.reason


ODD = NEW[FEATURES][:5]
POOL = pd.concat(
    [NEW[FEATURES][:40], ODD.assign(mass=4.5), ODD.assign(town="Rome"), ODD.assign(noise=np.nan)],
    ignore_index=True,
)
KNOWN = pd.DataFrame({"depot": NEW["depot"][: len(POOL)].where(POOL.index % 3 == 0)})


@pytest.fixture(scope="module")
def whole_auto():
    return AutoMDCClassifier(random_state=0).fit(TRAIN[FEATURES][:300], TRAIN[TARGETS][:300], time=[0] * 300)


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, len(POOL) - 1), min_size=1, max_size=30), st.sampled_from([None, 0.8, 0.95]))
def test_a_rows_answer_does_not_depend_on_its_batch(whole_auto, rows, precision):
    def answers(at):
        X, known = POOL.iloc[at], KNOWN.iloc[at]
        labels = whole_auto.predict(X, known=known, precision=precision)
        return labels.fillna("-").to_numpy(), np.hstack(whole_auto.predict_proba(X, known=known))

    (labels, proba), (all_labels, all_proba) = answers(rows), answers(slice(None))
    assert labels.tolist() == all_labels[rows].tolist()
    np.testing.assert_allclose(proba, all_proba[rows], atol=1e-5)
