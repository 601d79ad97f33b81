"""Auto with a real sentence-transformers model, which the first run downloads."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sentence_transformers import SentenceTransformer

from lefa import AutoMDCClassifier, load, save
from lefa.features import pretrained
from lefa.features.text_model import TextModel

NAME = "sentence-transformers/all-MiniLM-L6-v2"
THINGS = {
    "animal": "dog cat horse sheep cow pig goat rabbit mouse deer lion tiger wolf bear".split(),
    "fruit": "apple pear plum cherry grape lemon peach melon banana fig mango apricot papaya kiwi".split(),
}
ROWS = [
    (f"{start} {word}", kind, at)
    for kind, words in THINGS.items()
    for at, word in enumerate(words)
    for start in ("look at the", "I saw a", "here is my", "that was one")
]
TABLE = pd.DataFrame(ROWS, columns=["text", "kind", "place"])
OLD, NEW = TABLE[TABLE["place"] < 10], TABLE[TABLE["place"] >= 10]


def fitted(name):
    return AutoMDCClassifier(text_model=name, random_state=0).fit(OLD[["text"]], OLD["kind"])


def test_meaning_carries_over_to_new_words_and_each_text_is_encoded_once(monkeypatch, tmp_path):
    encoded, encode = [], SentenceTransformer.encode
    monkeypatch.setattr(
        SentenceTransformer,
        "encode",
        lambda self, texts, **k: encoded.extend(texts) or encode(self, texts, **k),
    )
    monkeypatch.setenv("LEFA_CACHE", str(tmp_path))
    assert fitted(NAME).score(NEW[["text"]], NEW["kind"]) > 0.9
    assert fitted(NAME).predict(NEW[["text"]]).equals(fitted(NAME).predict(NEW[["text"]]))
    assert sorted(encoded) == sorted(TABLE["text"])
    assert fitted(None).score(NEW[["text"]], NEW["kind"]) < 0.8


def test_a_saved_model_names_its_revision_and_says_when_that_is_missing(tmp_path, monkeypatch):
    model = fitted(NAME)
    save(model, tmp_path / "text.lefa")
    assert load(tmp_path / "text.lefa").predict(NEW[["text"]]).equals(model.predict(NEW[["text"]]))
    revision = model.views_.text_model.revision
    assert len(revision) == 40 and (tmp_path / "text.lefa").stat().st_size < 2_000_000
    for name in ("HF_HOME", "HF_HUB_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / "empty"))
    script = "import lefa, sys; lefa.load(sys.argv[1])"
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "text.lefa"], capture_output=True, text=True
    )
    assert f"The text model {NAME} is not on this computer" in done.stderr and revision in done.stderr


def test_a_folder_must_not_change_or_bring_code(tmp_path):
    SentenceTransformer(NAME).save(str(folder := tmp_path / "model"))
    model = fitted(folder)
    modules = json.loads((folder / "modules.json").read_text())
    (folder / "modules.json").write_text(json.dumps([modules[0] | {"type": "own.Module"}, *modules[1:]]))
    pretrained.folder_of.cache_clear()
    with pytest.raises(ValueError, match="has changed since this model was fitted"):
        model.predict(NEW[["text"]])
    with pytest.raises(ValueError, match="would run its own code"):
        fitted(folder)
    shutil.rmtree(folder)
    with pytest.raises(FileNotFoundError, match="Put that folder back"):
        model.predict(NEW[["text"]])


def test_the_end_of_a_long_text_counts_and_a_short_one_is_as_the_library_has_it():
    model, start = TextModel.find(NAME), "The meeting went on and on. " * 60
    one, other, short = model.embed([start + "I want a refund.", start + "Thanks, all is well.", "a dog"])
    assert abs(one - other).max() > 0.01
    np.testing.assert_allclose(short, SentenceTransformer(NAME).encode("a dog"), atol=1e-5)
    as_in_old_models = TextModel(model.name, model.revision, reads_all=False)
    np.testing.assert_allclose(*as_in_old_models.embed([start + "a dog", start + "a fig"]), atol=1e-5)


def test_e5_is_pinned_and_prompted_wherever_it_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path / "home"))
    model = TextModel.find("intfloat/e5-small-v2")
    folder = pretrained.folder_of(model)
    assert len(model.revision) == 40 and folder.is_relative_to(tmp_path / "home")
    expected = SentenceTransformer(str(folder)).encode(["query: a dog"])
    np.testing.assert_allclose(model.embed(["a dog"]), expected, atol=1e-5)
    assert TextModel.find(folder).prompt == "query: "
