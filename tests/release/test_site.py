"""The built site, as a reader's browser sees it from `make serve`."""

import os
import re
import signal
import subprocess
from functools import cache
from itertools import product
from urllib.parse import unquote, urlsplit

import pytest
from book import COMPONENTS, COURSE, NOTEBOOKS, QUARTO_MARKUP, ROOT, markdown, name_of, tagged
from playwright.sync_api import expect

SITE = ROOT / "_docs"
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 844}

PROSE = """() => {
    const main = document.querySelector("main").cloneNode(true);
    main.querySelectorAll("pre, code, math, script, style").forEach(node => node.replaceWith("word"));
    return main.textContent;
}"""

# Scripts give some headings their ids, so links within the page are settled in the browser.
LINKS = """() => [...document.querySelectorAll("a[href]")]
    .filter(a => a.pathname != location.pathname || !document.getElementById(a.hash.slice(1)))
    .map(a => a.href)"""

UNFOLD = "document.querySelectorAll('details').forEach(fold => { fold.open = true })"
DRAWN = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))"

# Whatever has more to show than its box has room for, or reaches past the column of text.
CLIPPED = """() => {
    const edge = document.querySelector("main").getBoundingClientRect().right;
    return [...document.querySelectorAll("main :is(table, .formula, math, div.sourceCode, pre, .plot-frame)")]
        .filter(box => box.scrollWidth > box.clientWidth + 1 && !box.matches("math")
            || box.getBoundingClientRect().right > edge + 1)
        .map(box => `${box.localName}: ${box.textContent.trim().slice(0, 80)}`);
}"""

# Tables that, scrolled to their ends, have lost their row labels, or hide their last column behind them.
UNLABELLED = """() => [...document.querySelectorAll("main table")].filter(table => {
    if (table.scrollWidth <= table.clientWidth) return false;
    table.scrollLeft = table.scrollWidth;
    const row = table.tBodies[0].rows[0];
    const [whole, first] = [table, row.cells[0]].map(box => box.getBoundingClientRect());
    const labels = [...row.querySelectorAll(".row-label")].at(-1).getBoundingClientRect();
    return first.left < whole.left - 1 || labels.right > whole.left + 0.75 * whole.width;
}).map(table => table.textContent.replace(/\\s+/g, " ").slice(0, 80))"""


def page_of(notebook):
    """nbdev drops a notebook's number from the name of its page."""
    return re.sub(r"/\d+_", "/", notebook).replace(".ipynb", ".html")


@pytest.fixture(scope="module")
def address():
    with subprocess.Popen(
        ["make", "--silent", "--old-file=_docs/search.json", "serve", "PORT=0"],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    ) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            os.killpg(server.pid, signal.SIGTERM)


@pytest.fixture
def page(tab):
    tab.set_viewport_size(LAPTOP)
    return tab


