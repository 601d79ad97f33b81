"""From a table of photos to a report, predictions and corrections, with a tiny untrained network."""

import re
import shutil

import pandas as pd
import pytest
from pictures import album, tiny_model

import lefa
from lefa.features.image_model import ImageModel
from lefa.reporting.command import main

THUMBNAIL = re.compile(r'<img[^>]* src="data:image/jpeg;base64,')


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    return str(tiny_model(tmp_path_factory.mktemp("network")))


def test_the_command_reports_predicts_and_learns_from_corrections(network, tmp_path, monkeypatch):
    old, new = album(tmp_path / "old", 60), album(tmp_path / "new", 12, seed=1)
    old.loc[0, "colour"] = next(colour for colour in ("red", "blue") if colour != old["colour"][0])
    old.loc[1, "photo"] = None
    old.to_csv(tmp_path / "old/photos.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LEFA_CACHE", str(tmp_path / "cache"))
    sizes, encode = [], ImageModel.encode
    monkeypatch.setattr(ImageModel, "encode", lambda *given: sizes.append(len(given[2])) or encode(*given))

    options = [
        "--targets=colour,size",
        f"--image-model={network}",
        "--folds=2",
        "--minutes=none",
        "--n-jobs=1",
    ]
    main(["report", "old/photos.csv", *options, "--methods=Auto,Linear"])
    main(["predict", "out/latest", "new/photos.csv", "--explain"])
    assert sum(sizes) == 59 + 12
    assert THUMBNAIL.search((tmp_path / "out/latest/report.html").read_text("utf-8"))
    [folder] = tmp_path.glob("out/photos-predictions*")
    assert THUMBNAIL.search((folder / "predictions.html").read_text("utf-8"))
    found = pd.read_csv(folder / "predictions.csv")
    assert found["photo"].equals(new["photo"]) and (found["colour_predicted"] == new["colour"]).mean() > 0.8

    for file in ("predictions.csv", "predictions.xlsx"):
        corrected = lefa.read_table(folder / file, "colour,size").X
        assert corrected.to_dict("list") == {"photo": [str(tmp_path / "new" / path) for path in new["photo"]]}
    main(["report", "old/photos.csv", str(folder / "predictions.xlsx"), *options, "--methods=BR"])
    assert sum(sizes) == 59 + 12


def test_a_report_shows_pil_images_too(network, tmp_path):
    from PIL import Image

    table = album(tmp_path, 45)
    table["photo"] = [Image.open(tmp_path / path).copy() for path in table["photo"]]
    table.loc[0, "colour"] = next(colour for colour in ("red", "blue") if colour != table["colour"][0])
    quick = {"methods": "Auto", "folds": 2, "minutes": None, "n_jobs": 1, "verbose": False}
    report = lefa.make_report(table, ["colour", "size"], image_model=network, **quick)
    page = (report.save(tmp_path / "out") / "report.html").read_text("utf-8")
    assert THUMBNAIL.search(page) and "PIL." not in page


def test_a_photo_that_changes_under_its_path_is_not_scored_from_the_cache(network, tmp_path):
    album(tmp_path, 20)
    data = lefa.read_table(tmp_path / "photos.csv", "colour,size")
    method = lefa.BinaryRelevance(preprocess=lefa.FeaturePreparer(image_model=network))

    def cached():
        return lefa.compare(method, data, cache=tmp_path / "runs", n_jobs=1, verbose=False)["cached"].all()

    assert not cached() and cached()
    shutil.copy(data.X["photo"][3], data.X["photo"][0])
    assert not cached()
