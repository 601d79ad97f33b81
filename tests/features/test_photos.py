"""Photos as a column, read by a tiny untrained network."""

import base64
import io
import shutil
import struct
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pictures import album, picture, tiny_model
from PIL import Image, ImageFile

import lefa
from lefa import AutoMDCClassifier, FeaturePreparer, read_table
from lefa.features import cache, pretrained
from lefa.features.holdout import holdout_units
from lefa.features.image_model import ImageModel
from lefa.features.photos import open_photo, thumbnail


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("network"))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    album(folder := tmp_path_factory.mktemp("holiday"), 120)
    return read_table(folder / "photos.csv", "colour,size")


@pytest.fixture(scope="module")
def model(network, data):
    return AutoMDCClassifier(image_model=network, random_state=0).fit(data.X[:90], data.Y[:90])


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    """The size of each batch that the network is given, starting from an empty cache."""
    monkeypatch.setenv("LEFA_CACHE", str(tmp_path / "cache"))
    sizes, encode = [], ImageModel.encode
    monkeypatch.setattr(ImageModel, "encode", lambda *given: sizes.append(len(given[2])) or encode(*given))
    return sizes


def test_paths_start_from_the_tables_folder_and_are_learned_from(model, data):
    assert model.preparer_.kinds_ == {"photo": "image"}
    assert model.score(data.X[90:], data.Y[90:]) > 0.9


def test_images_paths_and_arrays_give_the_same_answers(model, data, network, monkeypatch):
    paths = data.X["photo"][90:]
    expected = np.hstack(model.predict_proba(data.X[90:]))
    unread = [Image.open(path) for path in paths]
    monkeypatch.chdir(Path(paths.iloc[0]).parents[1])
    windows = [f"shots\\{Path(path).name}" for path in paths]
    for cells in (list(map(Path, paths)), unread, [Image.open(p).copy() for p in paths], windows):
        found = model.predict_proba(pd.DataFrame({"photo": cells}))
        np.testing.assert_allclose(np.hstack(found), expected, atol=1e-4)
    assert all(image.tile for image in unread[::3]), "Decoding them would keep every photo in memory"
    X = pd.DataFrame({"photo": [Image.open(path).copy() for path in data.X["photo"]]})
    again = AutoMDCClassifier(image_model=network, random_state=0).fit(X[:90], data.Y[:90])
    assert again.predict(X[90:]).equals(model.predict(data.X[90:]))
    assert again.explain(X[90:92])["effect"].min() > 0.1
    assert len(again.similar_rows(X[90:92], k=1)) == 2


def forms_of(image):
    sideways, exif = image.rotate(90, expand=True), Image.Exif()
    exif[0x0112] = 6
    cut_out = np.array(image.convert("RGBA"))
    cut_out[(cut_out == 255).all(axis=2)] = 0
    yield from [("a.jpg", sideways, {"exif": exif}), ("b.webp", sideways, {"exif": exif, "lossless": True})]
    yield from [("cmyk.jpg", image.convert("CMYK"), {}), ("grey.jpg", image.convert("L"), {})]
    yield "clear.png", Image.fromarray(cut_out), {}
    yield "palette.png", Image.fromarray(cut_out).quantize(), {}
    yield "deep.png", Image.fromarray(np.array(image.convert("L")).astype(np.uint16) * 257), {}
    yield "large.jpg", image.resize((4000, 3000), Image.Resampling.NEAREST), {}


def test_every_form_of_a_photo_opens_as_the_same_picture(tmp_path):
    image = Image.new("RGB", (64, 48), "white")
    image.paste((90, 90, 90), (0, 0, 32, 16))
    for name, form, options in forms_of(image):
        form.save(tmp_path / name, **options)
        found = open_photo(tmp_path / name)
        assert found.mode == "RGB" and found.size in [(64, 48), (448, 336)], name
        assert abs(np.array(found.resize(image.size), float) - np.array(image)).mean() < 2, name


