"""Each chapter of the course runs with the small and the large values that it suggests."""

import re

import pytest
from book import COURSE, name_of, tagged
from notebooks import run_notebook

SUGGESTION = re.compile(r"^(\w+) = .*try ([\d.]*\d), or ([\d.]*\d)", re.MULTILINE)


@pytest.mark.parametrize("end", [0, 1], ids=["small", "large"])
@pytest.mark.parametrize("path", COURSE, ids=name_of)
def test_a_chapter_survives_being_changed(path, end):
    (cell,) = tagged(path, "parameters")
    values = {name: ends[end] for name, *ends in SUGGESTION.findall(cell["source"])}
    values = {name: float(text) if "." in text else int(text) for name, text in values.items()}
    assert values
    run = run_notebook(path, path.parent, **values)
    assert [output["text"] for output in run.outputs if output.get("name") == "stderr"] == []
    assert not re.search(r"\bnan\b", run.text)
