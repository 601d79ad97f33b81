"""A notebook opens and runs in the JupyterLab that `make lab` starts."""

import os
import re
import secrets
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]


@pytest.fixture
def notebook_address(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = secrets.token_hex()
    options = (
        f"--no-browser --allow-root --ip=127.0.0.1 --port={port} --LabApp.expose_app_in_browser=True "
        "--LabApp.news_url=None --LabApp.extension_manager=readonly "
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    )
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    with subprocess.Popen(
        ["make", "lab", f"LAB_OPTIONS={options}"],
        cwd=ROOT,
        env={**os.environ, "JUPYTER_TOKEN": token, **dict.fromkeys(folders, str(tmp_path))},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as server:
        assert any("is running at" in line for line in server.stderr), "JupyterLab did not start"
        yield f"http://127.0.0.1:{port}/lab/tree/core/06_metrics.ipynb?token={token}"
        os.killpg(server.pid, signal.SIGTERM)
        server.communicate()


def test_a_notebook_runs(notebook_address, page):
    page.route(
        "**/api/contents/**",
        lambda route: route.abort() if route.request.method != "GET" else route.fallback(),
    )
    page.set_viewport_size({"width": 1300, "height": 6000})  # JupyterLab draws only the cells in view
    page.goto(notebook_address)
    expect(page.get_by_text("(ipykernel) | Idle")).to_be_visible(timeout=120_000)
    page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    expect(page.locator(".jp-OutputArea-output")).to_have_count(0)
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(page.locator(".jp-OutputArea-output img")).to_be_visible(timeout=120_000)
    expect(page.locator(".jp-OutputArea-output").first).to_have_text(re.compile(r"\(0.75, 0.5, 1.0\)"))
