"""The wheel, the sdist and the git URL, each in a fresh environment outside the checkout.

An environment gets links to the installed copies of the packages that lefa declares and no others, so
an import that it doesn't declare fails here as it would for a user. Only the test of the lowest
versions downloads anything; `make test-lowest` runs it.
"""

import csv
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from configparser import ConfigParser
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


def run(*command, cwd, **options):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def needed(requirement, found):
    """Add to `found` the (package, extra) pairs that installing `requirement` brings."""
    for extra in ("", *requirement.extras):
        if (requirement.name, extra) not in found:
            found.add((requirement.name, extra))
            for other in map(Requirement, distribution(requirement.name).requires or ()):
                if other.marker is None or other.marker.evaluate({"extra": extra}):
                    needed(other, found)
    return found


def link(names, folder):
    """Make the installed packages with these names appear in `folder`."""
    for package in map(distribution, names):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (folder / top).exists():
                (folder / top).symlink_to(package.locate_file(top))


def new_environment(prefix):
    """The interpreter of an empty environment, and its folder of packages."""
    venv.create(prefix, symlinks=True)
    return prefix / "bin" / "python", Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))


def variables_for(python):
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "LEFA_"))}
    return clean | {"PATH": f"{python.parent}{os.pathsep}{os.defpath}"}


def pip_install(python, *arguments, cwd):
    variables = variables_for(python) | {"PATH": os.environ["PATH"]}
    run(sys.executable, "-m", "pip", "--python", python, "install", *arguments, cwd=cwd, env=variables)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """The three things to install, made from the files that git would commit."""
    repository, built = tmp_path_factory.mktemp("repository"), tmp_path_factory.mktemp("dist")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name, follow_symlinks=False)
    for step in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m copy"):
        run("git", *step.split(), cwd=repository)
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", built, cwd=repository)
    (wheel,), (sdist,) = built.glob("*.whl"), built.glob("*.tar.gz")
    return {"wheel": str(wheel), "sdist": str(sdist), "git": f"git+{repository.as_uri()}"}


def requirements(*extras):
    settings = ConfigParser()
    settings.read(ROOT / "settings.ini", encoding="utf-8")
    lines = [settings["DEFAULT"]["requirements"], *(settings["extras"][extra] for extra in extras)]
    return [Requirement(text) for text in " ".join(lines).split()]


def install(source, folder, *extras):
    """The interpreter of a new environment that has lefa, from `source`, and just what it requires."""
    python, packages = new_environment(folder / "environment")
    found = {("setuptools", "")}
    for requirement in requirements(*extras):
        needed(requirement, found)
    link({name for name, _ in found}, packages)
    pip_install(python, "--no-index", "--no-build-isolation", source, cwd=folder)
    return python


def assert_the_command_reports_and_predicts(python, folder):
    folder.mkdir()
    shutil.copy(ROOT / "lefa/data/builtin/penguins.csv", folder / "my birds.csv")

    def lefa(*arguments):
        return run(python.with_name("lefa"), *arguments, cwd=folder, env=variables_for(python))

    quick = ["--methods", "Auto", "--folds", "2"]
    assert "Report: out/" in lefa("report", "my birds.csv", "--targets", "species,sex", *quick)
    assert "species" in (folder / "out/latest/report.html").read_text("utf-8")
    assert "labelled 344 rows" in lefa("predict", "out/latest", "my birds.csv", "--precision", "0.95")
    (file,) = folder.glob("out/*/predictions.csv")
    rows = list(csv.DictReader(file.read_text("utf-8").splitlines()))
    assert len(rows) == 344 and sum(row["species_predicted"] == row["species"] for row in rows) > 330


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_the_command_works_in_an_empty_folder_without_jupyter(sources, tmp_path, kind):
    assert_the_command_reports_and_predicts(install(sources[kind], tmp_path), tmp_path / "empty")


def assert_runs_the_quickstart_and_the_report(python, folder):
    folder.mkdir()

    def in_python(*arguments):
        return run(python, *arguments, cwd=folder, env=variables_for(python)).strip()

    report = Path(in_python("-c", "import lefa; print(lefa.notebook_path('report'))"))
    package = Path(in_python("-c", "import lefa; print(lefa.__file__)")).parent
    assert report.is_relative_to(package) and package.is_relative_to(python.parents[1])
    assert (package / "py.typed").exists()
    for name in ("report.ipynb", "predict.ipynb"):
        assert report.with_name(name).read_bytes() == (ROOT / "nbs/run" / name).read_bytes()

    in_python("-m", "papermill", ROOT / "nbs/guides/quickstart.ipynb", "quickstart.ipynb")
    in_python("-m", "papermill", report, "report.ipynb", "-p", "folds", "2")
    assert "species" in (folder / "out/latest/report.html").read_text("utf-8")
    assert (folder / "out/latest/model.lefa").exists()


def test_the_sdist_runs_the_quickstart_and_the_report_notebook(sources, tmp_path):
    python = install(f"{sources['sdist']}[notebooks]", tmp_path, "notebooks")
    (python.parents[1] / "share").symlink_to(Path(sys.prefix, "share"))  # the kernel's spec
    assert_runs_the_quickstart_and_the_report(python, tmp_path / "empty")


def lowest_versions():
    """A pin at its floor for each requirement of lefa[notebooks], torch aside."""
    for requirement in requirements("notebooks"):
        (floor,) = [bound.version for bound in requirement.specifier if bound.operator == ">="]
        if requirement.name != "torch":
            yield f"{requirement.name}=={floor}"


def test_the_lowest_versions_run_the_quickstart_and_the_report(sources, tmp_path):
    python, packages = new_environment(tmp_path / "environment")
    # torch is too large to download. It is lent from outside the environment, where pip removes nothing.
    borrowed = tmp_path / "borrowed"
    borrowed.mkdir()
    link({name for name, _ in needed(Requirement("torch"), set())}, borrowed)
    (packages / "borrowed.pth").write_text(f"{borrowed}\n", "utf-8")
    wheel = f"{sources['wheel']}[notebooks]"
    pip_install(python, "--only-binary=:all:", "--no-compile", wheel, *lowest_versions(), cwd=tmp_path)
    assert_runs_the_quickstart_and_the_report(python, tmp_path / "empty")
    assert_the_command_reports_and_predicts(python, tmp_path / "another")
