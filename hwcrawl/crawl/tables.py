"""The tables that a harvest writes besides its feed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from scrapy.utils.misc import load_object

from hwcrawl.drafts import replacing
from hwcrawl.feeds import SETTINGS
from hwcrawl.feeds.extension import PER_SITE, source_name
from hwcrawl.sources.context import Context


def write_table(
    context: Context, name: str, rows: Iterable[Mapping[str, object]], path: Path | None = None
) -> Path:
    """In the format of `path`. Without one, it is a CSV file in the report's folder."""
    # Several sites may share that folder, so the file is named after this one.
    path = (
        path or (context.arguments.report or context.ledger.path.parent) / f"{name}-{PER_SITE}.csv"
    )
    path = path.with_name(path.name.replace(PER_SITE, source_name(context.site.url)))
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        exporter = load_object(SETTINGS["FEED_EXPORTERS"][path.suffix[1:].lower()])(file)
        exporter.start_exporting()
        for row in rows:
            exporter.export_item(row)
        exporter.finish_exporting()
    return path
