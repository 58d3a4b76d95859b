import re
from pathlib import Path

from hwcrawl.addon import SAFE_DEFAULTS


def test_the_manual_gives_the_true_defaults():
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    stated = dict(re.findall(r"^\| `([A-Z_]+)` \| `?(.*?)`? \|", manual, re.MULTILINE))
    assert stated.keys() >= {name for name in SAFE_DEFAULTS if name.startswith("HWCRAWL_")}
    del stated["USER_AGENT"]
    assert stated == {name: str(SAFE_DEFAULTS[name]) or "none" for name in stated}
