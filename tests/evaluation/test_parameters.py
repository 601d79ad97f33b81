"""Notebook parameters, as papermill really delivers them."""

import nbformat
import papermill
import pytest
from click.testing import CliRunner
from notebooks import run_notebook
from papermill import cli

from lefa.core.files import output_folder
from lefa.evaluation.parameters import check_parameters
from lefa.evaluation.parsing import as_dict, as_list
from lefa.evaluation.rerun import require_data

DEFAULTS = """
targets: list[str] = []
dims: list[int] = [2]
verbose: bool = True
folds: int = 5
scheduler: str | None = None
settings: dict = {}
datasets: list[str] = ["penguins"]
methods: list[str] = ["BR"]
"""
CHECK = """
from lefa.evaluation.catalog import resolve_methods
from lefa.evaluation.rerun import require_data
from lefa.evaluation.parameters import check_parameters

check_parameters(globals())
resolve_methods(methods)
require_data(datasets)
"""


def write_notebook(folder, tags=("parameters",)):
    cells = [
        nbformat.v4.new_code_cell(DEFAULTS, metadata={"tags": list(tags)}),
        nbformat.v4.new_code_cell(CHECK),
        nbformat.v4.new_code_cell(
            "open('started', 'w').close(); targets, dims, verbose, folds, scheduler, settings"
        ),
    ]
    kernel = {"name": "python3", "display_name": "python3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "n.ipynb")
    return folder / "n.ipynb"


@pytest.fixture
def typed(tmp_path, monkeypatch):
    """Runs the notebook with the parameters that papermill's command line makes of the given words."""

    def run(*words):
        calls, path = [], write_notebook(tmp_path)
        monkeypatch.setattr(cli, "execute_notebook", lambda **arguments: calls.append(arguments))
        monkeypatch.setattr(cli.logging, "basicConfig", lambda **arguments: None)
        assert CliRunner().invoke(cli.papermill, [str(path), "out.ipynb", *words]).exit_code == 0
        return run_notebook(path, tmp_path, **calls[0]["parameters"])

    return run


@pytest.mark.parametrize(
    "words",
    [
        ["-p", "targets", "species,sex"],
        ["-p", "targets", "[species, sex]"],
        ["-y", "targets: [species, sex]"],
    ],
)
def test_a_list_means_the_same_however_it_is_written(typed, words):
    assert "(['species', 'sex'], [2]," in typed(*words).text


def test_values_arrive_as_their_annotated_types(typed, tmp_path):
    given = {"verbose": "false", "dims": "4", "targets": "2020", "scheduler": "None", "settings": "a=1,b=no"}
    run = typed(*(word for name, value in given.items() for word in ("-p", name, value)))
    assert "(['2020'], [4], False, 5, None, {'a': 1, 'b': 'no'})" in run.text
    assert "All data files are present" in run.text and (tmp_path / "started").exists()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("fold", "3", "Unknown parameter 'fold'. Did you mean 'folds'. Valid names: targets, dims, verbose"),
        ("datasets", "penguins,flare3", "flare3.*bridges.*tmc2007"),
        ("methods", "BR,LEFFA", "Unknown method 'LEFFA'.*Valid names: BR, KRAM-BR"),
        ("folds", "2.5", "'folds' must be a whole number"),
        ("verbose", "maybe", "'verbose' must be true or false"),
    ],
)
def test_a_mistake_fails_before_any_work(typed, tmp_path, name, value, message):
    with pytest.raises(papermill.PapermillExecutionError, match=message):
        typed("-p", name, value)
    assert not (tmp_path / "started").exists()


def test_parameters_for_a_notebook_without_the_tag_are_refused(tmp_path):
    """papermill puts them first, where the defaults would then overwrite them."""
    with pytest.raises(papermill.PapermillExecutionError, match="tag its cell of defaults"):
        run_notebook(write_notebook(tmp_path, tags=()), tmp_path, folds=3)


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("", []),
        (" a , b ,", ["a", "b"]),
        ("['a', \"b c\"]", ["a", "b c"]),
        ("BR,LEFA(a=1, b=[2, 3])", ["BR", "LEFA(a=1, b=[2, 3])"]),
        ("'width, in mm', owner's age", ["width, in mm", "owner's age"]),
        ("[cm] width, height [cm]", ["[cm] width", "height [cm]"]),
    ],
)
def test_lists_split_only_at_their_own_commas(text, items):
    assert as_list(text) == items


def test_settings_are_read_as_python_values():
    expected = {"a": 1, "b": False, "c": (2, 3), "d": "cpu"}
    assert as_dict("a=1, b=false, c=(2, 3), d=cpu") == as_dict(repr(expected)) == expected
    with pytest.raises(ValueError, match="name=value"):
        as_dict("a:1")


def test_jupyter_and_papermill_write_to_the_same_folder(tmp_path, monkeypatch):
    (tmp_path / "settings.ini").touch()
    (tmp_path / "nbs" / "reproduce").mkdir(parents=True)
    for start in (tmp_path, tmp_path / "nbs" / "reproduce"):
        monkeypatch.chdir(start)
        assert output_folder("out/x") == tmp_path / "out" / "x"
    with pytest.raises(OSError, match="Can't create the folder"):
        output_folder("settings.ini/x")


def test_all_missing_data_files_are_listed_at_once(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("LEFA_DATA", str(tmp_path))
    with pytest.raises(OSError, match="make data"):
        require_data(["penguins", "emotions", "song"])
    listed = capsys.readouterr().out.lower()
    assert "emotions" in listed and "song" in listed and "penguins" not in listed


@pytest.mark.parametrize(
    ("given", "header"), [("2", 2), (0, 0), ("1,2", [1, 2]), ("[1]", [1]), ([1], [1]), ("", None)]
)
def test_a_parameter_that_is_one_value_or_a_list(given, header):
    namespace = {"__annotations__": {"header": int | list[int] | None}, "header": given}
    check_parameters(namespace)
    assert namespace["header"] == header
