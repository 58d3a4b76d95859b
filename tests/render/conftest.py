import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from filelock import FileLock

from tests.middlewares.wire import FAST
from tests.render.library import Library, install_packages


class Run(NamedTuple):
    items: list[dict]
    summary: dict
    log: str


@pytest.fixture(scope="session")
def packages(pytestconfig):
    """The front-end libraries, installed once from npm."""
    folder = pytestconfig.cache.mkdir("npm")
    with FileLock(folder / "lock"):
        return install_packages(folder)


@pytest.fixture
def library(request):
    is_real = request.node.get_closest_marker("browser")
    server = Library({"/lib/": request.getfixturevalue("packages")} if is_real else {})
    yield server
    server.close()


@pytest.fixture
def run(tmp_path):
    def crawl(url, spider="harvest", settings=None, **arguments):
        given = {"url": url, "state": tmp_path / "state", "report": tmp_path, **arguments}
        if arguments.get("render") == "splash":
            if "SPLASH_URL" not in os.environ:
                pytest.skip("SPLASH_URL names no Splash")
            settings = {"SPLASH_URL": os.environ["SPLASH_URL"], **(settings or {})}
        feed = tmp_path / "items.jsonl"
        command = [sys.executable, "-m", "scrapy", "crawl", spider, "-O", feed]
        command += [f"-a{name}={value}" for name, value in given.items()]
        command += [f"-s{name}={value}" for name, value in (FAST | (settings or {})).items()]
        root = Path(__file__).parents[2]
        log = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=1500).stderr
        print(log)
        assert "Traceback" not in log
        items = list(map(json.loads, feed.read_text().splitlines())) if feed.exists() else []
        return Run(items, json.loads((tmp_path / "summary.json").read_text())["sites"][0], log)

    return crawl
