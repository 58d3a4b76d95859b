"""Records a second with the browser dropped, against rendering every page.

    python -m benchmarks.rendering

Each site is harvested both ways. A whole run includes start-up, Chromium and learning; the steady
rate is taken at the server, over the last half of the pages. Needs Chromium, npm and the
`test-browser` extra.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.middlewares.wire import FAST
from tests.render.library import Library, install_packages

SITES = [
    ("datatables.html", 12_345, 100),
    ("datatables.html", 54_321, 100),
    ("vue.html", 2_345, 10),
]
"""Each page, its number of records, and the most that it lists at once."""


class Run(NamedTuple):
    cells: dict[str, set[str]]
    seconds: float
    steady_seconds: float


def harvest(library: Library, page: str, pages: int, drop: bool) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        feed = Path(folder, "feed.jsonl")
        command = [sys.executable, "-m", "scrapy", "crawl", "harvest", "-O", str(feed)]
        command += [f"-aurl={library.url}/{page}", f"-astate={folder}"]
        settings = FAST | {"HWCRAWL_DROP_BROWSER": drop}
        command += [f"-s{name}={value}" for name, value in settings.items()]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        items = list(map(json.loads, feed.read_text().splitlines()))
    cells = {i["_url"]: {v for k, v in i.items() if not k.startswith("_")} for i in items}
    return Run(cells, seconds, sum(library.gaps[-pages // 2 :]))


def main() -> None:
    print("page, records: records/s rendered and dropped, whole run; ratio, whole run and steady")
    with tempfile.TemporaryDirectory() as folder:
        packages = install_packages(Path(folder))
        for page, count, size in SITES:
            library = Library({"/lib/": packages}, count)
            slow, fast = (harvest(library, page, count // size, drop) for drop in (False, True))
            # JSON may have fields that the page does not show.
            is_same = all(cells <= fast.cells.get(url, set()) for url, cells in slow.cells.items())
            if not is_same or not len(slow.cells) == len(fast.cells) == count:
                sys.exit(f"{page}: the records differ ({len(slow.cells)}, {len(fast.cells)}).")
            rates = f"{count / slow.seconds:,.0f} and {count / fast.seconds:,.0f}"
            whole, steady = slow.seconds / fast.seconds, slow.steady_seconds / fast.steady_seconds
            print(f"{page}, {count:,}: {rates}; {whole:.1f} and {steady:.1f}")


if __name__ == "__main__":
    main()