@pytest.fixture
def faults(page):
    """What went wrong while pages loaded."""
    found = []

    def note_outside(request):
        if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
            found.append(f"asks the web for {request.url}")

    def note_missing(reply):
        if reply.status >= 400 and "favicon" not in reply.url:
            found.append(f"{reply.status} for {reply.url}")

    listeners = {
        "request": note_outside,
        "response": note_missing,
        "pageerror": lambda error: found.append(f"script error: {error}"),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    yield found
    for event, listener in listeners.items():
        page.remove_listener(event, listener)


@cache
def anchors(path):
    return set(re.findall(r'\sid="([^"]*)"', path.read_text("utf-8")))


def resolves(link):
    parts = urlsplit(link)
    path = SITE / unquote(parts.path).lstrip("/")
    path = path / "index.html" if path.is_dir() else path
    return path.suffix == ".html" and path.is_file() and unquote(parts.fragment) in {"", *anchors(path)}


def text_faults(page, address):
    prose = page.evaluate(PROSE)
    links = [link for link in page.evaluate(LINKS) if link.startswith(address)]
    return {
        "not typeset": re.findall(r"\\[a-zA-Z]{2,}|\$\$", prose) + QUARTO_MARKUP.findall(prose),
        "broken links": [link for link in links if not resolves(link)],
        "broken pictures, or no alt text": page.evaluate(
            "[...document.images].filter(image => !image.naturalWidth || !image.alt).map(image => image.src)"
        ),
    }


def layout_faults(page):
    page.evaluate(UNFOLD)
    page.evaluate(DRAWN)
    clipped = page.evaluate(CLIPPED)
    page.set_viewport_size(PHONE)
    page.evaluate(DRAWN)
    return {
        "clipped on a laptop": clipped,
        "tables without row labels on a phone": page.evaluate(UNLABELLED),
        "pixels of sideways scroll on a phone": page.evaluate("document.documentElement.scrollWidth")
        - PHONE["width"],
    }


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name_of)
def test_page(page, faults, address, path):
    page.goto(address + page_of(name_of(path)))
    assert page.locator("h1.title").inner_text().strip()
    assert page.locator("#quarto-sidebar a.active").count() == 1, "the page is not in the table of contents"

    text = re.sub(r"`[^`]*`", "", markdown(path))
    numbers = [f"({number})" for number in re.findall(r"\\tag\{(.*?)\}", text)]
    assert page.locator(".equation-number").all_text_contents() == numbers
    assert page.locator(".callout").count() == len(re.findall(r"^> \*\*", text, re.MULTILINE))
    shut = page.locator("details:not([open]) > summary:text-is('Solution')")
    assert shut.count() == len(tagged(path, "solution"))

    found = text_faults(page, address) | layout_faults(page) | {"while loading": faults}
    found = {kind: fault for kind, fault in found.items() if fault}
    assert not found, str(found)


def test_maths_is_typeset(page, address):
    page.goto(address + "1_foundations/metrics.html")
    top, bottom = (page.locator("mfrac").first.locator("> *").nth(i).bounding_box() for i in (0, 1))
    assert top["y"] + top["height"] <= bottom["y"]


def test_exported_cells_show_their_code(page, address):
    page.goto(address + "internals/core/style.html")
    expect(page.locator(".cell[data-export]").last).to_contain_text("def use_plot_style")
    expect(page.locator(".cell[data-exporti]")).to_contain_text("COLORS = ")
    expect(page.locator("main")).not_to_contain_text("#|")


@pytest.mark.parametrize(
    "name", ["reproduce/ablation", "4_classic/relevance"], ids=["no stored size", "stored size"]
)
def test_a_plot_can_be_read_on_a_phone_and_enlarges(page, address, name):
    page.set_viewport_size(PHONE)
    page.goto(f"{address}{name}.html")
    plot = page.locator("main img").first
    small = plot.bounding_box()["width"]
    drawn = plot.evaluate("plot => Number(plot.getAttribute('width') ?? plot.naturalWidth)")
    assert 10 * 100 / 72 * small / drawn > 8.9, "pixels in a label of 10 points, at 100 dots an inch"
    plot.click()
    assert plot.bounding_box()["width"] > 1.4 * small
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_first_screen_links_the_components_and_the_lessons(page, address):
    page.goto(address)
    lessons = {
        "LEFA from scratch": "2_lefa/00_lefa_from_scratch.ipynb",
        "ITID from scratch": "3_itid/00_itid_from_scratch.ipynb",
    }
    for name, notebook in (COMPONENTS | lessons).items():
        link = page.locator("main").get_by_role("link", name=name, exact=True).first
        expect(link).to_be_in_viewport()
        assert link.evaluate("link => link.href") == address + page_of(notebook)
    expect(page.locator("main img").first).to_be_in_viewport()
    expect(page.get_by_text("predict out/latest new.csv")).to_be_in_viewport()


def test_next_visits_the_whole_course(page, address):
    page.goto(address + "contents.html")
    for path in COURSE:
        page.locator(".foot a", has_text="Next: ").click()
        page.wait_for_url(address + page_of(name_of(path)))
    expect(page.locator(".foot a", has_text="Next: ")).to_have_count(0)


PLAYABLE = [path for path in COURSE if "lefa-play" in path.read_text("utf-8")]


def test_each_component_and_dependence_has_a_figure_to_play_with():
    assert {*COMPONENTS.values(), "1_foundations/04_dependence.ipynb"} <= set(map(name_of, PLAYABLE))


