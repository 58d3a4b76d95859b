"""The manual's links and names are real."""

import re
import shlex
from pathlib import Path

import pytest

from hwcrawl.arguments import SPIDERS
from hwcrawl.cli.parser import parse

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_documented_dispatch_is_accepted():
    command = re.search(r"^hwcrawl (dispatch .*)", (ROOT / "docs/deployment.md").read_text(), re.M)
    assert parse(shlex.split(command[1])).run.startswith("hwcrawl.cli.dispatch")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_argument_is_documented():
    manual = " ".join(page.read_text() for page in PAGES)
    names = {argument.name for spider in SPIDERS.values() for argument in spider.arguments}
    assert [name for name in sorted(names) if not re.search(rf"`(--)?{name}[`= ]", manual)] == []
