"""Records and requests on real API servers, beside dlt's REST client with its automatic detection.

    python -m benchmarks.apis FOLDER [SERVER ...]

Each server is installed into FOLDER, is loaded with GeoNames cities, and listens on 127.0.0.1. Both
tools get the same address and nothing else. The floor is the records divided by the largest page
that the server gives, up to 1,000. Needs npm, micromamba and the `benchmarks` extra.
"""

import json
import os
import subprocess
import sys
import tempfile
from math import ceil
from pathlib import Path

from benchmarks.apis.servers import SERVERS, Api, install

FAST = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]


def with_hwcrawl(api: Api) -> tuple[int, int, str]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "hwcrawl", "harvest", api.url, "-O", "feed.jsonl", *FAST]
        subprocess.run([*command, "--report", "report"], cwd=folder, capture_output=True)
        (summary,) = json.loads(Path(folder, "report", "summary.json").read_text())["sites"]
        feed = Path(folder, "feed.jsonl")
        items = feed.read_text().splitlines() if feed.exists() else []
    return api.count_records(items), summary["requests"], summary["status"]


def with_dlt(api: Api, folder: Path) -> tuple[int, int]:
    command = [folder / "venv/bin/python", Path(__file__).with_name("dlt_client.py"), api.url]
    quiet = os.environ | {"RUNTIME__DLTHUB_TELEMETRY": "false"}
    done = subprocess.run(command, capture_output=True, text=True, env=quiet, check=True)
    *items, requests = done.stdout.splitlines()
    return api.count_records(items), int(requests)


def main() -> None:
    folder, *names = sys.argv[1:]
    home = Path(folder).resolve()
    install(home)
    print("| API | Records | Floor | Target | hwcrawl | Requests | Status | dlt | Requests |")
    print("| --- " * 9 + "|")
    for name in names or SERVERS:
        with SERVERS[name](home) as apis:
            for api in apis:
                floor = ceil(len(api.keys) / min(api.largest_page, 1000))
                figures = len(api.keys), floor, int(1.2 * floor) + 12
                cells = api.name, *figures, *with_hwcrawl(api), *with_dlt(api, home)
                shown = (f"{cell:,}" if isinstance(cell, int) else cell for cell in cells)
                print(f"| {' | '.join(shown)} |", flush=True)


if __name__ == "__main__":
    main()
