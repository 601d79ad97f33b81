"""Run notebooks by papermill in one kernel, which then imports torch and the rest only once."""

import atexit
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
import papermill
from jupyter_client import AsyncKernelClient, BlockingKernelClient, KernelManager

NBS = Path(__file__).parents[1] / "nbs"

# The least that the ordering page can run.
FEW_RUNS = {
    "runs": 2,
    "random_orders": 2,
    "runs_per_order": 1,
    "runs_per_split": 1,
    "splits": 2,
    "repeats": 1,
}

FRESH_START = """
import os, sys
if "matplotlib.pyplot" in sys.modules:
    sys.modules["matplotlib.pyplot"].close("all")
os.environ.clear()
os.environ.update({environment!r})
os.chdir({folder!r})
get_ipython().run_line_magic("reset", "-f")
"""


class _SharedKernel(KernelManager):
    """papermill leaves its client open on a kernel that it didn't start, so each client closes the last."""

    last = None

    def client(self, kind=AsyncKernelClient):
        if self.last is not None:
            self.last.stop_channels()
        self.client_factory = kind
        self.last = super().client()
        return self.last

    def execute(self, code):
        client = self.client(BlockingKernelClient)
        client.start_channels()
        client.wait_for_ready(timeout=300)
        reply = client.execute_interactive(code, store_history=False, output_hook=lambda message: None)
        assert reply["content"]["status"] == "ok", reply["content"]


@cache
def _kernel():
    kernel = _SharedKernel(kernel_name="python3")
    kernel.start_kernel(extra_arguments=["--HistoryManager.hist_file=:memory:"])
    atexit.register(kernel.shutdown_kernel, now=True)
    return kernel


@dataclass
class Run:
    """A finished notebook. `run.text` is all that it showed."""

    notebook: dict

    @property
    def outputs(self):
        return [output for cell in self.notebook["cells"] for output in cell.get("outputs", [])]

    @property
    def text(self):
        shown = ((output, output.get("data", {})) for output in self.outputs)
        return "\n".join(
            output.get("text") or data.get("text/markdown") or data.get("text/plain", "")
            for output, data in shown
        )


def run_notebook(name, folder, /, **parameters):
    """Run `nbs/<name>.ipynb`, or the notebook at a full path, with `folder` as its working directory.

    A cell that fails raises `papermill.PapermillExecutionError`.
    """
    kernel = _kernel()
    kernel.execute(FRESH_START.format(environment=dict(os.environ), folder=str(folder)))
    path = (NBS / name).with_suffix(".ipynb")
    return Run(papermill.execute_notebook(path, None, parameters, progress_bar=False, km=kernel))


def written(folder, name, index=None):
    """A table that a result page exported."""
    return pd.read_csv(folder / f"{name}.csv", index_col=index)