def claiming(width, height):
    """A small PNG whose header claims this size."""
    Image.new("L", (1, 1)).save(file := io.BytesIO(), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + file.getvalue()[24:29]
    return file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:]


def test_every_bad_photo_is_listed_at_once(tmp_path):
    table = album(tmp_path, 12)
    files = [tmp_path / name for name in table["photo"]]
    files[0].unlink()
    files[1].write_text("no picture")
    files[3].write_bytes(files[3].read_bytes()[:-200])
    files[4].write_bytes(claiming(9000, 9000))
    files[7].write_bytes(claiming(60_000, 60_000))
    table.loc[8, "photo"], table.loc[9, "photo"] = "http://127.0.0.1/a.jpg", ""
    table.to_csv(tmp_path / "photos.csv", index=False)
    with pytest.raises(ValueError, match=r"photos\.csv: column 'photo' has 6 photos") as refusal:
        read_table(tmp_path / "photos.csv", "colour")
    causes = {2: "no such file", 3: "damaged", 5: "truncated", 6: "80,000,000", 9: "pixels", 10: "address"}
    for line, (number, cause) in zip(str(refusal.value).splitlines()[1:], causes.items(), strict=True):
        assert f"line {number}," in line and cause in line
    assert list(read_table(tmp_path / "photos.csv", "colour", ignore="photo").X) == ["size"]


def test_a_picture_past_the_limit_is_not_decoded(tmp_path, monkeypatch):
    Image.new("L", (50, 50)).save(tmp_path / "a.png")
    monkeypatch.setenv("LEFA_MAX_PIXELS", "2000")
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda self: pytest.fail("decoded"))
    with pytest.raises(ValueError, match=r"2,500 pixels.*LEFA_MAX_PIXELS"):
        open_photo(tmp_path / "a.png")


def test_a_table_that_has_lost_its_folder_stops_but_one_of_addresses_goes_on():
    X = pd.DataFrame({"x": np.linspace(0, 1, 30), "photo": [f"gone/{i}.jpg" for i in range(30)]})
    with pytest.raises(ValueError, match="30 photos"):
        FeaturePreparer().fit(X)
    with pytest.warns(UserWarning, match="left out"):
        assert (
            FeaturePreparer().fit(X.assign(photo="http://127.0.0.1/" + X["photo"])).kinds_["photo"] == "drop"
        )


def test_blank_cells_and_missing_labels_are_no_obstacle(network, data):
    X, Y = data.X.mask(data.X.index.to_frame().to_numpy() % 7 == 0), data.Y.copy()
    Y.loc[::5, "size"] = None
    model = AutoMDCClassifier(image_model=network, random_state=0).fit(X[:90], Y[:90])
    assert model.score(data.X[90:], data.Y[90:]) > 0.85
    assert model.predict_proba(pd.DataFrame({"photo": [None]}))[0].max() < 0.7


def test_a_later_table_with_no_photo_at_all_raises_the_alarm(model, data):
    assert model.drift(data.X[90:].assign(photo=None)).alarm == "'photo' is blank"
    assert not model.drift(data.X[90:]).alarm


def test_each_photo_is_encoded_once_whatever_its_name(network, data, encoded, tmp_path):
    copies = pd.DataFrame({"photo": [shutil.copy(path, tmp_path) for path in data.X["photo"][:30]]})
    preparer = FeaturePreparer(image_model=network).fit(data.X[:30], data.Y[:30])
    before = preparer.transform(copies)
    assert sum(encoded) == 30 and max(encoded) <= 8
    shutil.copy(data.X["photo"][99], copies["photo"][0])
    after = preparer.transform(copies)
    assert sum(encoded) == 31 and (before != after).any(axis=1).tolist() == [True] + [False] * 29


def test_a_cache_that_is_damaged_or_full_changes_nothing(model, data, encoded, tmp_path, monkeypatch):
    expected, file = model.predict(data.X[90:]), tmp_path / "cache" / "encodings.sqlite"
    monkeypatch.setattr(cache, "_MOST_BYTES", 0)
    model.predict(data.X[:1])
    assert model.predict(data.X[90:]).equals(expected) and sum(encoded) > 60
    file.write_text("no database " * 100)
    assert model.predict(data.X[90:]).equals(expected)


