"""predict_file, from a saved model and a new file to a file of predictions."""

import csv

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook
from sklearn.pipeline import make_pipeline

from lefa import (
    AutoMDCClassifier,
    BinaryRelevance,
    FeaturePreparer,
    load_dataset,
    predict_file,
    read_table,
    save,
)
from lefa.reporting.study import prepare_study
from lefa.reporting.trial import models_to_keep, run_trial

HEADER = ["ring", "body_mass_g", "Bill_Length_mm", "bill_depth_mm", "flipper_length_mm", "note"]
ROWS = [
    ["007", "3750", "39,10", "18,7", "181", "=1+1"],
    ["1234567890123456789", "5000", "47,5", " 14,2 ", "215", 'two\nlines; "quoted"'],
    ["", "NA", "50,5", "19,6", "201", "Adélie"],
]
NUMBERS = [[39.1, 18.7, 181, 3750], [47.5, 14.2, 215, 5000], [50.5, 19.6, 201, np.nan]]


@pytest.fixture(scope="module")
def penguins():
    return load_dataset("penguins")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    study = prepare_study("penguins", folds=2)
    folder = tmp_path_factory.mktemp("run")
    model = models_to_keep(study, run_trial(study, "BR"))["model.lefa"]
    save(model, folder / "model.lefa", study.data)
    return folder, model


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table_of(result):
    return pd.read_csv(result.folder / "predictions.csv", dtype=str, keep_default_na=False)


def test_the_input_comes_back_unchanged_with_the_models_answers(saved, penguins, tmp_path):
    with open(tmp_path / "new.csv", "w", newline="", encoding="cp1252") as file:
        csv.writer(file, delimiter=";").writerows([HEADER, *ROWS])
    result = predict_file(saved[0], "new.csv", output="answers")
    (folder,) = (tmp_path / "answers").iterdir()
    with open(folder / "predictions.csv", newline="", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file, delimiter=";")
    assert header[:8] == [*HEADER, "species_predicted", "species_confidence"]
    assert [row[:6] for row in rows] == [[*ROWS[0][:5], "'=1+1"], *ROWS[1:]]

    X = pd.DataFrame(NUMBERS, columns=penguins.X.columns)
    assert [row[6:12:2] for row in rows] == saved[1].predict(X).to_numpy().tolist()
    expected = np.column_stack([proba.max(axis=1) for proba in saved[1].predict_proba(X)])
    assert [row[7:12:2] for row in rows] == [
        [str(p).replace(".", ",") for p in row] for row in expected.round(4)
    ]
    assert [float(row[12].replace(",", ".")) for row in rows] == expected.prod(axis=1).round(4).tolist()

    sheet = load_workbook(folder / "predictions.xlsx").active
    assert [sheet[cell].value for cell in ("A2", "A3", "B2", "F2", "H2")] == [
        "007",
        ROWS[1][0],
        3750,
        "=1+1",
        expected.round(4)[0, 0],
    ]
    assert sheet["F2"].data_type == "s" and "no labels to score" in str(result)


def test_typed_files_keep_their_identifiers(saved, penguins, tmp_path):
    ids = pd.array([2**62 + 1, None], dtype="Int64")
    penguins.X[:2].assign(id=ids, code=["007", "12"]).to_parquet(tmp_path / "new.parquet")
    book = Workbook()
    for row in [[*penguins.X, "id", "code"], [*NUMBERS[0], str(ids[0]), "007"], [*NUMBERS[1], None, "12"]]:
        book.active.append(row)
    book.save(tmp_path / "new.xlsx")
    for name in ("new.parquet", "new.xlsx"):
        table = table_of(result := predict_file(saved[0], name))
        assert table[["id", "code"]].to_numpy().tolist() == [["4611686018427387905", "007"], ["", "12"]]
        sheet = load_workbook(result.folder / "predictions.xlsx").active
        assert [sheet[cell].value for cell in ("E2", "F3")] == ["4611686018427387905", "12"]


def test_a_column_keeps_its_training_type(tmp_path):
    (tmp_path / "old.csv").write_text("shelf,aisle\n" + "12,007\n7,010\nA3,020\n" * 8)
    (tmp_path / "new.csv").write_text("shelf\n7\n12\n")
    old = read_table(tmp_path / "old.csv", "aisle")
    save(BinaryRelevance().fit(old.X, old.Y), tmp_path / "shelves.lefa", old)
    assert table_of(predict_file("shelves.lefa", "new.csv"))["aisle_predicted"].tolist() == ["010", "007"]


