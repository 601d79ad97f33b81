"""Every notebook reads properly in plain JupyterLab and on the site, and each chapter has its parts."""

import ast
import re
from collections import Counter
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from book import (
    CHAPTERS,
    CONTENTS,
    COURSE,
    NBS,
    NOTEBOOKS,
    QUARTO_MARKUP,
    anchors,
    cells,
    for_every,
    headings,
    markdown,
    name_of,
    outputs,
    pages,
    pages_in,
    tagged,
)

CLOSING_SECTIONS = ["Limits", "Summary", "Exercises", "Further reading"]
MOST_CODE_LINES = 50
INLINE_CODE = re.compile(r"`[^`]*`")
DISPLAY_MATHS = re.compile(r"\$\$.*?\$\$", re.DOTALL)
INLINE_MATHS = re.compile(r"\$[^$]+\$")

every_notebook = for_every(NOTEBOOKS)
every_chapter = for_every(CHAPTERS)


@cache
def prose(path):
    """A notebook's Markdown, with a word in place of each piece of code or maths."""
    text = markdown(path)
    for pattern in (INLINE_CODE, DISPLAY_MATHS, INLINE_MATHS):
        text = pattern.sub("word", text)
    return text


@pytest.mark.parametrize(
    "text",
    [
        "[@wang2020lefa]",
        "as @wang2020lefa do",
        "{#eq-loss}",
        "see @eq-loss",
        "::: note",
        "a\n:   b",
        "so[^1]",
    ],
)
def test_quarto_markup_is_recognised(text):
    assert QUARTO_MARKUP.search(text)


@every_notebook
def test_no_quarto_markup(path):
    assert QUARTO_MARKUP.findall(prose(path)) == []


@every_notebook
def test_the_first_cell_is_a_title_and_one_line(path):
    assert re.fullmatch(r"# .+\n\n> .+\n?", cells(path)[0]["source"]), "The site would drop anything more"


@every_notebook
def test_maths_suits_both_mathjax_and_mathml(path):
    text = INLINE_CODE.sub("", markdown(path))
    assert re.findall(r"\\(?:rm|mathbbm|argmax|argmin|label|eqref)\b", text) == []
    assert [formula for formula in DISPLAY_MATHS.findall(text) if formula.count(r"\tag") > 1] == []
    assert r"\tag" not in DISPLAY_MATHS.sub("", text), "Only a displayed equation can have a number"


@every_notebook
def test_links_resolve(path):
    broken = []
    for link in re.findall(r"\]\(([^)\s]+)\)", prose(path)):
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = (path.parent / parts.path).resolve() if parts.path else path
        if target.suffix == ".png" and target.exists():
            continue
        if target not in NOTEBOOKS or unquote(parts.fragment) not in {"", *anchors(target)}:
            broken.append(link)
    assert not broken, " ".join(broken)


@every_notebook
def test_every_picture_has_alt_text(path):
    alt_text = re.compile(
        r"^#\| fig-alt: \w(?!.*(: | #)).*$", re.MULTILINE
    )  # YAML would cut it at ": " or " #"
    drawn = [cell for cell in cells(path) if outputs(cell, "image/png") or outputs(cell, "image/svg+xml")]
    assert [cell["source"][:60] for cell in drawn if not alt_text.search(cell["source"])] == []


@every_notebook
def test_feet_folds_and_answer_cells_are_current(path):
    assert pages.dressed(path) == pages.read(path)["cells"], "Run `make export`"


@every_notebook
def test_a_solution_explains_itself_and_run_all_passes_over_it(path):
    for before, cell in pairwise(cells(path)):
        if pages.has_tag(cell, "solution"):
            assert cell["cell_type"] == "markdown" and pages.SOLUTION.search(cell["source"])[1]
            assert before["source"] == "# Your answer"