def test_copies_stay_together_whatever_their_size_format_or_other_cells(data, tmp_path):
    originals = data.X["photo"][:40].tolist()
    for at, path in enumerate(originals):
        Image.open(path).resize((128, 128)).save(tmp_path / f"{at}.jpg", quality=90)
    placeholders = [data.X["photo"][99]] * 30
    X = pd.DataFrame({"photo": originals + [tmp_path / f"{at}.jpg" for at in range(40)] + placeholders})
    units = holdout_units(X.assign(x=np.linspace(0, 1, 110)), ["image", "number"])
    assert (units[:40] == units[40:80]).all() and len(set(units)) == 40 + 30


def test_copies_with_random_labels_earn_no_score(network, data):
    X, y = pd.concat([data.X[:60]] * 2), np.tile(np.random.default_rng(1).integers(2, size=60), 2)
    model = AutoMDCClassifier(image_model=network, random_state=0).fit(X, y)
    assert model.estimated_scores_["hamming"] < 0.7


def test_photos_that_say_nothing_add_no_column(network):
    birds, rng = lefa.load_dataset("penguins"), np.random.default_rng(0)
    X = birds.X.assign(photo=[picture(rng) for _ in range(len(birds.X))])
    found = FeaturePreparer(robust=True, image_model=network).fit(X, birds.Y).transform(X)
    np.testing.assert_array_equal(found, FeaturePreparer(robust=True).fit_transform(birds.X, birds.Y))


def test_a_saved_model_holds_no_path_and_opens_without_the_photos(network, tmp_path):
    album(tmp_path / "holiday", 30)
    data = read_table(tmp_path / "holiday/photos.csv", "colour,size")
    model = AutoMDCClassifier(image_model=str(network), random_state=0).fit(data.X, data.Y)
    lefa.save(model, tmp_path / "model.lefa", data)
    expected = model.predict(data.X)
    with zipfile.ZipFile(tmp_path / "model.lefa") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert not [
        word
        for word in ("holiday", "snap")
        for code in ("utf-8", "utf-32-le")
        if word.encode(code) in content
    ]
    moved = (tmp_path / "holiday").rename(tmp_path / "moved")
    assert (
        lefa.load(tmp_path / "model.lefa")
        .predict(read_table(moved / "photos.csv", "colour").X)
        .equals(expected)
    )


@pytest.mark.parametrize("kind", ["ViT", "CLIP", "ResNet"])
def test_other_kinds_of_network_read_photos_too(kind, data, tmp_path):
    model = lefa.BinaryRelevance(preprocess=FeaturePreparer(image_model=tiny_model(tmp_path, kind)))
    assert model.fit(data.X[:60], data.Y["colour"][:60]).score(data.X[90:], data.Y["colour"][90:]) > 0.9


def test_a_model_that_brings_code_or_reads_text_is_refused(data, tmp_path):
    (own := tmp_path / "own").mkdir()
    (own / "config.json").write_text('{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}')
    (own / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for folder, message in [
        (own, "its own code"),
        (tiny_model(tmp_path / "text", "Bert"), "not read images"),
    ]:
        with pytest.raises(ValueError, match=message):
            FeaturePreparer(image_model=folder).fit(data.X[:3])
    assert not (tmp_path / "ran").exists()


def test_without_the_extra_the_error_names_it(data, monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match="`images` extra"):
        AutoMDCClassifier().fit(data.X, data.Y)


def test_a_thumbnail_is_small_and_has_none_of_the_files_tags(tmp_path):
    exif = Image.Exif()
    exif[0x010E] = "taken at home"
    Image.new("RGB", (800, 400), "red").save(tmp_path / "a.jpg", exif=exif, comment="taken at home")
    content = base64.b64decode(thumbnail(tmp_path / "a.jpg").partition(",")[2])
    assert Image.open(io.BytesIO(content)).size == (96, 48) and b"home" not in content
