import shutil
import zipfile

import pytest

from hwcrawl.sandbox.demo import TREES
from tests.cli.commands import run
from tests.feeds.exporting import read_csv
from tests.project.installing import FOLDERS, bare_environment, copy_project

pytestmark = pytest.mark.deployed


def succeed(*words, cwd):
    result = run(*words, cwd=cwd)
    assert result.returncode == 0, result.stderr


def assert_installs_and_runs_the_demo(requirement, folder):
    tools = bare_environment(folder / "environment")
    install = ("-m", "pip", "install", "--no-deps", "--ignore-installed", requirement)
    succeed(tools / "python", *install, cwd=folder)
    succeed(tools / "hwcrawl", "demo", cwd=folder)
    assert len(read_csv(folder / "demo.csv")) == TREES


def test_the_wheel_holds_every_file_and_runs_the_demo(tmp_path):
    project = copy_project(tmp_path / "project")
    sources = {
        f"hwcrawl/{path.relative_to(project).as_posix().removeprefix('hwcrawl/')}"
        for folder in FOLDERS
        for path in (project / folder).rglob("*.*")
    }
    succeed("python", "-m", "pip", "wheel", "--no-deps", project, cwd=tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert sources - set(archive.namelist()) == set()
    assert_installs_and_runs_the_demo(wheel, tmp_path)


def test_an_install_from_git_runs_the_demo(tmp_path):
    project = copy_project(tmp_path / "project")
    git = (shutil.which("git"), "-c", "user.name=test", "-c", "user.email=test@example.org")
    for words in (("init",), ("add", "."), ("commit", "-m", "Test")):
        succeed(*git, *words, cwd=project)
    assert_installs_and_runs_the_demo(f"git+{project.as_uri()}", tmp_path)
