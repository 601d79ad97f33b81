"""What a report and its predictions offer when Auto is among the methods."""

import html
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from sklearn.svm import LinearSVC

from lefa import AutoMDCClassifier, load, make_report, predict_file
from lefa.reporting.findings import importance_section, nesting_section
from lefa.reporting.study import prepare_study
from lefa.reporting.trial import models_to_keep, run_trial

TOWNS = {"=Oslo": "<q>north", "Bergen": "<q>north", "Rome": "south", "Bari": "south"}
SIZES = ["small", "medium", "large"]
TARGETS = ["<q>town", "region", "size"]
QUICK = {"folds": 2, "minutes": None, "verbose": False}


@pytest.fixture(scope="module")
def table():
    """The note names the town, and the area sets the size. Row 1 has no label, and row 6 a wrong one."""
    rng = np.random.default_rng(0)
    town, area = rng.choice(list(TOWNS), 200), rng.uniform(0, 3, 200)
    area[5] = 0.1
    notes = [f"parcel {i} will be sent to {name.strip('=')} next week" for i, name in enumerate(town)]
    table = pd.DataFrame({"note": notes, "<q>area": area, "noise": rng.normal(size=200)})
    table = table.assign(weight=rng.uniform(0.5, 2, 200), shop=np.arange(200) // 4)
    table[TARGETS] = np.column_stack(
        [town, [TOWNS[name] for name in town], np.array(SIZES)[area.astype(int)]]
    )
    table.loc[0, TARGETS], table.loc[5, "size"] = None, "large"
    return table


@pytest.fixture(scope="module")
def run(table, tmp_path_factory):
    """A saved report, and the arguments of each of Auto's fits."""
    folder, fits, fit = tmp_path_factory.mktemp("run"), [], AutoMDCClassifier.fit
    table.to_csv(folder / "parcels.csv", index=False)

    def watched(self, X, y, sample_weight=None, groups=None, time=None):
        fits.append((X.index, sample_weight, groups))
        return fit(self, X, y, sample_weight, groups, time)

    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="error", category=UserWarning):
        patch.setattr(AutoMDCClassifier, "fit", watched)
        settings = {"weight": "weight", "group": "shop", "ordered": {"size": SIZES}, "metric": "mae"}
        report = make_report(folder / "parcels.csv", TARGETS, methods="Auto", **settings, **QUICK)
    report.save(folder)
    return report, fits


def test_weights_groups_and_the_metric_reach_every_fit(run, table):
    report, fits = run
    assert len(fits) == 6 and load(report.folder / "model.lefa").metric == "mae"
    for rows, weights, groups in fits:
        np.testing.assert_allclose(weights, table["weight"][rows + 1])
        assert groups.tolist() == table["shop"][rows + 1].tolist()
    assert list(report.model.feature_names_in_) == ["note", "<q>area", "noise"]


def test_the_error_is_in_weighted_steps_of_the_order(run, table):
    report, errors = run[0], []
    for fold in report._trial.folds.query("method == 'Auto'")["predictions"]:
        rows = table.iloc[fold.labels.index + 1]
        steps = [
            SIZES.index(a) - SIZES.index(b) for a, b in zip(rows["size"], fold.labels["size"], strict=True)
        ]
        errors.append(np.average(np.abs(steps), weights=rows["weight"]))
    assert report.scores.loc["Auto", "mae"] == pytest.approx(np.mean(errors))
    assert report.scores["mae"].is_monotonic_increasing


def test_the_page_keeps_the_order_and_its_text_stays_text(run):
    page = (run[0].folder / "report.html").read_text("utf-8")
    assert "<q>" not in page and "&amp;lt;" not in page
    assert re.findall("<tr><th>(small|medium|large)<", page) == 2 * SIZES
    text = " ".join(html.unescape(re.sub("<.*?>", "", page)).split())
    assert "<q>town is nested in region. Auto broke that in 0 of 199" in text
    shares = [run[0].model.coverage(precision)["answered"]["region"] for precision in (0.9, 0.95, 0.99)]
    assert shares[0] > 0 and "region" + "".join(f"{share:.0%}" for share in shares) in text


