"""The shape of the project: the export, the layers and the stored notebooks."""

import ast
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODULES = sorted(ROOT.glob("lefa/*/*.py"))
NOTEBOOKS = sorted(path for path in ROOT.glob("nbs/**/*.ipynb") if ".ipynb_checkpoints" not in path.parts)
MAY_IMPORT = {
    "core": {"core"},
    "data": {"core", "data"},
    "mdc": {"core", "mdc"},
    "ial": {"core", "ial"},
    "evaluation": {"core", "data", "mdc", "ial", "evaluation"},
}


def name_of(path):
    return "/".join(path.parts[-2:])


def sources(root):
    return {str(path.relative_to(root)): path.read_text("utf-8") for path in root.glob("lefa/**/*.py")}


def test_the_library_is_the_export_of_the_notebooks(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs", ignore=shutil.ignore_patterns("out", ".*"))
    (tmp_path / "lefa").mkdir()
    for name in ("pyproject.toml", "lefa/__init__.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=tmp_path, check=True)
    exported, committed = sources(tmp_path), sources(ROOT)
    stale = sorted(name for name in {*exported, *committed} if exported.get(name) != committed.get(name))
    assert not stale, "Run `make export`, and delete any module whose notebook is gone"


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = ["lefa", path.parent.name][: 3 - node.level] if node.level else []
            yield ".".join([*package, *filter(None, [node.module])])


def test_each_layer_imports_only_those_below_it():
    for path in MODULES:
        for module in imported_modules(path):
            top, _, rest = module.partition(".")
            assert top not in ("nbdev", "fastcore"), f"{name_of(path)} needs {top} at run time"
            if top == "lefa" and path.parent.name != "evaluation":
                assert rest.split(".")[0] in MAY_IMPORT[path.parent.name], f"{name_of(path)} imports {module}"


def test_reading_a_file_and_scoring_do_not_import_torch(tmp_path):
    (tmp_path / "t.csv").write_text("x,a\n1,u\n2,v\n")
    script = """
import sys, lefa
Y = lefa.read_table("t.csv", targets="a").Y
print(lefa.hamming_accuracy(Y, Y), len(lefa.load_dataset("penguins").X), "torch" in sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "1.0 344 False\n", result.stderr


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name_of)
def test_stored_outputs_are_clean(path):
    outputs = [
        output for cell in json.loads(path.read_text("utf-8"))["cells"] for output in cell.get("outputs", [])
    ]
    for output in outputs:
        assert output["output_type"] != "error" and output.get("name") != "stderr", output
        data = {
            kind: value for kind, value in output.get("data", {}).items() if not kind.startswith("image/")
        }
        text = json.dumps([output.get("text"), data])
        assert not re.search(r"/(home|root|tmp|work|Users)/|it/s\]|s/it\]|widget-view", text)
