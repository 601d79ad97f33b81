"""The speed notebook runs and obeys its parameters. No test asserts how long anything takes."""

import re

import papermill
import pytest
from notebooks import run_notebook

SMALL = {"dataset": "penguins", "repeats": 1, "rows": "60,120", "output": "speed"}


def stored(folder):
    return {file.name: file.stat().st_mtime_ns for file in (folder / "speed").glob("*.json")}


def test_the_races_run_on_the_chosen_data_and_resume(tmp_path):
    run = run_notebook("reproduce/speed", tmp_path, parts="ratios", **SMALL)
    assert (
        f"Of {67 * 3} labels, BR and its rival differ on 0, and the plain chains outvote ours on 0."
        in run.text
    )
    assert float(re.search(r"C2AN differ by at most (\S+)\.", run.text)[1]) < 1e-5
    assert "Peak GB" not in run.text

    before = stored(tmp_path)
    damaged = next(name for name in before if name.startswith("relevance"))
    (tmp_path / "speed" / damaged).write_text("{")
    run_notebook("reproduce/speed", tmp_path, parts="ratios", **SMALL)
    assert [name for name, written in stored(tmp_path).items() if written != before[name]] == [damaged]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"parts": "ratio"}, "Did you mean 'ratios'"),
        ({"rows": 100}, "two sizes"),
        ({"repeat": 1}, "Unknown parameter"),
    ],
)
def test_a_bad_parameter_fails_at_once(tmp_path, bad, message):
    with pytest.raises(papermill.PapermillExecutionError, match=message):
        run_notebook("reproduce/speed", tmp_path, **bad)
    assert not list(tmp_path.iterdir())