def test_the_planted_mistake_comes_first_under_its_row_number(run):
    first = pd.read_csv(run[0].folder / "label_issues.csv").iloc[0]
    assert first[["row", "target", "label", "suggested"]].tolist() == [7, "size", "large", "small"]


def test_review_alternatives_and_reasons_are_the_models_own(run, table, tmp_path):
    model, new = run[0].model, table[1:21].reset_index(drop=True)
    new.to_parquet(tmp_path / "new.parquet")
    wishes = {"precision": 0.9, "top_k": 2, "explain": True}
    result = predict_file(run[0].folder, tmp_path / "new.parquet", output=tmp_path, **wishes)
    found = pd.read_parquet(result.folder / "predictions.parquet")
    unsure = model.predict(new, precision=0.9).isna()
    assert found["needs_review"].tolist() == unsure.any(axis=1).tolist() and not unsure.all(axis=None)
    assert found["unsure_of"].str.contains("size").tolist() == unsure["size"].tolist()
    assert f"review {found['needs_review'].sum()} row" in " ".join(str(result).split())
    second = model.predict_top_k(new, 2).xs(2, level="rank")
    assert found["size_top2"].tolist() == second["size"].tolist()
    np.testing.assert_allclose(found["top2_probability"], second["probability"], atol=1e-4)
    for town, reasons in zip(new["<q>town"], found["<q>town_reasons"], strict=True):
        assert reasons.startswith(f"note: {town.strip('=').lower()}")

    cells = [cell for row in load_workbook(result.folder / "predictions.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value == "=Oslo"} == {"s"}
    page = (result.folder / "predictions.html").read_text("utf-8")
    assert "<q>" not in page and re.findall("<tr><th>(small|medium|large)<", page) == SIZES


def test_given_labels_have_no_reasons_and_need_no_review(run, table, tmp_path):
    table[1:4].assign(size=None).to_csv(tmp_path / "new.csv", index=False)
    wishes = {"use_known": True, "precision": 0.999, "explain": True}
    result = predict_file(run[0].folder, tmp_path / "new.csv", output=tmp_path, **wishes)
    found = pd.read_csv(result.folder / "predictions.csv")
    assert (found["unsure_of"] == "size").all() and found["region_reasons"].isna().all()
    assert found["size_reasons"].str.startswith("<q>area: ").all()


def test_linear_finds_the_columns_and_words_that_made_the_labels(table):
    study = prepare_study(table, TARGETS, ["weight", "shop"], folds=2)
    trial = run_trial(study, "linear")
    assert trial.winner == "Linear" and isinstance(trial.estimators["Linear"].estimator, LinearSVC)
    town, _, size = importance_section(study, trial).values["targets"]
    assert (town["columns"][0][0], size["columns"][0][0]) == ("note", "<q>area")
    assert {word for (_, word), _ in town["words"][:3]} <= {"oslo", "bergen", "rome", "bari"}


def test_broken_nestings_are_counted(table):
    study = prepare_study(table[["noise", "<q>town", "region"]], TARGETS[:2], folds=2)
    trial = run_trial(study, "BR")
    guess = pd.concat(fold.labels for fold in trial.folds.query("method == 'BR'")["predictions"])
    (nesting,) = nesting_section(study, trial).values["nestings"]
    assert nesting["broken"] == (guess["<q>town"].map(TOWNS) != guess["region"]).sum() > 0


def test_a_file_of_allowed_combinations_binds_the_model(table, tmp_path):
    study = prepare_study(table[["<q>area", "region", "size"]][:60], TARGETS[1:], folds=2)
    (file := tmp_path / "allowed.csv").write_text("Size,region\nsmall,south\nlarge,<q>north\n")
    (model,) = models_to_keep(study, run_trial(study, "BR,Auto", allowed=file)).values()
    assert set(map(tuple, model.predict(table).to_numpy())) == {("south", "small"), ("<q>north", "large")}
    file.write_text("size,regoin\nsmall,south\n")
    with pytest.raises(ValueError, match="may have only targets"):
        run_trial(study, "Auto", allowed=file)
