"""Set up .venv. Does nothing, and needs no network, once that has finished for the present requirements."""

import fcntl
import hashlib
import shutil
import subprocess
import sys
import venv
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
READY = VENV / ".lefa-ready"  # holds the fingerprint of a finished set-up
BUSY = VENV / ".lefa-installing"  # left behind by an interrupted one


def fingerprint(config: ConfigParser) -> str:
    """What the environment depends on. It holds absolute paths, so the folder counts too."""
    pins = (ROOT / "constraints.txt").read_text()
    extras = [config["extras"][name] for name in extra_names(config)]
    return hashlib.sha256(
        repr((config["DEFAULT"]["requirements"], extras, pins, str(ROOT))).encode()
    ).hexdigest()


def extra_names(config: ConfigParser) -> list[str]:
    """Every extra but the rivals, whose older pandas needs an environment of its own."""
    return [name for name in config["extras"] if name not in [*config["DEFAULT"], "rivals"]]


def install(config: ConfigParser) -> None:
    """Install into .venv, starting again if an earlier attempt was cut short."""
    if BUSY.exists():
        print("The last set-up did not finish. Starting it again.")
        shutil.rmtree(VENV)
    updating = PYTHON.exists()
    VENV.mkdir(exist_ok=True)
    BUSY.touch()
    if not updating:
        venv.create(VENV, with_pip=True, symlinks=True)
    print("Installing lefa and its tools into .venv. This takes a few minutes, once.", flush=True)
    package = f".[{','.join(extra_names(config))}]"
    command = [PYTHON, "-m", "pip", "install", "--quiet", "-c", "constraints.txt", "-e", package]
    status = subprocess.run(command, cwd=ROOT).returncode
    if status == 0:
        READY.write_text(fingerprint(config))
    if status == 0 or (updating and status > 0):  # pip undoes its own failures: the older set-up still works
        BUSY.unlink()
    if status != 0:
        sys.exit("The set-up failed: see pip's message above. It needs the network. Run it again to retry.")


def main() -> None:
    config = ConfigParser()
    with (ROOT / "settings.ini").open(encoding="utf-8") as settings:
        fcntl.flock(settings, fcntl.LOCK_EX)  # a second make waits for the first
        config.read_file(settings)
        finished = PYTHON.exists() and READY.exists() and not BUSY.exists()
        if finished and READY.read_text() == fingerprint(config):
            return
        oldest = config["DEFAULT"]["min_python"]
        if sys.version_info[:2] < tuple(map(int, oldest.split("."))):
            sys.exit(f"lefa needs Python {oldest} or later. Name one: make setup PYTHON=python{oldest}")
        install(config)


if __name__ == "__main__":
    main()
