"""The manual's commands, run as they are written against a local site in example.org's place."""

import random
import re
import shlex
from datetime import date
from pathlib import Path

import pytest

from hwcrawl.arguments import SPIDERS
from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import HiddenDatabase
from hwcrawl.sandbox.site import DatabaseSite, serve
from tests.cli.commands import FULL_SPEED, run
from tests.sources.apis import Api

pytestmark = pytest.mark.deployed

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WORDS = ["the", "query", "planner", "river", "stone", "cancer", "software", "baseball"]


def commands_on(page):
    """`dispatch` needs scrapyd nodes, and is run with them in their own tests."""
    lines = "\n".join(page.read_text().split("```")[1::2]).splitlines()
    found = (line for line in lines if re.match(r"hwcrawl (?!dispatch)|scrapy crawl ", line))
    return [line.partition(" | ")[0] for line in found]


@pytest.fixture(scope="module")
def root():
    dice = random.Random(0)
    rows = [
        {
            "keywords": " ".join(dice.sample(WORDS, 4)),
            "case": f"2024-CV-{n:05}",
            "origin": dice.choice(["JFK", "LGA"]),
            "date": date(2013, 1, 1 + n % 9).toordinal(),
        }
        for n in range(1, 38)
    ]
    attributes = (
        Attribute("keywords", Match.WORDS),
        Attribute("case", Match.EQUAL),
        Attribute("origin", Match.EQUAL, options=("JFK", "LGA")),
        Attribute("date", Match.RANGE, is_date=True),
    )
    site = DatabaseSite(HiddenDatabase(rows, Interface(attributes, page_size=10)))

    api = Api(lambda api: {"total": api.count, "cases": api.cut(api.number("page") * 200, 200)})

    def under_every_name(environ, start_response):
        if environ["PATH_INFO"].startswith("/api/"):
            return api(environ, start_response)
        path = re.sub(r"^/(flights|cases|docket)$", "/search", environ["PATH_INFO"])
        return site(environ | {"PATH_INFO": path}, start_response)

    with serve(under_every_name) as address:
        yield address


def prepare(folder, root):
    """The files that the manual takes the reader to have."""
    (folder / "sites.txt").write_text(root)
    (folder / "companies.csv").write_text("Company,Note\nRiver Stone,a\nNonesuch,b\n")
    (folder / "request.txt").write_text(f"curl '{root}api/cases?page=1' -H 'X-Key: 1'")
    for topic, text in ("Health", "cancer doctor nurse"), ("Sports", "baseball pitcher inning"):
        (documents := folder / "labelled-documents" / topic).mkdir(parents=True)
        for n in range(12):
            (documents / f"{n}.txt").write_text(f"{text} {WORDS[n % 5]}")
    (folder / "other-report").symlink_to("report")


@pytest.mark.parametrize("page", [*filter(commands_on, PAGES)], ids=lambda page: page.name)
def test_each_command_works_and_writes_its_files(page, root, tmp_path):
    prepare(tmp_path, root)
    for command in commands_on(page):
        program, *words = shlex.split(command.replace("https://example.org/", root), comments=True)
        if "example.org.toml" in words:
            (tmp_path / "example.org.toml").write_text(next(tmp_path.glob("*.toml")).read_text())
        if words[0] in SPIDERS or program == "scrapy":
            words += FULL_SPEED
            words += ["--budget", "100"] if "09999" in command else []
        result = run(program, *words, cwd=tmp_path, SCRAPY_SETTINGS_MODULE="hwcrawl.settings")
        assert result.returncode == 0, f"{command}\n{result.stderr}"
        for name in re.findall(r"(?:-O|-o|--warc) '?([^\s']+)", command):
            files = tmp_path.glob(name.replace("%(source)s", "*"))
            assert result.stdout if name[0] == "-" else next(files).stat().st_size, command
