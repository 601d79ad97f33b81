"""Each result page gives the stored scores again on one cheap fold, so the code has not left it behind."""

import io

import nbformat
import pandas as pd
import pytest
from notebooks import FEW_RUNS, NBS, run_notebook

ONE_FOLD = {"datasets": "emotions", "max_folds": 1, "n_jobs": 1}

# The parameters under which a page computes its stored fold, and little else.
CHEAPEST = {
    "ablation": ONE_FOLD | {"large_datasets": ""},
    "benchmark": ONE_FOLD,
    "case_study": {"n_labelled": 300},
    "dcom": ONE_FOLD | {"datasets": "jura", "settings": "epochs=10"},
    "drift": {"shifts": "ncbirths:mage"},
    "latent_dim": ONE_FOLD | {"latent_dims": "2"},
    "leaderboard": ONE_FOLD | {"time_limit": "none"},
    "lefa_tables": ONE_FOLD,
    "members": {"datasets": "jura", "max_folds": 1},
    "ordering": FEW_RUNS | {"datasets": "diabetes", "orderings": "correlation"},
    "rivals": {"datasets": "emotions", "other_datasets": "", "methods": "Chain"},
    "speed": {"parts": "auto", "dataset": "emotions", "repeats": 1},
}

# Another processor rounds differently. A network then trains to slightly other weights, which moves a
# label or two of emotions' 714, and trees on text split differently, which moves a request or two of the
# case study's 150. The other pages' folds come out exactly with SSE, AVX2 and AVX-512 arithmetic.
FEW_LABELS = {"hamming": 0.005, "example": 0.017, "macro_f1": 0.01}
WITH_C2AN = ["ablation", "benchmark", "latent_dim", "leaderboard", "lefa_tables", "speed"]
LEEWAY = dict.fromkeys(WITH_C2AN, FEW_LABELS) | {"case_study": 0.02}


def stored_fold(notebook):
    (cell,) = [cell for cell in notebook["cells"] if "stored-fold" in cell["metadata"].get("tags", [])]
    table = pd.read_csv(io.StringIO("".join(output["text"] for output in cell["outputs"])))
    return table.set_index(list(table.select_dtypes(exclude="number")))


@pytest.mark.parametrize("name", sorted(path.stem for path in NBS.glob("reproduce/*.ipynb")))
def test_the_stored_fold_comes_out_again(name, benchmark_files, tmp_path):
    stored = stored_fold(nbformat.read(NBS / f"reproduce/{name}.ipynb", 4))
    fresh = stored_fold(run_notebook(f"reproduce/{name}", tmp_path, **CHEAPEST[name]).notebook)
    assert len(fresh) and fresh.notna().all(axis=None)
    advice = f"Run `make reproduce-{name}`, and copy the page from out/reproduce/ over the stored one"
    gaps = (fresh - stored.reindex(fresh.index)).abs()
    assert gaps.le(LEEWAY.get(name, 0)).all(axis=None), f"{advice}. The scores differ by:\n{gaps}"
