"""Fixtures that all tests share."""

import os
from pathlib import Path

import pytest


def _folder_or_skip(variable, what):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"needs {what}: set {variable} to the folder that holds them")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache of encodings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEFA_CACHE", str(tmp_path_factory.mktemp("encodings")))
        yield


@pytest.fixture(scope="session")
def benchmark_files():
    """The folder of benchmark files. A test that asks for it skips without one, and never downloads."""
    return _folder_or_skip("LEFA_DATA", "the benchmark files (`make data` fetches them)")


@pytest.fixture(scope="session")
def format_files():
    """The folder of ARFF and XML examples from MEKA and Mulan."""
    return _folder_or_skip("LEFA_FORMATS", "the example files of MEKA and Mulan")


@pytest.fixture
def write(tmp_path):
    def write(content, name="my table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    from lefa import read_table

    return lambda content, targets="y", **options: read_table(write(content), targets, **options)
