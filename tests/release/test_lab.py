"""Notebooks read properly, link to each other and run in the JupyterLab that `make lab` starts."""

import os
import re
import secrets
import signal
import socket
import subprocess
from threading import Thread

import pytest
from book import COMPONENTS, COURSE, NBS, QUARTO_MARKUP, ROOT, cells, markdown, name_of, outputs, tagged
from playwright.sync_api import expect

PATIENCE = 120_000  # milliseconds

CLOSE_ALL = "[...jupyterapp.shell.widgets('main')].forEach(widget => widget.dispose())"
OPEN = "async options => { await jupyterapp.commands.execute('docmanager:open', options) }"
CLOSE_THE_OTHERS = """async () => {
    for (const widget of [...jupyterapp.shell.widgets("main")]) {
        if (widget != jupyterapp.shell.currentWidget) widget.dispose();
    }
    await jupyterapp.serviceManager.sessions.shutdownAll();
}"""
TO_THE_FOOT = """async () => {
    const panel = jupyterapp.shell.currentWidget;
    await Promise.all([panel.context.ready, panel.revealed]);
    await panel.content.scrollToItem(panel.content.widgets.length - 1);
}"""
PROSE = """cells => cells.map(cell => {
    const copy = cell.cloneNode(true);
    copy.querySelectorAll("pre, code, mjx-container").forEach(node => node.replaceWith("word"));
    return copy.textContent;
}).join("\\n")"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = secrets.token_hex()
    options = (
        f"--no-browser --allow-root --ip=127.0.0.1 --port={port} --LabApp.expose_app_in_browser=True "
        "--LabApp.news_url=None --LabApp.extension_manager=readonly "
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    )
    home = tmp_path_factory.mktemp("jupyter")
    folders = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"), str(home))
    with subprocess.Popen(
        ["make", "lab", f"LAB_OPTIONS={options}"],
        cwd=ROOT,
        env={**os.environ, "JUPYTER_TOKEN": token, **folders},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as server:
        assert any("is running at" in line for line in server.stderr), "JupyterLab did not start"
        reader = Thread(target=server.stderr.read)  # or the server would stop when its log filled the pipe
        reader.start()
        yield f"http://127.0.0.1:{port}/?token={token}"
        os.killpg(server.pid, signal.SIGTERM)
        reader.join()


@pytest.fixture(scope="module")
def lab(address, tab):
    """JupyterLab, in a tab that can't save over the notebooks."""
    tab.route(
        "**/api/contents/**",
        lambda route: route.abort() if route.request.method != "GET" else route.fallback(),
    )
    tab.set_default_timeout(PATIENCE)
    tab.set_viewport_size({"width": 1280, "height": 900})
    tab.goto(address)
    tab.locator(".jp-NotebookPanel").get_by_role("heading", name="Contents").wait_for()
    return tab


def show(lab, notebook, with_kernel=False):
    lab.evaluate(CLOSE_ALL)
    lab.evaluate(
        OPEN, {"path": notebook, "kernelPreference": {"shouldStart": with_kernel, "canStart": with_kernel}}
    )


@pytest.mark.parametrize("notebook", COMPONENTS.values())
def test_a_chapter_shows_no_raw_markup(lab, notebook):
    stored = cells(NBS / notebook)
    show(lab, notebook)
    drawn = lab.locator(".jp-MarkdownOutput.jp-RenderedMarkdown")
    expect(drawn).to_have_count(sum(cell["cell_type"] == "markdown" for cell in stored), timeout=PATIENCE)
    numbers = [f"({number})" for number in re.findall(r"\\tag\{(.*?)\}", markdown(NBS / notebook))]
    expect(drawn.locator("mjx-assistive-mml mlabeledtr > mtd:first-child")).to_have_text(
        numbers, timeout=PATIENCE
    )
    expect(drawn.filter(has_text="$")).to_have_count(0, timeout=PATIENCE)

    prose = drawn.evaluate_all(PROSE)
    assert QUARTO_MARKUP.findall(prose) + re.findall(r"\\[a-zA-Z]{2,}|\*\*|\]\(", prose) == []
    expect(drawn.locator("mjx-merror")).to_have_count(0)
    shut = drawn.locator("details:not([open]) > summary:text-is('Solution')")
    expect(shut).to_have_count(len(tagged(NBS / notebook, "solution")))
    expect(lab.locator(".jp-InputPlaceholder").first).to_be_attached()
    expect(lab.locator(".jp-OutputArea img[alt][width='390']").first).to_be_attached()  # a still picture


def test_next_visits_the_whole_course(lab):
    show(lab, "contents.ipynb")
    for path in COURSE:
        lab.evaluate(TO_THE_FOOT)
        lab.locator(".jp-NotebookPanel:visible .jp-MarkdownOutput a", has_text="Next: ").click()
        lab.wait_for_function(f"jupyterapp.shell.currentWidget?.context?.path == '{name_of(path)}'")
        lab.evaluate(CLOSE_THE_OTHERS)


@pytest.mark.parametrize(
    ("notebook", "anchor", "heading"),
    [
        (COMPONENTS["C2AN"], "#Wang-2020", "Wang 2020"),
        ("guides/papermill.ipynb", "#Add-a-method", "Add a method"),
        ("reference/departures.ipynb", "#Table-1:-the-data", "Table 1: the data"),
        ("reference/api.ipynb", "#MDCClassifier", "MDCClassifier"),
    ],
)
def test_a_link_lands_on_its_section(lab, notebook, anchor, heading):
    show(lab, notebook)
    lab.locator(f".jp-MarkdownOutput a[href$='{anchor}']").first.click()
    expect(lab.get_by_role("heading", name=re.compile(f"^{heading}¶?$"))).to_be_in_viewport(timeout=PATIENCE)


def test_a_notebook_runs_and_its_figure_moves(lab):
    notebook = COMPONENTS["evaluation metrics"]
    show(lab, notebook, with_kernel=True)
    expect(lab.get_by_text("(ipykernel) | Idle")).to_be_visible(timeout=PATIENCE)
    lab.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    expect(lab.locator(".jp-OutputArea-output")).to_have_count(0)
    lab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")

    ran = lab.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
    assert [output for cell in ran for output in cell.get("outputs", []) if "traceback" in output] == []
    pictures = [[len(outputs(cell, "image/png")) for cell in run] for run in (ran, cells(NBS / notebook))]
    assert pictures[0] == pictures[1] and any(pictures[0])

    at = next(at for at, cell in enumerate(ran) if "lefa-play" in str(cell.get("outputs")))
    lab.evaluate(f"jupyterapp.shell.currentWidget.content.scrollToItem({at})")
    figure = lab.locator(".lefa-play")
    before = figure.locator("img").first.get_attribute("src")
    figure.get_by_role("slider").press("ArrowLeft")
    expect(figure).to_contain_text("Rows with a mistake: 7")
    assert figure.locator("img").first.get_attribute("src") != before
