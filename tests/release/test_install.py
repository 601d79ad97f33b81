"""The wheel, the sdist and the git URL, each in a fresh environment outside the checkout.

Nothing is downloaded. An environment gets links to the installed copies of the packages that lefa
declares and no others, so an import that it doesn't declare fails here as it would for a user.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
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
    return {
        "wheel": f"{wheel}[notebooks]",
        "sdist": f"{sdist}[notebooks]",
        "git": f"git+{repository.as_uri()}",
    }


@pytest.fixture
def python(tmp_path):
    """The interpreter of a new environment that has lefa's requirements, but not lefa."""
    prefix = tmp_path / "environment"
    venv.create(prefix, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))
    names = {name for name, _ in needed(Requirement("lefa[notebooks]"), {("setuptools", "")})} - {"lefa"}
    for package in map(distribution, names):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(package.locate_file(top))
    (prefix / "share").symlink_to(Path(sys.prefix, "share"))  # the kernel's spec, and nbconvert's templates
    return prefix / "bin" / "python"


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_install_runs_the_quickstart_and_the_report(sources, python, tmp_path, kind):
    folder = tmp_path / "empty"
    folder.mkdir()
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-build-isolation"]
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "LEFA_"))}
    clean["PATH"] = f"{python.parent}{os.pathsep}{os.defpath}"
    run(*pip, sources[kind], cwd=folder, env=clean | {"PATH": os.environ["PATH"]})

    def in_python(*arguments):
        return run(python, *arguments, cwd=folder, env=clean).strip()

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
