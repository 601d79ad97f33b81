"""What the manual of the last release shows still works.

manual_names.txt lists it. A line is changed only for a break that has its upgrade step in CHANGELOG.md.
"""

import ast
import inspect
import json
import pkgutil
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SHOWN = Path(__file__).with_name("manual_names.txt")


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters]))


def code_cells(path):
    return [cell for cell in json.loads(path.read_text("utf-8"))["cells"] if cell["cell_type"] == "code"]


def notebook_parameters(path):
    (cell,) = [cell for cell in code_cells(path) if "parameters" in cell["metadata"].get("tags", [])]
    nodes = ast.walk(ast.parse("".join(cell["source"])))
    return [node.id for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]


def make_targets():
    return re.findall(r"^([a-z%-]+):.*## ", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)


def parse(text):
    """A signature's parameters as (name, kind, default): those that have a position, and the others."""
    text = re.sub(r"<[^<>]*>", lambda found: repr(found[0]), text)  # such as a dataclass's <factory>
    parts = ast.parse(f"def f{text}: pass").body[0].args
    kinds = [(one, "positional only") for one in parts.posonlyargs] + [(one, "either") for one in parts.args]
    defaults = [None] * (len(kinds) - len(parts.defaults)) + [ast.unparse(one) for one in parts.defaults]
    placed = [(one.arg, kind, default) for (one, kind), default in zip(kinds, defaults, strict=True)]
    others = {
        (one.arg, "keyword only", default and ast.unparse(default))
        for one, default in zip(parts.kwonlyargs, parts.kw_defaults, strict=True)
    }
    if parts.vararg:
        others.add(("*", f"from position {len(placed)}", "()"))
    if parts.kwarg:
        others.add(("**", "any keyword", "{}"))
    return placed, others


def binds_as_before(old, new):
    """Whether signature `new` is `old`, with nothing more than optional arguments added."""
    (old_placed, old_others), (placed, others) = parse(old), parse(new)
    added = [*placed[len(old_placed) :], *(others - old_others)]
    kept = placed[: len(old_placed)] == old_placed and old_others <= others
    return kept and all(default is not None for _, _, default in added)


def fault_in(line):
    """How today's lefa breaks a recorded line, or None."""
    if line.startswith("make "):
        return None if line.removeprefix("make ") in make_targets() else "it is gone"
    if line.startswith("nbs/"):
        path, names = line.split(": ")
        if not (ROOT / path).exists():
            return "it is gone"
        missing = sorted(set(names.split()) - set(notebook_parameters(ROOT / path)))
        return f"it lacks {missing}" if missing else None
    name, bracket, parameters = line.partition("(")
    try:
        thing = pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return "it is gone"
    if bracket and not binds_as_before(bracket + parameters, signature(thing)):
        return f"it takes {signature(thing)}"
    return None


def test_every_call_that_the_manual_showed_means_what_it_did():
    lines = SHOWN.read_text("utf-8").splitlines()
    assert [f"{line}: {fault}" for line in lines if (fault := fault_in(line))] == []


@pytest.mark.parametrize(
    ("new", "binds"),
    [
        ("(a, /, b=1, *, c='x', **more)", True),
        ("(a, /, b=1, d=None, *, e=2, c='x', **rest)", True),
        ("(a, /, d=None, b=1, *, c='x', **more)", False),  # moved
        ("(a, /, B=1, *, c='x', **more)", False),  # renamed
        ("(a, /, b=2, *, c='x', **more)", False),  # other defaults
        ("(a, /, b=1, *, c='y', **more)", False),
        ("(a, /, *, b=1, c='x', **more)", False),  # other kinds
        ("(a, b=1, /, *, c='x', **more)", False),
        ("(a, /, b=1, *, c='x', d, **more)", False),  # a new one that is required
        ("(a, /, b=1, **more)", False),  # removed
        ("(a, /, b=1, *, c='x')", False),
    ],
)
def test_only_optional_arguments_may_be_added(new, binds):
    assert binds_as_before("(a, /, b=1, *, c='x', **more)", new) is binds
