"""The README says what its notebook says, and its figures are those that the result pages measured."""

import re
from pathlib import Path

import nbformat
import pytest
from notebooks import NBS, Run

INDEX = nbformat.read(NBS / "index.ipynb", 4)
RESULT_PAGES = sorted(NBS.glob("reproduce/*.ipynb"))


def not_shown(text, page):
    """The decimal figures in `text` that are in none of the page's outputs. A leading zero may be missing."""
    shown = Run(page).text
    figures = re.findall(r"\d+\.\d+", text)
    return [
        one for one in figures if not re.search(rf"(?<![\d.])0?{re.escape(one.lstrip('0'))}(?!\d)", shown)
    ]


def words(text):
    return re.findall(r"[^\W_]+", re.sub(r"\]\([^)]*\)", "", text))


def test_the_readme_is_made_from_the_index():
    readme = " ".join(words(Path(NBS.parent, "README.md").read_text("utf-8")))
    for cell in INDEX.cells[1:]:
        assert " ".join(words(cell.source)) in readme, "Run `make readme`"


def test_each_headline_figure_is_in_the_page_that_it_links_to():
    results = "\n".join(cell.source for cell in INDEX.cells).partition("\n## Results\n")[2]
    headlines = re.findall(r"^- \*\*.*", results, re.MULTILINE)
    assert headlines
    for line in headlines:
        (page,) = re.findall(r"\((reproduce/\w+\.ipynb)", line)
        assert not_shown(line, nbformat.read(NBS / page, 4)) == [], page


@pytest.mark.parametrize("path", RESULT_PAGES, ids=lambda path: path.stem)
def test_a_result_page_opens_with_an_answer_and_a_picture(path):
    answer, picture = (output.data for output in nbformat.read(path, 4).cells[2].outputs)
    assert answer["text/markdown"].startswith("**The answer.** ") and "image/png" in picture
