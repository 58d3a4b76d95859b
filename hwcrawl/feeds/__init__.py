"""Feeds that keep every column and never lose what a file already holds.

These are Scrapy's feed exports with three parts exchanged. An exporter (`exporter`) writes one
run's items in one format, and can read that format back. The storage for local files (`storage`)
puts the finished file in place in one step, after merging it with the old one if the run appends
(`merge`). The extension (`extension`) refuses a bad feed before the crawl starts.
"""

from typing import Any

SETTINGS: dict[str, Any] = {
    "EXTENSIONS": {
        "scrapy.extensions.feedexport.FeedExporter": None,
        "hwcrawl.feeds.extension.Feeds": 0,
    },
    "FEED_EXPORTERS": {
        "csv": "hwcrawl.feeds.csv.CsvExporter",
        "json": "hwcrawl.feeds.json.JsonExporter",
        **dict.fromkeys(("jsonl", "jsonlines", "jl"), "hwcrawl.feeds.json.JsonLinesExporter"),
        "parquet": "hwcrawl.feeds.parquet.ParquetExporter",
        **dict.fromkeys(("sqlite", "sqlite3", "db"), "hwcrawl.feeds.sqlite.SqliteExporter"),
        "xlsx": "hwcrawl.feeds.xlsx.XlsxExporter",
        "xml": "hwcrawl.feeds.xml.XmlExporter",
    },
    "FEED_STORAGES": dict.fromkeys(("", "file"), "hwcrawl.feeds.storage.LocalStorage"),
    "FEED_EXPORT_ENCODING": "utf-8",
    "FEED_MODE": "append",
}
