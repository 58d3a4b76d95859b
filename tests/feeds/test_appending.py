import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwcrawl.feeds.merge import merged
from hwcrawl.outcome import UsageError
from tests.feeds.exporting import SOURCE, export, open_feeds, read_csv, record

READABLE = ["out.csv", "out.json", "out.jsonl", "out.sqlite", "out.parquet"]


def read(path):
    feeds = open_feeds(path)
    with path.open("rb") as file:
        rows = feeds.exporters[path.suffix[1:]](None).read(file)
        return [{name: value for name, value in row.items() if value} for row in rows]


@pytest.mark.parametrize("name", READABLE)
def test_appending_adds_only_what_is_new_and_widens_old_rows(tmp_path, name):
    path = tmp_path / name
    export(path, [record(1, a="x"), record(2, a="007")], "append")
    elsewhere = record(1, a="z", _source="https://example.net/")
    again = [record(2, a="changed", b="more", _fetched_at="later"), record(3, b="y"), elsewhere]
    for _ in range(2):
        assert export(path, again, "append")
        assert read(path) == [record(1, a="x"), record(2, a="007", b="more"), *again[1:]]


@pytest.mark.parametrize("name", READABLE)
def test_items_without_an_id_are_compared_by_their_content(tmp_path, name):
    path = tmp_path / name
    first = record(1, _id=None, value="=1", seen=2, tags=["a"], _query="a")
    export(path, [first], "append")
    again = [{**first, "_query": "b", "_fetched_at": "now"}, {"value": "new", "seen": 0.5}]
    export(path, again, "append")
    assert [row.get("_query") for row in read(path)] == ["a", None]


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.integers(0, 4)), st.lists(st.integers(0, 4)))
def test_identical_rows_are_kept_as_often_as_either_run_had_them(old, new):
    rows = merged([{"n": n} for n in old], [{"n": n} for n in new])
    numbers = [row["n"] for row in rows]
    assert numbers[: len(old)] == old
    assert all(numbers.count(n) == max(old.count(n), new.count(n)) for n in range(5))


def test_json_stays_one_array(tmp_path):
    path = tmp_path / "out.json"
    path.write_text("\ufeff" + json.dumps([record(1)], indent=4), "utf-8")
    export(path, [record(1), record(2)], "append")
    assert json.loads(path.read_text("utf-8")) == [record(1), record(2)]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_csv_saved_by_a_spreadsheet_keeps_its_users_changes(tmp_path, delimiter):
    path = tmp_path / "out.csv"
    lines = ["name|_id|_source|checked||", f'"é, edited"|r1|{SOURCE}|yes||', "|||||", " ", ""]
    path.write_text("\r\n".join(lines).replace("|", delimiter), "utf-8")
    export(path, [record(1, name="é"), record(2, name="b")], "append")
    rows = [(row["name"], row["checked"], row["_id"]) for row in read_csv(path)]
    assert rows == [("é, edited", "yes", "r1"), ("b", "", "r2")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("out.csv", "name,_id,_source\né,r1,s\n".encode("cp1252"), "not in utf-8"),
        ("out.csv", "name,_id,_source\n".encode("utf-16"), "not in utf-8"),
        ("out.csv", b"My trees,,\nname,_id,_source\n", "line 2: '_id' is in a column"),
        ("out.csv", b"a,a,_source\n1,2,s\n", "two columns are named 'a'"),
        ("out.csv", b'a,_source\n"open,s\n', "line 2"),
        ("out.csv", b"_id,_source\n1.23457E+15,s\n", "rounded the _id"),
        ("out.csv", b"name,size\noak,3\n", "no _source column"),
        ("out.json", b'[{"a": 1},', "line 1 column 11"),
        ("out.json", b'{"a": 1}', "JSON array"),
        ("out.jsonl", b'{"a": 1}\n{"a"', "line 2"),
        ("out.sqlite", b"plain text", "not a database"),
        ("out.parquet", b"plain text", "Parquet"),
        ("out.xlsx", b"PK", "cannot be read back"),
        ("out.xml", b"<items/>", "cannot be read back"),
    ],
)
def test_a_file_that_would_lose_something_is_refused_at_the_start(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match=f"cannot append to .*{name}: .*{cause}"):
        open_feeds(tmp_path / name, "append")


def test_a_database_with_its_users_own_table_is_refused(tmp_path):
    export(tmp_path / "out.db", [record(1)])
    with closing(sqlite3.connect(tmp_path / "out.db")) as database:
        database.execute("CREATE TABLE notes (text)")
    with pytest.raises(UsageError, match="table 'notes' would be lost"):
        open_feeds(tmp_path / "out.db", "append")


def test_a_file_whose_id_column_was_deleted_is_left_alone(tmp_path, caplog):
    path = tmp_path / "out.csv"
    path.write_text(f"name,_source\na,{SOURCE}\n")
    assert not export(path, [record(1, name="a")], "append")
    assert path.read_text() == f"name,_source\na,{SOURCE}\n"
    assert "no _id column" in caplog.text
    assert "Traceback" not in caplog.text
    assert list(tmp_path.iterdir()) == [path]
