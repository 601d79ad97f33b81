"""`make report` and `make predict` hand their variables to the command."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ODD = 'it\'s "my" $HOME $(x `id` #1; 100%  é*,{a}\\b.csv'

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


def make(folder, *arguments, status=0):
    """make's exit status, and what reached a stand-in for Python: its arguments, then one variable."""
    (python := folder / ".venv/bin/python").parent.mkdir(parents=True, exist_ok=True)
    python.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" "$LEFA_MAX_CLASSES"\nexit {status}\n')
    python.chmod(0o755)
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "MFLAGS", "LEFA_"))}
    command = ["make", "-f", ROOT / "Makefile", "-o", "setup", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout.splitlines()


def test_variables_arrive_as_options_exactly_as_typed(tmp_path):
    given = [f"DATA={ODD}", "MODEL=-a b,c=d", "TOP_K=3", "use_known=true", "SHEET="]
    status, lines = make(tmp_path, "predict", *given, "LEFA_MAX_CLASSES=9", "PYTHON=python3")
    assert status == 0 and lines[:3] == ["-m", "lefa", "predict"] and lines[-1] == "9"
    assert sorted(lines[3:-1]) == [f"--data={ODD}", "--model=-a b,c=d", "--top-k=3", "--use-known=true"]


def test_with_no_variables_it_is_the_penguins_and_the_newest_model(tmp_path):
    assert make(tmp_path, "report")[1][2:-1] == ["report", "--data=penguins"]
    assert make(tmp_path, "predict")[1][2:-1] == ["predict", "--data=penguins", "--model=none"]


def test_a_failure_fails_make(tmp_path):
    assert make(tmp_path, "report", status=1)[0] != 0
