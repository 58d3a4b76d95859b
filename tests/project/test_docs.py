"""The manual's commands, links and names are real."""

import re
import shlex
from pathlib import Path

import pytest

from hwcrawl.arguments import SPIDERS, check_arguments
from hwcrawl.cli.parser import parse

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = [
    line.partition(" | ")[0]
    for page in PAGES
    for block in page.read_text().split("```")[1::2]
    for line in block.splitlines()
    if line.startswith("hwcrawl ")
]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_documented_command_is_accepted(command, tmp_path, monkeypatch):
    words = shlex.split(command, comments=True)[1:]
    monkeypatch.chdir(tmp_path)
    for name in (word for word in words if word.endswith((".txt", ".toml"))):
        Path(name).touch()
    options = vars(parse(words))
    assert options["run"].startswith("hwcrawl.")
    if words[0] in SPIDERS:
        arguments = check_arguments(words[0], options["arguments"])
        assert arguments.url or arguments.urls


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_argument_is_documented():
    manual = " ".join(page.read_text() for page in PAGES)
    names = {argument.name for spider in SPIDERS.values() for argument in spider.arguments}
    assert [name for name in sorted(names) if not re.search(rf"`(--)?{name}[`= ]", manual)] == []