def test_a_solution_unfolds_to_the_cell_that_it_came_from():
    code = pages.new_cell("code", "# Solution\n# Add them.\n# why\nprint(1 + 1)", "solution", "a")
    folded = pages.folded(code | {"outputs": [{"text": ["2\n"]}]})
    assert "Add them. why\n\n```python\nprint(1 + 1)\n```\n\n```text\n2\n```" in pages.text_of(folded)
    assert pages.text_of(pages.unfolded(folded)) == "# Solution\n# Add them. why\nprint(1 + 1)"


def test_next_leads_from_the_contents_through_the_whole_course():
    def follow(path, word):
        found = re.search(rf"\[{word}[^]]*\]\(([^)]+)\)", cells(path)[-1]["source"])
        return found and (path.parent / found[1]).resolve()

    visited = [NBS / "contents.ipynb"]
    while (following := follow(visited[-1], "Next")) and following not in visited:
        visited.append(following)
    assert visited[1:] == COURSE == sorted(COURSE), "The file browser has the same order"
    assert [follow(path, "Previous") for path in COURSE[1:]] == COURSE[:-1]
    assert {follow(path, "Contents") for path in COURSE} == {visited[0]}


@for_every(COURSE)
def test_a_chapter_of_the_course_has_a_value_to_change_and_a_hint(path):
    assert len(tagged(path, "parameters")) == 1 and "<summary>Hint</summary>" in markdown(path)


def test_the_contents_list_every_notebook_once():
    listed = Counter(pages_in(CONTENTS))
    assert [
        name_of(path) for path in sorted({*NOTEBOOKS, *listed}) if listed[path] != 1 or not path.exists()
    ] == []


FEWEST_WORDS = 60


def explains_and_checks(path):
    code = [pages.text_of(cell) for cell in map(pages.unfolded, cells(path)) if cell["cell_type"] == "code"]
    shown = [source for source in code if not re.search(r"^#\| exporti?$", source, re.MULTILINE)]
    words = sum(len(cell["source"].split()) for cell in cells(path)[1:] if cell["cell_type"] == "markdown")
    checks = any(re.search(r"^ *assert |\bassert_\w+\(", source, re.MULTILINE) for source in shown)
    return shown == code or (words >= FEWEST_WORDS and checks)


def test_a_notebook_that_exports_code_has_prose_and_an_assert():
    assert [name_of(path) for path in NOTEBOOKS if not explains_and_checks(path)] == []


def code_lines(source):
    """How many lines are code: not blank, a comment, a docstring, a bare annotation or a constructor."""
    lines = dict(enumerate(source.splitlines(), start=1))
    for node in ast.walk(ast.parse(source)):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        only_states = isinstance(node, ast.AnnAssign) and node.value is None
        if is_docstring or only_states or (isinstance(node, ast.FunctionDef) and node.name == "__init__"):
            lines |= dict.fromkeys(range(node.lineno, node.end_lineno + 1), "")
    return sum(1 for line in lines.values() if line.strip() and not line.strip().startswith("#"))


def test_code_lines_are_counted():
    source = (
        'class A:\n    """One.\n    Two."""\n\n    def __init__(self):\n        pass\n\n    # why\n    b = 1'
    )
    assert code_lines(source) == 2


@every_chapter
def test_a_chapter_has_no_very_long_cell(path):
    lengths = [code_lines(cell["source"]) for cell in cells(path) if cell["cell_type"] == "code"]
    assert max(lengths) <= MOST_CODE_LINES


@every_chapter
def test_a_chapter_has_its_closing_sections(path):
    assert [heading for heading in headings(path) if heading in CLOSING_SECTIONS] == CLOSING_SECTIONS


@every_chapter
def test_a_chapter_has_exercises_with_solutions(path):
    numbers = re.findall(r"^\*\*(\d)\. ", markdown(path).partition("## Exercises")[2], re.MULTILINE)
    assert len(tagged(path, "solution")) >= 2 and list(map(int, numbers)) == list(range(1, len(numbers) + 1))
