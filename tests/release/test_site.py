"""The built site, as a reader's browser sees it."""

import re
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_docs"
PAGES = sorted(
    re.sub(r"/\d+_", "/", path.relative_to(ROOT / "nbs").with_suffix(".html").as_posix())
    for path in ROOT.glob("nbs/**/*.ipynb")
    if ".ipynb_checkpoints" not in path.parts
)

PROSE = """() => {
    const main = document.querySelector("main").cloneNode(true);
    main.querySelectorAll("pre, code, math, script, style").forEach(node => node.remove());
    return main.textContent;
}"""

# Scripts give some headings their ids, so links within the page are settled in the browser.
LINKS = """() => [...document.querySelectorAll("a[href]")]
    .filter(a => a.pathname != location.pathname || !document.getElementById(a.hash.slice(1)))
    .map(a => a.href)"""


@pytest.fixture(scope="module")
def address():
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@cache
def anchors(path):
    return set(re.findall(r'\sid="([^"]*)"', path.read_text("utf-8")))


def resolves(link):
    parts = urlsplit(link)
    path = SITE / unquote(parts.path).lstrip("/")
    path = path / "index.html" if path.is_dir() else path
    return path.suffix == ".html" and path.is_file() and unquote(parts.fragment) in {"", *anchors(path)}


@pytest.mark.parametrize("name", PAGES)
def test_page(page, faults, address, name):
    page.goto(address + name)
    assert page.locator("h1.title").inner_text().strip()
    assert page.locator("#quarto-sidebar a.active").count() == 1, "the page is not in the table of contents"

    raw = re.findall(
        r"\\[a-zA-Z]{2,}|\$\$|\{#eq-|\?@\S+|\[@\w+|:::|\b[a-z]+\d{4}[a-z]+\?", page.evaluate(PROSE)
    )
    assert not raw, "TeX, a citation or a reference was not typeset"
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    links = page.evaluate(LINKS)
    assert [link for link in links if link.startswith(address) and not resolves(link)] == []

    for width in (1300, 390):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, "the page scrolls sideways"
    assert [fault for fault in faults if "favicon" not in fault] == []


def test_maths_is_typeset(page, address):
    page.goto(address + "core/metrics.html")
    top, bottom = (page.locator("mfrac").first.locator("> *").nth(i).bounding_box() for i in (0, 1))
    assert top["y"] + top["height"] <= bottom["y"]


def test_search_finds_c2an(page, address):
    page.goto(address)
    page.locator("#quarto-search button").click()
    page.locator("input.aa-Input").fill("C2AN")
    expect(page.locator(".aa-Item a[href*='c2an']").first).to_be_visible(timeout=60_000)
