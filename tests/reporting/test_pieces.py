"""A file that is labelled in pieces gives what the whole file would."""

import csv
import multiprocessing
import os
import signal
from functools import partial

import pandas as pd
import pytest

from lefa import BinaryRelevance, load_dataset, predict_file, read_table
from lefa.data.reading import reading_of
from lefa.data.table import read_like
from lefa.metrics.scores import METRICS
from lefa.reporting import pieces, predict
from lefa.reporting.pieces import read_pieces

PENGUINS = load_dataset("penguins")
BIRDS = PENGUINS.X.join(PENGUINS.Y).assign(ring=[f"{i:04}" for i in range(344)], note='a "long"\nnote; é')
CSV = BIRDS.to_csv(index=False)


@pytest.fixture(autouse=True)
def small_pieces(tmp_path, monkeypatch):
    """Pieces of 100 rows."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pieces, "_PIECE_CELLS", 1)
    monkeypatch.setattr(pieces, "_HEAD_BYTES", 4096)


@pytest.fixture(scope="module")
def model():
    return BinaryRelevance().fit(PENGUINS.X, PENGUINS.Y)


def with_late_accent():
    return BIRDS.assign(note=["e"] * 343 + ["é"]).to_csv(index=False).encode("cp1252")


# Each file, and whether it can be read in pieces.
FILES = {
    "plain": (CSV.encode(), True),
    "marked": (CSV.encode("utf-8-sig"), True),
    "margins": (f"Birds\n\n{CSV}\nSource: a survey\n".encode(), True),
    "totals": (f"{CSV}Total,,,{BIRDS['body_mass_g'].sum()},,,,,\n".encode(), True),
    "repeated header": ((BIRDS[:200].to_csv(index=False) + BIRDS[200:].to_csv(index=False)).encode(), True),
    "a long cell": (
        CSV.replace("; é", "e" * 140_000, 1).replace(',0300,"', ',0300,"' + "x" * 300_000).encode(),
        True,
    ),
    "blank tail": ((CSV + ",,,,,,,,\n" * 400).encode(), True),
    "european": (BIRDS.to_csv(index=False, sep=";", decimal=",").encode("cp1252"), True),
    "late accent": (with_late_accent(), False),
    "backslashes": (BIRDS.assign(note='a "b" c').to_csv(index=False).replace('""', '\\"').encode(), False),
}


@pytest.mark.filterwarnings("ignore:.*encoding is a guess")
@pytest.mark.parametrize("name", FILES)
def test_the_pieces_are_the_whole_file(name, tmp_path, request):
    request.addfinalizer(partial(csv.field_size_limit, csv.field_size_limit(10)))  # which must not matter
    (tmp_path / "new.csv").write_bytes(FILES[name][0])
    found = list(read_pieces("new.csv", reading_of(PENGUINS)))
    whole, cells = read_like("new.csv", reading_of(PENGUINS))
    assert found[0].data.skipped == whole.skipped
    assert len(cells) == 344 and (len(found) > 1) == FILES[name][1]
    pd.testing.assert_frame_equal(pd.concat([one.cells for one in found], ignore_index=True), cells)
    pd.testing.assert_frame_equal(pd.concat([one.data.X for one in found], ignore_index=True), whole.X)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_predictions_and_scores_in_pieces_are_the_models_own(model, suffix):
    getattr(BIRDS, f"to_{suffix}")(f"new.{suffix}", index=False)
    result, expected = predict_file(model, f"new.{suffix}"), model.predict(BIRDS)
    assert "read in pieces" in result._repr_html_()
    assert result.scores == pytest.approx({name: one(PENGUINS.Y, expected) for name, one in METRICS.items()})
    tables = [pd.read_csv(result.folder / "predictions.csv", dtype=str)]
    tables.append(pd.read_excel(result.folder / "predictions.xlsx", dtype=str, engine="openpyxl"))
    if suffix == "parquet":
        tables.append(pd.read_parquet(result.folder / "predictions.parquet"))
        pd.testing.assert_frame_equal(tables[-1][list(BIRDS)], BIRDS)
    for table in tables:
        assert table["ring"].tolist() == BIRDS["ring"].tolist()
        assert table.filter(like="_predicted").to_numpy().tolist() == expected.to_numpy().tolist()


def test_a_date_order_is_handed_on_and_may_not_change(tmp_path):
    def write(name, days):
        pd.DataFrame({"day": days, "y": "u", "pad": "x" * 20}).to_csv(name, index=False)

    write("old.csv", ["12/31/2024"] * 30)
    reading = read_table("old.csv", "y").reading
    write("new.csv", ["13/01/2025"] + ["02/01/2025"] * 399)
    assert {month for one in read_pieces("new.csv", reading) for month in one.data.X["day"].dt.month} == {1}
    write("new.csv", ["02/01/2025"] * 399 + ["13/01/2025"])
    with pytest.raises(ValueError, match="later ones contradict that"):
        list(read_pieces("new.csv", reading))


def test_a_workbook_that_is_left_out_is_named(model, monkeypatch):
    monkeypatch.setattr(predict, "_MOST_WORKBOOK_CELLS", 100)
    result = predict_file(model, "penguins")
    assert "predictions.xlsx is left out" in " ".join(str(result).split())
    assert not (result.folder / "predictions.xlsx").exists()


def test_a_bad_row_near_the_end_is_named_by_its_line_and_leaves_nothing(model, tmp_path):
    BIRDS.drop(columns="note").assign(body_mass_g=[4000] * 343 + ["heavy"]).to_csv("new.csv", index=False)
    with pytest.raises(ValueError, match="line 345: column 'body_mass_g' holds 'heavy'"):
        predict_file(model, "new.csv")
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_half_way_leaves_no_result(model, tmp_path, monkeypatch):
    predict_piece = predict.predict_piece

    def die_late(model, piece, *settings):
        if "0200" in piece.cells["ring"].tolist():
            os.kill(os.getpid(), signal.SIGKILL)
        return predict_piece(model, piece, *settings)

    BIRDS.to_csv("new.csv", index=False)
    monkeypatch.setattr(predict, "predict_piece", die_late)
    run = multiprocessing.get_context("fork").Process(target=predict_file, args=(model, "new.csv"))
    run.start()
    run.join()
    assert run.exitcode == -signal.SIGKILL and list(tmp_path.glob("out/.*/*/predictions.csv"))
    assert not list(tmp_path.glob("out/[!.]*"))


def test_guarded_text_is_read_back_in_every_piece():
    BIRDS.assign(note="'=1+1").to_csv("new.csv", index=False)
    parts = list(read_pieces("new.csv", reading_of(PENGUINS)))
    assert len(parts) > 1 and {text for part in parts for text in part.cells["note"]} == {"=1+1"}
