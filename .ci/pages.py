"""Dress notebooks for a reader in JupyterLab. `make export` runs this, and running it twice changes nothing.

    pages.py [NOTEBOOK...]           fold hidden code and solutions, add answer cells, write feet and contents
    pages.py --unfold NOTEBOOK...    turn the solutions back into code cells, to change or rerun them

The order of the pages comes from the sidebar in _quarto.yml, so the links between them can't go stale.
"""

import hashlib
import json
import os
import re
import sys
import textwrap
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

Cell = dict[str, Any]

ROOT = Path(__file__).resolve().parents[1]
NBS = ROOT / "nbs"
CONTENTS = NBS / "contents.ipynb"
SIDEBAR = yaml.safe_load((ROOT / "_quarto.yml").read_text("utf-8"))["website"]["sidebar"]["contents"]
SECTIONS = {item["section"]: item["contents"] for item in SIDEBAR if "section" in item}
COURSE = [NBS / page for page in SECTIONS["The course"]]
FURTHER = {part["section"]: [NBS / page for page in part["contents"]] for part in SECTIONS["Further reading"]}

HIDDEN_ON_THE_SITE = re.compile(r"^#\| (hide|echo: false|code-fold: true)$", re.MULTILINE)
EXERCISE = re.compile(r"^\*\*\d+\. ", re.MULTILINE)
SOLUTION = re.compile(r"<summary>Solution</summary>\s*(.*?)\s*```python\n(.*?)\n```", re.DOTALL)


def read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_text("utf-8"))


def text_of(cell: Cell) -> str:
    return "".join(cell["source"])


def has_tag(cell: Cell, tag: str) -> bool:
    return tag in cell["metadata"].get("tags", [])


def new_cell(kind: str, text: str, tag: str, cell_id: str) -> Cell:
    cell = {"cell_type": kind, "id": cell_id, "metadata": {"tags": [tag]}, "source": text.splitlines(True)}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def folded(solution: Cell) -> Cell:
    """A solution's code cell as Markdown, which Run All passes over. Its opening comments are the prose."""
    lines = text_of(solution).splitlines()[1:]
    comments = list(takewhile(lambda line: line.startswith("#"), lines))
    code = "\n".join(lines[len(comments) :]).strip()
    shown = [output.get("text") or output["data"].get("text/plain", "") for output in solution["outputs"]]
    texts = ["".join(text).rstrip() for text in shown]
    printed = "\n".join(text for text in texts if not text.startswith("<Figure"))
    parts = [
        "<details>\n<summary>Solution</summary>",
        " ".join(line[1:].strip() for line in comments),
        f"```python\n{code}\n```",
        printed and f"```text\n{printed}\n```",
        "</details>",
    ]
    return new_cell("markdown", "\n\n".join(filter(None, parts)), "solution", solution["id"])


def unfolded(cell: Cell) -> Cell:
    """A folded solution as a code cell again. Any other cell is returned as it is."""
    if not (found := has_tag(cell, "solution") and SOLUTION.search(text_of(cell))):
        return cell
    prose, code = found.groups()
    lines = textwrap.wrap(prose, 100, break_long_words=False, break_on_hyphens=False)
    comments = [f"# {line}" for line in ["Solution", *lines]]
    return new_cell("code", "\n".join([*comments, code]), "solution", cell["id"])


def with_exercises(cells: list[Cell]) -> list[Cell]:
    """The cells, with one to answer in after each exercise, and with the solutions folded."""
    dressed, in_exercises = [], False
    for cell, following in zip(cells, [*cells[1:], cells[0]], strict=True):
        text, is_code = text_of(cell), cell["cell_type"] == "code"
        dressed.append(folded(cell) if is_code and text.startswith("# Solution\n") else cell)
        in_exercises |= not is_code and "## Exercises" in text.splitlines()
        if in_exercises and not is_code and EXERCISE.search(text) and not has_tag(following, "answer"):
            cell_id = hashlib.sha256(cell["id"].encode()).hexdigest()[:8]
            dressed.append(new_cell("code", "# Your answer", "answer", cell_id))
    return dressed


def heading(page: Path) -> tuple[str, str]:
    """A page's title, and the sentence under it."""
    title, _, sentence = text_of(read(page)["cells"][0]).partition("\n\n> ")
    return title.removeprefix("# "), sentence.strip()


def link(text: str, page: Path, start: Path) -> str:
    return f"[{text}]({Path(os.path.relpath(page, start.parent)).as_posix()})"


def foot(page: Path) -> str:
    """Previous, Contents and Next, within the course or within one part of the further reading."""
    for pages in ([CONTENTS, *COURSE], *FURTHER.values()):
        if page in pages:
            at = pages.index(page)
            before = [one for one in pages[:at][-1:] if one != CONTENTS]
            links = [link(f"Previous: {heading(one)[0]}", one, page) for one in before]
            links += [link("Contents", CONTENTS, page)] * (page != CONTENTS)
            links += [link(f"Next: {heading(one)[0]}", one, page) for one in pages[at + 1 :][:1]]
            return " · ".join(links)
    return ""


def lists(page: Path) -> dict[str, str]:
    """The text for a cell with each of these tags."""
    chapters = [(link(heading(one)[0], one, page), heading(one)[1]) for one in COURSE]
    further = {name: [link(heading(one)[0], one, page) for one in pages] for name, pages in FURTHER.items()}
    return {
        "chapters": "\n".join(f"{n}. **{title}.** {about}" for n, (title, about) in enumerate(chapters, 1)),
        "further-reading": "\n".join(f"- **{name}:** {' · '.join(links)}" for name, links in further.items()),
    }


def dressed(page: Path) -> list[Cell]:
    cells = with_exercises([cell for cell in read(page)["cells"] if not has_tag(cell, "foot")])
    for cell in cells:
        if cell["cell_type"] == "code" and HIDDEN_ON_THE_SITE.search(text_of(cell)):
            cell["metadata"].setdefault("jupyter", {})["source_hidden"] = True
        for tag in {"chapters", "further-reading"} & {*cell["metadata"].get("tags", [])}:
            cell["source"] = lists(page)[tag].splitlines(True)
    links = foot(page)
    return [*cells, new_cell("markdown", links, "foot", "foot")] if links else cells


def main(arguments: list[str]) -> None:
    unfold = arguments[:1] == ["--unfold"]
    named = [Path(name).resolve() for name in arguments[unfold:]]
    for page in named if arguments else NBS.glob("**/[!.]*.ipynb"):
        if ".ipynb_checkpoints" in page.parts:
            continue
        notebook = read(page)
        cells = list(map(unfolded, notebook["cells"])) if unfold else dressed(page)
        if cells != notebook["cells"]:
            text = json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False, sort_keys=True)
            page.write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
