"""The speed page's parts that start many processes obey their sizes. Nothing here asserts a time."""

import re

from notebooks import run_notebook


def test_the_parts_take_their_sizes(tmp_path):
    sizes = {"rows": "60,120", "largest_rows": 120, "many_targets": 3, "approximation_rows": 70}
    report = {"report_rows": 300, "report_settings": {"methods": "BR", "folds": 2, "n_jobs": 1}}
    parts = "cores,scale,approximation,files,report"
    run = run_notebook(
        "reproduce/speed", tmp_path, parts=parts, dataset="penguins", repeats=1, **sizes, **report
    )
    sized = ["Fit on 60 rows", "penguins, 70 rows", "synthetic, 70 rows", "On 300 rows the report took"]
    for words in [*sized, "3 binary targets make 12 pairs"]:
        assert words in run.text
    methods = r" +Auto .*\n +Repaired LEFA .*\n +Stopped LightGBM .*\n"
    for table in ["penguins", "synthetic"]:
        assert re.search(rf"{table} +60{methods} +120{methods}", run.text)
    assert len(list(tmp_path.glob("out/reproduce/speed/file_run-*.json"))) == 2
