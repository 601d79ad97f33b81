"""The speed page's parts that start many processes obey their sizes. Nothing here asserts a time."""

from notebooks import run_notebook

from lefa import load_dataset


def test_the_parts_take_their_sizes(tmp_path):
    sizes = {"rows": "60,120", "largest_rows": 120, "many_targets": 3, "approximation_rows": 70}
    report = {"report_rows": 300, "report_settings": {"methods": "BR", "folds": 2, "n_jobs": 1}}
    parts = "cores,scale,approximation,files,report"
    run = run_notebook(
        "reproduce/speed", tmp_path, parts=parts, dataset="penguins", repeats=1, **sizes, **report
    )
    assert run["cores"].index.name == "Fit on 60 rows"
    assert run["scale"].index.tolist() == [("LEFA", 60), ("LEFA", 120), ("Auto", 60), ("Auto", 120)]
    assert run["scale"]["Peak GB"].gt(0.05).all()
    assert run["approximation"].index.unique(0).tolist() == ["penguins, 70 rows", "synthetic, 70 rows"]
    assert run["approximation"].index.unique(1).tolist() == ["BR", "ECC", "LEFA"]
    drawn = [load_dataset("penguins").X.sample(n, replace=True, random_state=0) for n in (120, 240)]
    # A bird with no measurements is a blank row, which the reader skips.
    assert run["files"].index.tolist() == [len(birds.dropna(how="all")) for birds in drawn]
    assert run["report"]["scores"]["method"] == ["BR", "BR", "Majority", "Majority"]
    assert "3 binary targets make 12 pairs" in run.text