def test_labels_in_the_input_are_scored(saved, penguins, tmp_path):
    X = pd.DataFrame(NUMBERS, columns=penguins.X.columns) + 0.01
    guess = saved[1].predict(X)
    X.assign(Species=[guess["species"][0].upper(), "Emperor", None], sex=guess["sex"]).to_csv(
        tmp_path / "t.csv"
    )
    prediction = predict_file(saved[0], "t.csv")
    assert prediction.scores["hamming"] == 4 / 5 and prediction.scores["example"] == pytest.approx(2 / 3)
    assert "never met 'Emperor' in 'species'. Such labels are counted as mistakes." in str(prediction)


def test_scoring_on_training_rows_is_flagged_and_no_column_is_replaced(saved, tmp_path):
    result = predict_file(saved[0], "penguins")
    assert "Warning: 344 of the 344 scored rows" in str(result)
    first, second = table_of(result), table_of(predict_file(saved[0], result.folder / "predictions.csv"))
    assert list(second)[:16] == [*first, "species_predicted_2", "species_confidence_2"]
    assert second["sex_predicted_2"].equals(first["sex_predicted"])


def test_a_pipeline_saved_without_its_data(penguins, tmp_path):
    model = make_pipeline(FeaturePreparer(), BinaryRelevance()).fit(penguins.X, penguins.Y["sex"])
    save(model, tmp_path / "m.lefa")
    table = table_of(predict_file("m.lefa", "penguins"))
    assert table["sex_predicted"].tolist() == model.predict(penguins.X).tolist()


def test_refusals(saved, penguins, tmp_path):
    penguins.X.iloc[:, 1:].to_csv(tmp_path / "short.csv")
    save(BinaryRelevance().fit(penguins.X.to_numpy(), penguins.Y), tmp_path / "nameless.lefa")
    save(FeaturePreparer().fit(penguins.X), tmp_path / "preparer.lefa")
    for arguments, message in [
        ((tmp_path / "latest", "penguins"), "Run a report first"),
        ((tmp_path / "short.csv", "penguins"), "not a lefa model"),
        ((tmp_path / "nameless.lefa", "penguins"), "does not know its columns' names"),
        ((tmp_path / "preparer.lefa", "penguins"), "does not predict"),
        ((saved[0], str(tmp_path / "short.csv")), "lacks 'bill_length_mm'"),
        ((saved[0], str(tmp_path / "shrt.csv")), r"Did you mean .*short\.csv"),
    ]:
        with pytest.raises((ValueError, OSError), match=message):
            predict_file(*arguments)
    for settings, message in [
        ({"use_known": True}, "use_known needs an Auto model"),
        ({"precision": 0.9}, "precision needs an Auto model"),
        ({"precision": 95}, "between 0 and 1"),
        ({"top_k": 0}, "top_k must be"),
        ({"explain": "no"}, "explain must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            predict_file(saved[0], "penguins", **settings)


def test_use_known_keeps_labels_and_lets_them_inform_the_rest(saved, penguins, tmp_path):
    study = prepare_study("penguins", folds=2)
    model = AutoMDCClassifier(random_state=0).fit(study.data.X, study.data.Y)
    save(model, tmp_path / "run/auto.lefa", study.data)
    save(saved[1], tmp_path / "run/model.lefa", study.data)
    new = penguins.X.iloc[[0, 0, 0]].reset_index(drop=True).assign(island=["Torgersen", None, "Atlantis"])
    new.to_csv(file := tmp_path / "new.csv", index=False)
    table = pd.read_csv(predict_file("run", file, use_known=True).folder / "predictions.csv")
    assert table["island_predicted"][[0, 2]].tolist() == ["Torgersen", "Atlantis"]
    assert table["island_confidence"][0] == 1 and np.isnan(table["island_confidence"][2])
    expected = model.predict_proba(new, known={"island": ["Torgersen", None, None]})[0].max(axis=1)
    np.testing.assert_allclose(table["species_confidence"], expected, atol=1e-4)
    assert expected[0] > expected[1]
