"""CPU for each item of a feed, as a ratio to Scrapy's own JSON Lines exporter in the same run.

python -m benchmarks.feeds [ROWS]
"""

from __future__ import annotations

import resource
import sys
from pkgutil import resolve_name
from tempfile import TemporaryFile
from time import process_time

from hwcrawl.feeds import SETTINGS

STOCK = {
    "Scrapy's jsonl": "scrapy.exporters.JsonLinesItemExporter",
    "Scrapy's csv": "scrapy.exporters.CsvItemExporter",
}
OURS = ("jsonl", "json", "csv", "sqlite", "parquet", "xlsx")


def record(number: int) -> dict[str, str]:
    return {
        "Address": f"{number % 900}, rue de l'Église",
        "District": "Côte-Nord",
        "Planted": f"{1965 + number % 60}-04-01",
        "Height": str(number % 30),
        "Lean": f"-{number % 9}.5",
        "_id": f"r{number:016x}",
        "_url": f"https://example.org/records/{number}",
        "_query": "district=Côte-Nord",
        "_fetched_at": "2024-05-01T10:00:00Z",
        "_source": "https://example.org/search",
    }


def seconds(exporter_path: str, rows: int) -> float:
    with TemporaryFile() as file:
        exporter = resolve_name(exporter_path)(file)
        start = process_time()
        exporter.start_exporting()
        for number in range(rows):
            exporter.export_item(record(number))
        exporter.finish_exporting()
        return process_time() - start


def main(rows: int = 100_000) -> None:
    exporters = STOCK | {name: SETTINGS["FEED_EXPORTERS"][name] for name in OURS}
    baseline = None
    for name, path in exporters.items():
        cost = seconds(path, rows)
        baseline = baseline or cost
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{name:15} {cost / rows * 1e6:5.1f} µs  {cost / baseline:4.2f}x  peak {peak:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
