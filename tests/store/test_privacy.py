"""A saved file holds nothing of an unused column, the groups or the index, and no row as it was written."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OneHotEncoder
from test_saved_models import FOLDER, loaded, table

import lefa

N = 48
PEOPLE = pd.DataFrame(
    {
        "email": [f"zq{at * 7919}@private.example" for at in range(N)],
        "size": np.arange(N) % 7 + np.arange(N) / 100,
        "colour": ["red", "green", "blue"] * (N // 3),
        "note": [f"the parcel came {at % 5} days late and box {at % 11} was wet" for at in range(N)],
        "family": [f"Quixote-{'abcdefghijkl'[at // 4]}" for at in range(N)],
        "happy": ["yes", "no"] * (N // 2),
        "back": ["soon", "never", "never"] * (N // 3),
    }
)
INDEX = [f"{at} Wimpole Street" for at in range(N)]
SECRETS = ["private.example", "Quixote", "Wimpole", "days late and box"]


def contents(content):
    """Every member of an archive, and of those inside it."""
    if not content.startswith(b"PK"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(contents(archive.read(name)) for name in archive.namelist())


def found_in(path, secrets):
    whole = contents(path.read_bytes())
    return [text for text in secrets if any(text.encode(code) in whole for code in ("utf-8", "utf-32-le"))]


MODELS = {
    "auto": lefa.AutoMDCClassifier(members=["logistic", "kernel ridge"], random_state=0),
    "relevance": lefa.BinaryRelevance(),
    "own preparation": lefa.BinaryRelevance(
        preprocess=make_column_transformer((OneHotEncoder(), ["colour"]))
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_nobody_is_named_in_a_saved_model(name, tmp_path):
    PEOPLE.to_csv(tmp_path / "people.csv", index=False)
    data = lefa.read_table(tmp_path / "people.csv", targets=["happy", "back"], ignore="family")
    data.groups = PEOPLE["family"].to_numpy()
    data.X.index = data.Y.index = INDEX
    model = MODELS[name].fit(data.X, data.Y, **({"groups": data.groups} if name == "auto" else {}))
    lefa.save(model, tmp_path / "model.lefa", data)
    assert found_in(tmp_path / "model.lefa", ["green", *SECRETS]) == ["green"]


@pytest.mark.parametrize("name", ["format_2/auto", "format_3/auto", "format_3/kram"])
def test_an_old_model_loses_its_raw_rows_when_it_is_saved_again(name, tmp_path):
    lefa.save(loaded(FOLDER / f"{name}.lefa"), tmp_path / "model.lefa")
    assert not found_in(tmp_path / "model.lefa", set(table()[0]["note"]))
