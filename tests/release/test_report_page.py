"""Reports and pages of predictions, in Chromium: on a phone, on a laptop and on paper."""

import numpy as np
import pandas as pd
import pytest
from pictures import album, tiny_model

from lefa import load_dataset, make_report, predict_file

# What reaches past the window, and isn't inside a box that scrolls by itself. Paper doesn't scroll.
OFF_THE_PAGE = """scrolls => [...document.querySelectorAll("body *")]
    .filter(one => !(scrolls && one.parentElement.closest(".scroll")))
    .filter(one => one.getBoundingClientRect().right > document.documentElement.clientWidth + 1)
    .map(one => one.outerHTML.slice(0, 80))"""
A4_WITHIN_MARGINS = 700  # pixels


def penguins(folder):
    birds = load_dataset("penguins")
    return birds.X.join(birds.Y), {"targets": list(birds.Y)}


def many_classes_with_long_names(folder):
    item, long = np.arange(600) % 150, "unbroken" * 15
    table = pd.DataFrame(
        {
            f"size_{long}": item + np.random.default_rng(0).normal(size=600),
            f"item_{long}": [f"{long}_{i}" for i in item],
            "shelf": [f"shelf {i // 50} of a name that goes on and on in short words" for i in item],
        }
    )
    return table, {"targets": list(table)[1:]}


def many_targets(folder):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 5))).add_prefix("measure ")
    Y = pd.DataFrame(X.to_numpy() @ rng.normal(size=(5, 45)) > rng.normal(size=(200, 45))).add_prefix("code ")
    return X.join(Y), {"targets": list(Y)}


def photos(folder):
    settings = {"targets": ["colour", "size"], "image_model": str(tiny_model(folder / "network"))}
    table = album(folder, 60)
    table.loc[::6, "colour"] = "red"  # some wrong labels, so that the pages show rows
    return table, settings


@pytest.fixture(scope="module", params=[penguins, many_classes_with_long_names, many_targets, photos])
def pages(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param.__name__)
    table, settings = request.param(folder)
    table.to_csv(file := folder / f"{'unbroken' * 15}.csv", index=False)
    report = make_report(file, methods="Auto", folds=2, minutes=None, verbose=False, **settings)
    saved = report.save(folder)
    result = predict_file(saved, file, precision=0.9, output=folder)
    return [saved / "report.html", result.folder / "predictions.html"]


@pytest.mark.parametrize(
    ("media", "width"), [("screen", 360), ("screen", 390), ("screen", 1280), ("print", A4_WITHIN_MARGINS)]
)
def test_nothing_runs_off_the_page(tab, pages, media, width):
    tab.emulate_media(media=media)
    tab.set_viewport_size({"width": width, "height": 800})
    for page in pages:
        tab.goto(page.as_uri())
        assert tab.evaluate(OFF_THE_PAGE, media == "screen") == []
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
