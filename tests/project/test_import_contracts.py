"""Each contract in .importlinter is broken by the import that it forbids, and only by that."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.project.installing import ROOT

pytestmark = pytest.mark.deployed

PACKAGES = ["spiders", "pipelines", *(p.parent.name for p in ROOT.glob("hwcrawl/*/__init__.py"))]


@pytest.mark.parametrize(
    ("importer", "imported", "broken"),
    [
        ("crawl/job.py", "hwcrawl.forms", 0),
        ("spiders/job.py", "hwcrawl.crawl", 0),
        ("sources/context.py", "hwcrawl.probing", 1),
        ("forms/job.py", "hwcrawl.results", 1),
        ("results/job.py", "hwcrawl.strategies", 1),
        ("strategies/job.py", "hwcrawl.crawl", 1),
        ("middlewares/job.py", "hwcrawl.sources.browser", 1),
        ("middlewares/job.py", "hwcrawl.crawl", 1),
        ("proof/job.py", "hwcrawl.strategies", 1),
        ("query.py", "hwcrawl.forms", 1),
        ("strategies/job.py", "scrapy", 1),
        ("strategies/job.py", "lxml.html", 1),
        ("crawl/job.py", "hwcrawl.spiders", 1),
        ("addon.py", "hwcrawl.pipelines", 1),
    ],
)
def test_contracts(tmp_path, importer, imported, broken):
    package = tmp_path / "hwcrawl"
    for name in ("", *PACKAGES):
        (package / name).mkdir()
        (package / name / "__init__.py").touch()
    (package / "query.py").touch()
    (package / importer).write_text(f"import {imported}\n")
    shutil.copy(ROOT / ".importlinter", tmp_path)
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert f"{broken} broken" in result.stdout
    assert result.returncode == broken
