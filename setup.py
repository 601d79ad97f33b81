"""Build the package from the metadata in settings.ini."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup

config = ConfigParser()
config.read("settings.ini", encoding="utf-8")
meta = config["DEFAULT"]

setup(
    name=meta["lib_name"],
    version=meta["version"],
    description=meta["description"],
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    keywords=meta["keywords"].split(),
    author=meta["author"],
    license=meta["license"],
    python_requires=f">={meta['min_python']}",
    install_requires=meta["requirements"].split(),
    extras_require={name: needs.split() for name, needs in config["extras"].items() if name not in meta},
    packages=[*find_packages(include=["lefa", "lefa.*"]), "lefa.notebooks"],
    package_dir={"lefa": "lefa", "lefa.notebooks": "nbs/run"},  # where lefa.notebook_path looks
    entry_points={"console_scripts": ["lefa=lefa.reporting.command:main"]},
    package_data={
        "lefa": ["py.typed"],
        "lefa.data": ["builtin/*"],
        "lefa.notebooks": ["*.ipynb"],
        "lefa.reporting": ["templates/*"],
    },
)
