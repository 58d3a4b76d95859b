import re
from pathlib import Path

from hwcrawl.addon import SAFE_DEFAULTS
from hwcrawl.sandbox.site import serve
from tests.cli.commands import FULL_SPEED, run, small_site


def test_the_manual_gives_the_true_defaults():
    manual = (Path(__file__).parents[2] / "docs/reference.md").read_text()
    stated = dict(re.findall(r"^\| `([A-Z_]+)` \| `?(.*?)`? \|", manual, re.MULTILINE))
    assert stated.keys() >= {name for name in SAFE_DEFAULTS if name.startswith("HWCRAWL_")}
    del stated["USER_AGENT"]
    assert stated == {name: str(SAFE_DEFAULTS[name]) or "none" for name in stated}


THEIR_SPIDER = """
from hwcrawl.spiders import harvest

class Theirs(harvest.HarvestSpider):
    name = "theirs"
"""


def test_another_projects_length_and_depth_limits_drop_none_of_our_requests(tmp_path):
    (tmp_path / "theirs.py").write_text(THEIR_SPIDER)
    settings = 'ADDONS={"hwcrawl.addon.Addon": 0}', "URLLENGTH_LIMIT=30", "DEPTH_LIMIT=1"
    words = [word for setting in settings for word in ("-s", setting)]
    with serve(small_site(20)) as root:
        words += ["-a", f"url={root}", *FULL_SPEED]
        done = run("scrapy", "runspider", "theirs.py", *words, cwd=tmp_path)
    assert "'hwcrawl/status': 'complete'" in done.stderr
    assert "'hwcrawl/items': 20" in done.stderr
