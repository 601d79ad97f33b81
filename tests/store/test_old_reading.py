"""A format 3 model, saved with its table, reads a later file as the release that wrote it did.

Its columns had currencies, units, codes, a date order, a time zone, lists of choices and a tick box.
"""

from pathlib import Path

import pandas as pd

from lefa import predict_file

FOLDER = Path(__file__).with_name("format_3_table")


def test_it_gives_the_stored_answers(tmp_path):
    result = predict_file(FOLDER / "files.lefa", FOLDER / "later.csv", output=tmp_path)
    expected = pd.read_csv(FOLDER / "answers.csv")
    found = pd.read_csv(result.folder / "predictions.csv")[list(expected)]
    pd.testing.assert_frame_equal(found, expected, atol=1e-3)
