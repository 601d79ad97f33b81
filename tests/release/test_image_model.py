"""The command on real photos with the default image model, which the first run downloads."""

import os
import subprocess
import sys

import pandas as pd

from lefa import load_dataset


def test_a_report_and_predictions_from_a_table_of_photos(tmp_path, benchmark_files):
    def lefa(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "lefa", *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

    cards, folder = load_dataset("set_cards"), tmp_path / "tables"
    [(train, test)] = cards.splits
    folder.mkdir()
    table = cards.Y.assign(photo=[os.path.relpath(path, folder) for path in cards.X["photo"]])
    table.iloc[train].to_csv(folder / "old.csv", index=False)
    table.iloc[test[:100]][["photo"]].to_csv(folder / "new.csv", index=False)
    lefa("report", "tables/old.csv", "--targets", ",".join(cards.Y), "--methods", "Auto", "--folds", "2")
    lefa("predict", "out/latest", "tables/new.csv")

    [result] = tmp_path.glob("out/new-predictions*")
    found = pd.read_csv(result / "predictions.csv").filter(like="_predicted")
    assert (found.to_numpy() == cards.Y.iloc[test[:100]].to_numpy()).all(axis=1).mean() >= 0.97
    assert 'src="data:image/jpeg' in (result / "predictions.html").read_text("utf-8")
