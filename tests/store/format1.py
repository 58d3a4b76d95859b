"""Writes the state folder that release 0.1 left of a small harvest."""

import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qsl

from hwcrawl.store.ledger import now
from tests.awkward.court import Court, Visit

SCRIPT = Path(__file__).parents[1] / "awkward/format1.sql"


def write_format_1(state, notes=None):
    """Gives the site that was harvested, and the ledger's path."""
    site = Court(count=7, size=3, has_dates=False)

    def body(query):
        visit = Visit("GET", "/search", dict(parse_qsl(query[1:], True)), {})
        return zlib.compress(site.serve(visit).body.encode())

    path = state / "example.test/harvest-6616823237a47e5e/ledger.sqlite"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.create_function("body", 1, body)
        database.create_function("now", 0, now)
        database.executescript(SCRIPT.read_text())
        rows = ((name, json.dumps(value)) for name, value in (notes or {}).items())
        database.executemany("REPLACE INTO notes VALUES (?, ?)", rows)
    return site, path
