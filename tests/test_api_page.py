"""The API page shows every public name and its present docstring, and the docstrings' examples run."""

import doctest
import inspect
import re
from importlib import import_module

import nbformat
import pytest
from book import NBS, ROOT, anchors
from sklearn.base import BaseEstimator

PAGE = NBS / "reference/api.ipynb"
MODULES = [import_module(f"lefa.{path.parent.name}.{path.stem}") for path in ROOT.glob("lefa/*/[a-z]*.py")]
PUBLIC = {name: getattr(module, name) for module in MODULES for name in getattr(module, "__all__", [])}
ESTIMATORS = [
    name for name, thing in PUBLIC.items() if inspect.isclass(thing) and issubclass(thing, BaseEstimator)
]


def doctests(name):
    """Those of a public name and its methods. Each starts with nothing imported, as a reader does."""
    return doctest.DocTestFinder().find(PUBLIC[name], name, globs={})


def test_the_page_shows_the_present_docstrings():
    (cell,) = [cell for cell in nbformat.read(PAGE, 4).cells if cell.cell_type == "code"]
    names = {}
    exec(cell.source, names)
    assert cell.outputs[0].data["text/markdown"] == "\n\n".join(names["page"]), "Rerun the notebook"


def test_every_public_name_has_a_heading():
    assert {*PUBLIC, "AutoMDCClassifier.predict_top_k"} - anchors(PAGE) == set()


@pytest.mark.parametrize("name", ["predict", "predict_proba", "predict_top_k", "sample", "explain"])
def test_a_method_of_auto_describes_each_parameter(name):
    method = getattr(PUBLIC["AutoMDCClassifier"], name)
    described = re.findall(r"^([\w, ]+) : ", inspect.getdoc(method), re.MULTILINE)
    assert set(", ".join(described).split(", ")) == set(inspect.signature(method).parameters) - {"self"}


@pytest.mark.parametrize("name", sorted(ESTIMATORS))
def test_an_estimator_has_an_example(name):
    docstring = inspect.cleandoc(PUBLIC[name].__doc__)
    assert ">>> " in docstring.partition("\nExamples\n--------\n")[2]


@pytest.mark.parametrize("name", [name for name in sorted(PUBLIC) if any(t.examples for t in doctests(name))])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    report = []
    for test in doctests(name):
        runner.run(test, out=report.append)
    assert runner.failures == 0, "".join(report)
