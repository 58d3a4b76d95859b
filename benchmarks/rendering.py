"""Records a second with the browser dropped, against rendering every page.

    python -m benchmarks.rendering [RECORDS]

Both runs harvest the same DataTables page with server-side paging, and are timed whole: start-up,
Chromium and learning included. Needs Chromium, npm and the `test-browser` extra.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.middlewares.wire import FAST
from tests.render.library import Library, install_packages


def harvest(url: str, folder: Path, drop: bool) -> tuple[list[list[str]], float]:
    feed = folder / f"{drop}.jsonl"
    command = [sys.executable, "-m", "scrapy", "crawl", "harvest", "-O", str(feed)]
    command += [f"-aurl={url}", f"-astate={folder / str(drop)}", f"-sHWCRAWL_DROP_BROWSER={drop}"]
    start = time.perf_counter()
    subprocess.run([*command, *(f"-s{name}={value}" for name, value in FAST.items())], check=True)
    seconds = time.perf_counter() - start
    items = map(json.loads, feed.read_text().splitlines())
    return sorted(
        [item[key] for key in ("_url", "Title", "Genre", "Year")] for item in items
    ), seconds


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 50_000
    with tempfile.TemporaryDirectory() as name:
        library = Library({"/lib/": install_packages(Path(name))}, count)
        url = f"{library.url}/datatables.html"
        (direct, fast), (rendered, slow) = (
            harvest(url, Path(name), drop) for drop in (True, False)
        )
    if direct != rendered or len(direct) != count:
        sys.exit(f"The records differ: {len(direct)} direct, {len(rendered)} rendered.")
    print(f"{count:,} records, the same in both runs")
    print(f"rendering every page  {count / slow:7,.0f} records/s")
    print(f"browser dropped       {count / fast:7,.0f} records/s ({slow / fast:.1f} times)")


if __name__ == "__main__":
    main()
