"""The installed commands, run as a user runs them."""

import os
import subprocess
import sys
from pathlib import Path

from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, Overflow
from hwcrawl.sandbox.site import DatabaseSite

BIN = Path(sys.executable).parent
ENVIRONMENT = {**os.environ, "no_proxy": "127.0.0.1"}
FULL_SPEED = ("-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0")


def run(program, *words, cwd, **variables):
    return subprocess.run(
        [BIN / program, *words],
        cwd=cwd,
        env=ENVIRONMENT | variables,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


def small_site(records=60):
    rows = [{"name": f"oak tree n{n}", "size": n, "kind": "abc"[n % 3]} for n in range(records)]
    attributes = (
        Attribute("name", Match.CONTAINS),
        Attribute("kind", Match.EQUAL, options=tuple("abc")),
        Attribute("size", Match.RANGE),
    )
    behaviour = Behaviour(cap=30, overflow=Overflow.NUMBERED)
    return DatabaseSite(HiddenDatabase(rows, Interface(attributes, page_size=10), behaviour))
