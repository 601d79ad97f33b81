"""The shape of the project: the export, the layers and the stored notebooks."""

import ast
import json
import re
import shutil
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

from book import NOTEBOOKS, ROOT, for_every
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

MODULES = sorted(ROOT.glob("lefa/*/*.py"))
BASE = {"core", "metrics", "features", "base"}
MODELS = BASE | {"learners", "classic", "embedding", "ial", "auto"}
MAY_IMPORT = {
    "core": set(),
    "metrics": {"core"},
    "features": {"core"},
    "learners": {"core"},
    "io": {"core"},
    "base": BASE,
    "data": {"core", "io", "features", "base"},
    "ial": BASE,
    "classic": BASE | {"learners"},
    "auto": BASE | {"learners"},
    "embedding": BASE | {"learners", "classic"},
    "store": MODELS | {"io", "data"},
    "evaluation": MODELS | {"io", "data"},
    "reporting": MODELS | {"io", "data", "store", "evaluation"},
}
PACKAGE_OF = {"sklearn": "scikit-learn", "distributed": "dask", "yaml": "pyyaml", "PIL": "pillow"}


def name_of(path):
    return "/".join(path.parts[-2:])


def sources(root):
    return {str(path.relative_to(root)): path.read_text("utf-8") for path in root.glob("lefa/*/*.py")}


def test_the_library_is_the_export_of_the_notebooks(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs", ignore=shutil.ignore_patterns("out", ".*"))
    for name in ("pyproject.toml", "lefa/__init__.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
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
            if top == "lefa" and rest:
                allowed = MAY_IMPORT[path.parent.name] | {path.parent.name}
                assert rest.split(".")[0] in allowed, f"{name_of(path)} imports {module}"
            elif top == "lefa" and not rest:  # the top level reaches every method
                assert MAY_IMPORT[path.parent.name] >= MODELS, f"{name_of(path)} imports {module}"


def test_one_folder_of_notebooks_exports_one_package():
    homes = {
        (path.parent, found[1])
        for path in NOTEBOOKS
        if (found := re.search(r"^#\| default_exp (\w+)", code_of(path), re.MULTILINE))
    }
    assert len(homes) == len(dict(homes)) == len(MAY_IMPORT)
    assert {package for _, package in homes} == set(MAY_IMPORT)


def test_no_two_notebooks_in_a_folder_share_a_number():
    places = [(path.parent, path.name[:2]) for path in NOTEBOOKS if path.name[0].isdigit()]
    assert len(set(places)) == len(places)


def test_every_import_is_declared_in_settings():
    settings = ConfigParser()
    settings.read(ROOT / "settings.ini", encoding="utf-8")
    extras = [
        needs for name, needs in settings["extras"].items() if name not in {"dev", *settings["DEFAULT"]}
    ]
    requirements = " ".join([settings["DEFAULT"]["requirements"], *extras]).split()
    declared = {canonicalize_name(Requirement(requirement).name) for requirement in requirements}
    imported = {module.partition(".")[0] for path in MODULES for module in imported_modules(path)}
    packages = {PACKAGE_OF.get(name, name) for name in imported - {"lefa", *sys.stdlib_module_names}}
    assert set(map(canonicalize_name, packages)) - declared == set()


def code_of(path):
    if path.suffix == ".py":
        return path.read_text("utf-8")
    cells = json.loads(path.read_text("utf-8"))["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


@for_every(MODULES + NOTEBOOKS)
def test_an_underscore_name_stays_in_its_own_module(path):
    nodes = list(ast.walk(ast.parse(code_of(path))))
    ours = [n for n in nodes if isinstance(n, ast.ImportFrom) and (n.level or n.module.startswith("lefa"))]
    imported = {alias.asname or alias.name for node in ours for alias in node.names}
    modules = imported & {module.stem for module in MODULES}
    reached = {n.attr for n in nodes if isinstance(n, ast.Attribute) and ast.unparse(n.value) in modules}
    named = {alias.name for node in ours for alias in node.names}
    assert not [name for name in named | reached if re.match(r"_[^_]", name)]


def test_reading_a_file_scoring_and_ranking_features_do_not_import_torch(tmp_path):
    (tmp_path / "t.csv").write_text("x,a\n1,u\n2,v\n")
    script = """
import sys, lefa
Y = lefa.read_table("t.csv", targets="a").Y
lefa.correlation_index([[0, 1], [1, 1], [2, 0], [4, 1]], [0, 0, 1, 1])
print(lefa.hamming_accuracy(Y, Y), len(lefa.load_dataset("penguins").X), "torch" in sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "1.0 344 False\n", result.stderr


@for_every(NOTEBOOKS)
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
