"""Copies of the project, and environments in which only such a copy can be imported."""

import shutil
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = ("hwcrawl", "spiders", "pipelines")
FILES = ("pyproject.toml", "setup.py", "scrapy.cfg", "README.md", "LICENSE")


def copy_project(target):
    for name in FOLDERS:
        shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, target)
    return target


def bare_environment(folder):
    """The bin folder of an environment with our dependencies, but not the editable checkout.

    It borrows this environment's packages by path, which does not run their own .pth files.
    """
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"