@pytest.mark.parametrize("path", PLAYABLE, ids=name_of)
def test_a_figure_moves_by_keyboard_and_by_touch(page, faults, address, path):
    page.goto(address + page_of(name_of(path)))
    figures = page.locator(".lefa-play").all()
    assert figures
    for size, figure in product([LAPTOP, PHONE], figures):
        page.set_viewport_size(size)
        slider, panels = figure.get_by_role("slider"), figure.locator("img").all()
        slider.press("Home")
        first, text = [panel.get_attribute("src") for panel in panels], figure.inner_text()
        slider.press("ArrowRight")
        assert figure.inner_text() != text
        slider.click(position={"x": slider.bounding_box()["width"] - 3, "y": 16})
        assert slider.input_value() == slider.get_attribute("max")
        assert [panel.get_attribute("src") for panel in panels] != first
        assert all(330 < panel.bounding_box()["width"] <= 390 for panel in panels)
    assert faults == []


def test_a_figure_leaves_a_still_picture_where_no_script_runs(browser, address):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(address + page_of(COMPONENTS["kNN label estimation"]))
        expect(page.locator(".lefa-play img").first).to_be_visible()
        expect(page.get_by_role("slider")).to_have_count(0)


@pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
@pytest.mark.parametrize(
    "link", ["1_foundations/metrics.html#Macro-F1", "reference/api.html#AutoMDCClassifier.predict_top_k"]
)
def test_a_link_lands_below_the_top_bar(page, address, size, link):
    page.set_viewport_size(size)
    page.goto("about:blank")
    page.goto(address + link)
    heading = page.locator(f"[id='{link.partition('#')[2]}'] > :first-child")
    expect(heading).to_be_in_viewport()
    page.evaluate(DRAWN)
    assert heading.bounding_box()["y"] >= page.locator("#quarto-header").bounding_box()["height"]


def test_a_phone_has_the_pages_contents_and_a_corner_for_copy(page, address):
    page.set_viewport_size(PHONE)
    page.goto(address + "1_foundations/metrics.html")
    page.locator(".on-this-page summary").click()
    page.locator(".on-this-page").get_by_role("link", name="Macro F1").click()
    expect(page.locator("#Macro-F1 > h2")).to_be_in_viewport()
    cell = page.locator("#Macro-F1 .cell").first
    button, line = (cell.locator(part).first.bounding_box() for part in (".code-copy-button", "code > span"))
    assert button["y"] + button["height"] <= line["y"] + 1


def test_the_api_page_is_short_on_a_phone(page, address):
    page.set_viewport_size(PHONE)
    page.goto(address + "reference/api.html")
    assert page.evaluate("document.documentElement.scrollHeight") < 20 * PHONE["height"]


def test_the_keyboard_opens_the_sidebars_sections(page, address):
    page.goto(address)
    page.locator("#quarto-sidebar").get_by_role("link", name="Contents", exact=True).press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#quarto-sidebar").get_by_role("link", name="Notation")).to_be_visible()


SEARCHES = {name: page_of(notebook) for name, notebook in COMPONENTS.items()} | {
    "AutoMDCClassifier.predict_top_k": "reference/api.html#AutoMDCClassifier.predict_top_k",
    "top k": "reference/api.html#AutoMDCClassifier.predict_top_k",
    "LEFA table 2": "reproduce/lefa_tables.html",
    "own CSV": "guides/own_data.html",
    "CSV": "guides/own_data.html",
    "limits": "reference/limits.html",
}


@pytest.mark.parametrize(("query", "wanted"), SEARCHES.items(), ids=SEARCHES)
def test_search_puts_the_right_page_first_or_second(page, address, query, wanted):
    page.goto(address)
    page.locator("#quarto-search button").click()
    page.locator("input.aa-Input").fill(query)
    results = page.locator(".search-result-doc a")
    expect(results.first).to_be_visible(timeout=60_000)
    best = [re.sub(r"\?[^#]*", "", link) for link in results.evaluate_all("all => all.map(a => a.href)")[:2]]
    assert any(link.startswith(address + wanted) for link in best), best
