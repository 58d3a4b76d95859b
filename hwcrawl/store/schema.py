"""The ledger's tables, and the steps that bring a file of any earlier format up to date.

A new file takes every step too, so old and new files cannot differ. Never edit a released step.
"""

from __future__ import annotations

import sqlite3

_FORMAT_1 = """
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE pages (
    key TEXT PRIMARY KEY, url TEXT NOT NULL, status INTEGER NOT NULL, content_type TEXT NOT NULL,
    sets_cookie INTEGER NOT NULL, fetched_at TEXT NOT NULL, body BLOB NOT NULL);
CREATE TABLE answers (
    query TEXT NOT NULL, page INTEGER NOT NULL, total INTEGER, precision TEXT,
    more INTEGER NOT NULL, overflow INTEGER NOT NULL, cap INTEGER, acceptance TEXT NOT NULL,
    ids TEXT NOT NULL, new INTEGER NOT NULL, UNIQUE (query, page));
CREATE TABLE records (
    id TEXT NOT NULL UNIQUE, url TEXT, cells TEXT NOT NULL, query TEXT NOT NULL,
    fetched_at TEXT NOT NULL, page TEXT NOT NULL, feed_cells TEXT);
CREATE TABLE items (id TEXT NOT NULL UNIQUE, item TEXT NOT NULL);
"""

_FORMAT_2 = """
CREATE TABLE facts (kind TEXT NOT NULL, fields TEXT NOT NULL, UNIQUE (kind, fields));
ALTER TABLE records ADD COLUMN bucket TEXT;
ALTER TABLE records ADD COLUMN links_as_given TEXT;
CREATE INDEX buckets ON records (bucket) WHERE bucket IS NOT NULL;

-- Format 1 kept its doubts as notes.
INSERT INTO facts SELECT 'ListMoved', '{}' FROM notes WHERE name = 'shifted';
INSERT INTO facts SELECT 'UnreadRows', '{"url":' || value || '}' FROM notes
    WHERE name = 'half read' AND value != 'null';
-- The same row on two pages was no doubt on a site known to have identical records.
INSERT INTO facts SELECT 'AmbiguousRepeats', '{}' FROM notes WHERE name =
    CASE WHEN 'twins' IN (SELECT name FROM notes) THEN 'promoted' ELSE 'twins across pages' END;
DELETE FROM notes
    WHERE name IN ('shifted', 'half read', 'promoted', 'twins', 'twins across pages');

-- Its verdicts came from weaker rules, so a finished run is judged anew from its stored pages.
UPDATE notes SET value = json_set(value, '$.asked', NULL, '$.status', 'exhausted')
    WHERE name = 'finished';
"""

_STEPS = (_FORMAT_1, _FORMAT_2)
FORMAT = len(_STEPS)


def migrate(database: sqlite3.Connection, version: int) -> None:
    """Each step is one transaction, so a killed run leaves a whole file of some format."""
    for number, step in enumerate(_STEPS[version:], start=version + 1):
        database.executescript(f"BEGIN; {step} PRAGMA user_version = {number}; COMMIT;")
