"""The benchmark data sets: their shapes and folds, and how their files are fetched."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff, loadmat
from sklearn.model_selection import KFold

from lefa import Dataset, fetch_datasets, load_dataset
from lefa.data import datasets, downloads, practical

# Rows, features and targets.
SHAPES = {
    "penguins": (344, 4, 3),
    "voters": (944, 7, 3),
    "bridges": (108, 7, 5),
    "water_quality": (1060, 16, 14),
    "flare1": (323, 10, 3),
    "flare2": (1066, 10, 3),
    "emotions": (593, 72, 6),
    "scene": (2407, 294, 6),
    "tmc2007": (28596, 500, 22),
    "diabetes": (768, 8, 1),
    "cancer": (699, 9, 1),
    "thyroid": (7200, 21, 1),
    "edm": (154, 16, 2),
    "jura": (359, 9, 2),
    "enb": (768, 6, 2),
    "song": (785, 98, 3),
    "belae": (1930, 45, 5),
    "adult": (18419, 82, 4),
}
PRACTICAL_SHAPES = {
    "clinc150": (22500, 1, 2),
    "hotel_reviews": (2283, 1, 10),
    "flying": (855, 17, 9),
    "voter_trust": (5818, 107, 9),
    "gss_spending": (2347, 11, 18),
    "ames": (2930, 67, 6),
    "hotel_bookings": (15402, 21, 4),
    "nmes": (4406, 14, 5),
    "anuran": (7195, 22, 3),
    "rf1": (8987, 64, 8),
    "medical": (978, 1449, 45),
    "diamonds": (53940, 7, 3),
    "ess_norway": (1411, 6, 6),
    "wage": (3000, 3, 6),
    "health_insurance": (8802, 6, 5),
    "yrbss": (13583, 8, 5),
    "attrition": (1470, 26, 5),
    "credit": (4454, 10, 4),
    "cars": (1108, 19, 4),
    "ncbirths": (1000, 8, 4),
    "ces11": (2231, 3, 4),
}
N_ORDINAL = {"flying": 9, "voter_trust": 9, "gss_spending": 18, "ames": 1, "hotel_bookings": 1, "nmes": 1}
N_ORDINAL |= {"diamonds": 3, "ess_norway": 5}
CLASSES = {
    "penguins": [3, 3, 2],
    "voters": [3, 3, 2],
    "water_quality": [4] * 14,
    "edm": [3, 3],
    "jura": [4, 5],
    "enb": [2, 4],
    "song": [3, 3, 3],
    "belae": [5] * 5,
    "adult": [7, 7, 5, 2],
}
LABEL_CARDINALITY = {"emotions": 1.87, "scene": 1.07, "tmc2007": 2.16}
PROBEN1_PARTS = {"diabetes": (384, 192, 192), "cancer": (350, 175, 174), "thyroid": (3600, 1800, 1800)}
STORED_FOLDS = ["edm", "jura", "enb", "song", "belae", "adult"]


def test_every_name_has_a_known_shape():
    assert sorted([*SHAPES, *PRACTICAL_SHAPES, "diamonds_sample", "set_cards"]) == sorted(
        datasets.DATASET_NAMES
    )


@pytest.mark.parametrize("name", SHAPES)
def test_shape_classes_and_folds(name, request):
    if name not in ("penguins", "voters", "flare2"):
        request.getfixturevalue("benchmark_files")
    data = load_dataset(name)
    rows = np.arange(len(data.Y))
    assert (*data.X.shape, data.Y.shape[1]) == SHAPES[name]
    assert data.citation
    if name in CLASSES:
        assert data.Y.nunique().tolist() == CLASSES[name]
    if name in LABEL_CARDINALITY:
        assert data.Y.sum(axis=1).mean() == pytest.approx(LABEL_CARDINALITY[name], abs=0.005)
    assert all(isinstance(dtype, pd.SparseDtype) for dtype in data.X.dtypes) == (name == "tmc2007")

    if name in PROBEN1_PARTS:
        [(train, test)] = data.splits
        assert (len(train), len(data.validation), len(test)) == PROBEN1_PARTS[name]
        np.testing.assert_array_equal(np.r_[train, data.validation, test], rows)
        return
    assert data.validation is None
    if name in STORED_FOLDS:
        assert len(data.splits) == 10
        np.testing.assert_array_equal(np.sort(np.concatenate([test for _, test in data.splits])), rows)
        for train, test in data.splits:
            np.testing.assert_array_equal(np.sort(np.r_[train, test]), rows)
    else:
        np.testing.assert_equal(data.splits, list(KFold(5, shuffle=True, random_state=0).split(rows)))


@pytest.mark.parametrize("name", PRACTICAL_SHAPES)
def test_practical_sets(name, benchmark_files):
    data = load_dataset(name)
    rows = np.arange(len(data.Y))
    assert (*data.X.shape, data.Y.shape[1]) == PRACTICAL_SHAPES[name]
    assert data.name == name
    assert data.Y.notna().any(axis=1).all()
    assert sum(getattr(dtype, "ordered", False) for dtype in data.Y.dtypes) == N_ORDINAL.get(name, 0)
    assert (data.groups is not None) == (name == "anuran")
    assert (data.weights is not None) == (name in ("voter_trust", "ess_norway"))

    if name == "clinc150":
        np.testing.assert_equal(data.splits, [(rows[:18000], rows[18000:])])
        assert data.Y.groupby("domain")["intent"].nunique().tolist() == [15] * 10
    elif name == "anuran":
        tested = [set(data.groups[test]) for _, test in data.splits]
        assert len(tested) == 3
        assert sum(map(len, tested)) == len(set(data.groups)) == 60
    elif name == "diamonds":
        [(train, test)] = data.splits
        assert set(test) == set(np.random.default_rng(7).permutation(53940)[:13485]) == set(rows) - set(train)
        assert data.Y.nunique().tolist() == [5, 7, 8] and data.Y.notna().all(axis=None)
    elif name == "rf1":
        stored = loadmat(benchmark_files / "Rf1.mat", simplify_cells=True)["idx_folds"]
        np.testing.assert_equal([test + 1 for _, test in data.splits], [fold["test"] for fold in stored[:3]])
    else:
        np.testing.assert_equal(data.splits, list(KFold(3, shuffle=True, random_state=0).split(rows)))


def test_the_sample_of_diamonds_is_training_rows_of_the_whole_table(benchmark_files):
    whole, sample = load_dataset("diamonds"), load_dataset("diamonds_sample")
    rows = np.random.default_rng(7).permutation(53940)[-10000:]
    assert set(rows) <= set(whole.splits[0][0])
    expected = whole.X.join(whole.Y).iloc[rows].reset_index(drop=True)
    pd.testing.assert_frame_equal(sample.X.join(sample.Y), expected)


def test_the_cards_are_labelled_by_their_folders_and_tested_on_other_boards(benchmark_files):
    data = load_dataset("set_cards")
    [(train, test)] = data.splits
    assert (len(train), len(test)) == (198, 402) and data.Y.nunique().tolist() == [3, 3, 3, 3]
    assert data.X["photo"][0] == str(
        benchmark_files.absolute() / "set_cards/2-purple-solid-diamonds/DSC_5092_2_21.jpg"
    )
    assert data.Y.iloc[0].tolist() == [2, "purple", "solid", "diamond"]
    boards = data.X["photo"].str.extract(r"(\w+)_\d_\d+\.jpg$")[0]
    assert boards.notna().all() and set(boards[train]).isdisjoint(boards[test])


def test_ordering_a_target_loses_no_label(benchmark_files):
    written = pd.read_csv(benchmark_files / "nonvoters_data.csv").filter(regex="^Q8_|weight")
    written = written[(written.filter(like="Q8_") > 0).any(axis=1)]
    data = load_dataset("voter_trust")
    np.testing.assert_array_equal(data.weights, written.pop("weight"))
    np.testing.assert_array_equal(data.Y.astype(float).fillna(-1), written)
    answers = pd.read_csv(benchmark_files / "flying-etiquette.csv").filter(like="rude")
    flying = load_dataset("flying").Y
    assert flying.count().equals(answers.count())
    assert {flying[target].max() for target in flying} == {"Yes, very rude"}
    assert load_dataset("ames").X.notna().all(axis=None)


def test_voters_have_ordered_party_and_view():
    Y = load_dataset("voters").Y
    assert Y["party"].cat.categories.tolist() == ["Democrat", "Independent", "Republican"]
    assert Y["view"].min() == "liberal"
    assert Y["vote"].value_counts().to_dict() == {"Clinton": 551, "Dole": 393}


def test_default_folds_keep_groups_together():
    X = pd.DataFrame({"x": range(6)})
    data = Dataset("grouped", X, X, groups=list("abcabc"))
    assert sorted(test.tolist() for _, test in data.splits) == [[0, 3], [1, 4], [2, 5]]
    with pytest.raises(ValueError, match="weights has shape"):
        Dataset("uneven", X, X, weights=[1, 2])


def test_values_agree_with_scipy(benchmark_files):
    emotions = load_dataset("emotions")
    expected = pd.DataFrame(arff.loadarff(benchmark_files / "emotions.arff")[0]).astype(float)
    np.testing.assert_array_equal(emotions.X.join(emotions.Y), expected)
    edm, stored = load_dataset("edm"), loadmat(benchmark_files / "Edm.mat", simplify_cells=True)
    np.testing.assert_array_equal(edm.X, stored["data"]["norm"])
    np.testing.assert_array_equal(edm.Y, stored["target"])
    np.testing.assert_array_equal(edm.splits[3][1] + 1, stored["idx_folds"][3]["test"])


def test_question_marks_in_bridges_are_missing_in_targets_too(benchmark_files):
    data = load_dataset("bridges")
    written = (benchmark_files / "bridges.data.version2").read_text().count("?")
    assert data.X.join(data.Y).isna().sum(axis=None) == written
    assert data.Y.isna().any(axis=None)


def test_names_forgive_case_and_suggest_the_nearest():
    assert load_dataset(" Flare2").name == "flare2"
    with pytest.raises(ValueError, match=r"Did you mean 'penguins'.*read_table"):
        load_dataset("pengiuns")


def test_a_dataset_of_ones_own():
    X = pd.DataFrame({"x": range(3)})
    assert sorted(test.item() for _, test in Dataset("tiny", X, X).splits) == [0, 1, 2]
    with pytest.raises(ValueError, match="3 rows and Y has 2"):
        Dataset("uneven", X, X[:2])


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A loopback server with a two-row stand-in for flare1, and an empty user cache."""
    content = b"@relation r\n" + b"".join(b"@attribute c%d numeric\n" % j for j in range(4))
    content += b"@data\n0.5,1,0,2\n1.5,0,0,1\n"
    served = tmp_path / "host" / "folder" / "sf1.arff"
    served.parent.mkdir(parents=True)
    served.write_bytes(content)
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *args):
            requests.append(self.path)

    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "host"))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("LEFA_DATA", raising=False)
    monkeypatch.setattr(downloads, "_HOST", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(downloads, "user_cache_dir", lambda name: tmp_path / "cache")
    source = downloads._Source("folder/sf1.arff", hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(downloads._FILES, "sf1.arff", source)
    yield SimpleNamespace(server=server, served=served, requests=requests, cache=tmp_path / "cache")
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once_with_a_progress_bar(host, capsys):
    for _ in range(2):
        assert load_dataset("flare1").Y.to_numpy().tolist() == [[1, 0, 2], [0, 0, 1]]
    assert host.requests == ["/folder/sf1.arff"]
    assert "100%" in capsys.readouterr().err


def test_a_photo_is_downloaded_into_its_folder(host, monkeypatch):
    file = "set_cards/2-red-solid-ovals/card.jpg"
    monkeypatch.setitem(downloads._FILES, file, downloads._FILES["sf1.arff"])
    assert practical.set_cards(file, file).Y.iloc[0].tolist() == [2, "red", "solid", "oval"]
    assert (host.cache / file).read_bytes() == host.served.read_bytes()


def test_a_damaged_copy_is_downloaded_again(host):
    (fetch_datasets("flare1") / "sf1.arff").write_text("cut")
    assert len(load_dataset("flare1").X) == 2
    assert len(host.requests) == 2


def test_a_wrong_checksum_is_refused_and_leaves_nothing(host):
    host.served.write_text("something else")
    with pytest.raises(OSError, match="checksum did not match"):
        load_dataset("flare1")
    assert not list(host.cache.iterdir())


@pytest.mark.parametrize("fault", ["offline", "removed"])
def test_a_failed_download_says_which_file_to_get_and_where_to_put_it(host, fault):
    host.served.unlink()
    if fault == "offline":
        host.server.shutdown()
        host.server.server_close()
    with pytest.raises(OSError, match="LEFA_DATA") as refusal:
        load_dataset("flare1")
    assert f"from {downloads._HOST}/folder/sf1.arff and put it in {host.cache}" in str(refusal.value)


def test_lefa_data_is_read_without_the_network_and_filled_on_request(host, tmp_path, monkeypatch):
    folder = tmp_path / "my data"
    monkeypatch.setenv("LEFA_DATA", str(folder))
    with pytest.raises(OSError, match=r"sf1\.arff is missing in .*my data"):
        load_dataset("flare1")
    assert len(load_dataset("penguins").X) == 344
    assert not host.requests

    assert fetch_datasets(["flare1", "penguins"]) == fetch_datasets("flare1") == folder
    assert len(load_dataset("flare1").X) == 2
    (folder / "sf1.arff").write_text("cut")
    with pytest.raises(OSError, match="checksum differs"):
        load_dataset("flare1")
    assert len(host.requests) == 1
