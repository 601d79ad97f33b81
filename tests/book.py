"""The book's notebooks as text: their Markdown, their anchors and their places in the contents."""

import json
import re
import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import yaml

ROOT = Path(__file__).parents[1]
NBS = ROOT / "nbs"
NOTEBOOKS = sorted(path for path in NBS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)

# What Quarto would typeset, and JupyterLab shows as it stands.
QUARTO_MARKUP = re.compile(
    r"""
      \[-?@\w+ | (?<![\w.])@(?:eq|fig|tbl|sec)-\w+ | (?<![\w.])@[a-z]+\d{4}  # citations, cross-references
    | \{\#[\w-]+ | \{\.[a-z][\w-]*[ }] | \{\{<                               # attributes, shortcodes
    | ^\ *::: | ^:\ +\S                                                      # blocks, definitions, captions
    | \[\^\w+\] | \^\[                                                       # footnotes
    """,
    re.VERBOSE | re.MULTILINE,
)
FENCED_CODE = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)

# The five components by the names that readers know, and the page that teaches each.
COMPONENTS = {
    "correlation index": "3_itid/01_correlation.ipynb",
    "ITID": "3_itid/05_itid.ipynb",
    "kNN label estimation": "2_lefa/01_neighbors.ipynb",
    "C2AN": "2_lefa/02_c2an.ipynb",
    "evaluation metrics": "1_foundations/02_metrics.ipynb",
}


# The script that `make export` runs on the notebooks.
pages = SimpleNamespace(**runpy.run_path(str(ROOT / ".ci/pages.py")))


def name_of(path):
    return path.relative_to(NBS).as_posix()


def for_every(paths):
    """Turns a check of one file into one test, which names each of `paths` that fails it."""

    def decorate(check):
        def test():
            faults = []
            for path in paths:
                try:
                    check(path)
                except AssertionError as error:
                    faults.append(f"{path.relative_to(ROOT)}: {error}")
            assert not faults, "\n".join(faults)

        return test

    return decorate


@cache
def cells(path):
    """A notebook's cells, each with its source as one string."""
    stored = json.loads(path.read_text("utf-8"))["cells"]
    return [cell | {"source": "".join(cell["source"])} for cell in stored]


def tagged(path, tag):
    return [cell for cell in cells(path) if tag in cell["metadata"].get("tags", [])]


def outputs(cell, kind):
    return [output["data"][kind] for output in cell.get("outputs", []) if kind in output.get("data", {})]


def markdown(path):
    """The text of every Markdown cell and Markdown output, less its blocks of code."""
    texts = []
    for cell in cells(path):
        if cell["cell_type"] == "markdown":
            texts.append(cell["source"])
        texts += map("".join, outputs(cell, "text/markdown"))
    return FENCED_CODE.sub("", "\n\n".join(texts))


def headings(path):
    """The text of the headings below the title, as a reader sees it."""
    return [text.replace("`", "") for text in re.findall(r"^#{2,6} +(.*\S)", markdown(path), re.MULTILINE)]


@cache
def anchors(path):
    """JupyterLab's anchors, for the headings plain enough that nbs/site/book.lua gives the site the same."""
    hyphenated = {text.replace(" ", "-") for text in headings(path)}
    return {anchor for anchor in hyphenated if re.fullmatch(r"[\w.,:?'-]+", anchor, re.ASCII)}


def pages_in(item):
    """The notebooks that an item of the site's contents lists."""
    if isinstance(item, str):
        return sorted(NBS.glob(item)) if "*" in item else [NBS / item]
    if isinstance(item, dict):
        return pages_in(item.get("contents") or item["href"])
    return [page for part in item for page in pages_in(part)]


CONTENTS = yaml.safe_load((ROOT / "_quarto.yml").read_text("utf-8"))["website"]["sidebar"]["contents"]
PARTS = {item["section"]: pages_in(item) for item in CONTENTS if isinstance(item, dict) and "section" in item}
COURSE = PARTS["The course"]
CHAPTERS = [  # the pages of the book that define a component
    path
    for path in NOTEBOOKS
    if path.parent.name[0].isdigit()
    and path not in PARTS["Internals"]
    and any(cell["source"].startswith("#| default_exp") for cell in cells(path))
]
