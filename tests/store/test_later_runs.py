"""A record keeps its `_id` from run to run, and only the site can change a record."""

import sqlite3
from contextlib import closing
from html import escape
from urllib.parse import parse_qsl

import pytest

from hwcrawl.outcome import Status
from hwcrawl.store.identity_rule import hashed
from hwcrawl.store.ledger import Ledger, StoredRecord
from tests.crawl.harness import crawl
from tests.store.format1 import write_format_1
from tests.store.test_identity import NAMES, Run, row


class Permits:
    """`columns` maps each header to the field that it shows."""

    def __init__(self, count, **columns):
        self.count, self.columns, self.sign = count, columns, None
        self.asked = []

    def field(self, n, name):
        link = f'<a href="/permit?id={n}{self.sign() if self.sign else ""}">{NAMES[n]}</a>'
        return {
            "key": f"P-{7 * n + 100}",
            "link": link,
            "holder": NAMES[n],
            "town": NAMES[n % 3] + "ton",
            "fee": str(n * 131 % 977),
            "year": str(1990 + n % 5),
        }[name]

    def body(self, path, asked):
        if path == "/permit":
            is_signed = not self.sign or "sig" in asked
            return f"<dl><dt>Officer<dd>Desk {asked['id']}<dt>Signed<dd>{is_signed}</dl>"
        form = '<form><label>Holder <input name="holder"></label><button>Search</button></form>'
        if path != "/search" or not self.asked[-1]:
            return form
        text, start = asked.get("holder", ""), int(asked.get("start", 0))
        found = [n for n in reversed(range(self.count)) if text.lower() in NAMES[n].lower()]
        if not found:
            return f"{form}<p>No results found.</p>"
        head = "".join(f"<th>{header}" for header in self.columns)
        rows = "".join(
            "<tr>" + "".join(f"<td>{self.field(n, name)}" for name in self.columns.values())
            for n in found[start : start + 25]
        )
        onward = f'<a href="?holder={escape(text)}&amp;start={start + 25}">Next</a>'
        table = f"<p>{len(found)} results</p><table><tr>{head}{rows}</table>"
        return form + table + onward * (start + 25 < len(found))

    def __call__(self, environ, start_response):
        self.asked.append(environ["QUERY_STRING"])
        start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
        return [self.body(environ["PATH_INFO"], dict(parse_qsl(self.asked[-1]))).encode()]


SHAPES = {
    "link": {"Holder": "link", "Town": "town", "Fee": "fee"},
    "key": {"Permit": "key", "Holder": "holder", "Town": "town"},
    "cells": {"Holder": "holder", "Town": "town", "Fee": "fee"},
}
every_shape = pytest.mark.parametrize("columns", SHAPES.values(), ids=SHAPES)


def ids(outcome):
    return set(outcome.column("_id"))


@every_shape
def test_ids_stay_when_a_register_grows_even_with_no_state(tmp_path, columns):
    small = crawl(Permits(8, **columns), tmp_path)
    grown = crawl(Permits(43, **columns), tmp_path, fresh=True)
    assert "35 new, 0 changed, 0 gone" in grown.summary.reason
    assert ids(small) < ids(grown) == ids(crawl(Permits(43, **columns), tmp_path / "other"))


@every_shape
def test_renamed_moved_and_further_columns_are_no_changes(tmp_path, columns):
    first = crawl(Permits(33, **columns), tmp_path)
    renamed = {f"{header} name": field for header, field in reversed(columns.items())}
    crawl(Permits(33, Year="year", Code="key", **renamed), tmp_path, fresh=True, budget=1)
    again = crawl(Permits(33, Year="year", **renamed, Code="key"), tmp_path, fresh=True)
    assert ids(again) == ids(first)
    assert "0 new, 0 changed, 0 gone" in again.summary.reason


@pytest.mark.parametrize("details", [False, True])
def test_correcting_a_column_is_no_change(tmp_path, details):
    crawl(site := Permits(12, **SHAPES["link"]), tmp_path, details=details)
    (file := tmp_path / "site.toml").write_text('[results.columns]\nTown = "./td[3]"\nFee = ""')
    again = crawl(site, tmp_path, site=file, details=details, fresh=True)
    assert again.column("Town") == sorted(site.field(n, "fee") for n in range(12))
    assert "0 new, 0 changed, 0 gone" in again.summary.reason


def test_a_signed_link_is_fetched_as_given_and_is_no_change(tmp_path):
    site = Permits(33, **SHAPES["link"])
    site.sign = lambda: f"&sig={len(site.asked)}"
    first = crawl(site, tmp_path, details=True)
    assert first.column("Signed") == ["True"] * 33
    for _ in range(2):
        again = crawl(site, tmp_path, details=True, fresh=True)
        assert ids(again) == ids(first)
        assert "0 new, 0 changed, 0 gone" in again.summary.reason


@pytest.mark.parametrize("fresh", [False, True])
@pytest.mark.parametrize("parts", [("Party",), ("Number", "Party", "Court", "Filed")])
def test_ids_of_format_1_stay_though_another_rule_would_be_chosen(tmp_path, parts, fresh):
    site, path = write_format_1(tmp_path)
    with closing(sqlite3.connect(path)) as database, database:
        database.create_function("hashed", -1, hashed)
        values = ", ".join(f"json_extract(cells, '$.{name}')" for name in parts)
        old = {id_ for (id_,) in database.execute(f"SELECT hashed({values}) FROM records")}
        database.execute(f"UPDATE records SET id = hashed({values})")
    assert old < ids(crawl(site, tmp_path, fresh=fresh))


def test_a_link_that_multiplied_records_in_format_1_does_so_no_more(tmp_path):
    with closing(Ledger(tmp_path / "ledger.sqlite")) as ledger:
        rows = [row(n, "link", f"&search={search}") for search in (4, 9) for n in range(20)]
        ledger.add_records(StoredRecord(hashed(r.url), r.url, r.cells, "", "", "") for r in rows)
        run = Run(ledger, rows)
        ledger.forget_readings()
        ids = [hashed(each.url) for each in rows[:20]]
        assert run.read(rows[:20]) == run.read(rows[20:], q="oak") == ids


def garbled(data):
    return data[:8192] + bytes(len(data) - 8192)


@pytest.mark.parametrize("fresh", [False, True])
@pytest.mark.parametrize("damage", [lambda data: b"text" * 999, lambda data: data[:9000], garbled])
def test_a_damaged_ledger_is_named_and_set_aside(tmp_path, caplog, damage, fresh):
    crawl(site := Permits(33, **SHAPES["key"]), tmp_path)
    (path,) = tmp_path.rglob("ledger.sqlite")
    path.write_bytes(damaged := damage(path.read_bytes()))
    path.with_name("ledger-until-2020.sqlite").write_bytes(damaged)
    again = crawl(site, tmp_path, fresh=fresh)
    assert (again.summary.status, len(again.items)) == (Status.COMPLETE, 33)
    assert f"{path} is damaged" in caplog.text
    assert [kept.read_bytes() for kept in tmp_path.rglob("ledger-damaged-*.sqlite")] == [damaged]
