"""The book's pages run with their solutions, which Run All and nbdev-test pass over."""

import json

import pytest
from book import NOTEBOOKS, name_of, pages, tagged
from notebooks import run_notebook

# `make test` leaves the numbered folders to this file, so that nothing runs twice.
LESSONS = [path for path in NOTEBOOKS if path.parent.name[0].isdigit() or tagged(path, "solution")]
# A page with cells marked slow downloads a network, and `make test` stays offline.
LESSONS = [path for path in LESSONS if "#| slow" not in path.read_text("utf-8")]


@pytest.mark.parametrize("path", LESSONS, ids=name_of)
def test_a_page_runs_with_its_solutions(path, tmp_path):
    notebook = pages.read(path)
    notebook["cells"] = list(map(pages.unfolded, notebook["cells"]))
    (tmp_path / path.name).write_text(json.dumps(notebook), "utf-8")
    ran = run_notebook(tmp_path / path.name, path.parent).notebook
    assert all(cell["execution_count"] for cell in ran["cells"] if pages.has_tag(cell, "solution"))
