import errno
import gzip
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from hwcrawl.feeds import extension
from hwcrawl.feeds.csv import CsvExporter
from hwcrawl.feeds.extension import source_name
from hwcrawl.outcome import UsageError
from tests.feeds.exporting import export, open_feeds, read_csv, record

NAMES = [f"out.{end}" for end in ("csv", "json", "jsonl", "xml", "sqlite", "xlsx", "parquet")]


@pytest.mark.parametrize("name", NAMES)
def test_a_run_that_gets_nothing_makes_a_file_but_never_replaces_data(tmp_path, name):
    path = tmp_path / "new" / name
    assert export(path, [])
    assert path.exists()
    export(path, [record(1)])
    before = path.read_bytes()
    assert export(path, [])
    assert path.read_bytes() == before != b""


def test_nothing_on_disk_changes_until_the_close(tmp_path):
    path = tmp_path / "out.jsonl"
    path.write_text("old")
    (tmp_path / ".out.jsonl.part").write_text("left by a killed run")

    def items():
        before = {file: file.read_text() for file in tmp_path.iterdir()}
        yield from (record(n) for n in range(1000))
        assert {file: file.read_text() for file in tmp_path.iterdir()} == before

    export(path, items())
    assert list(tmp_path.iterdir()) == [path]
    assert len(path.read_text().splitlines()) == 1000


@pytest.mark.parametrize("step", ["export_item", "write"])
def test_a_full_disk_fails_the_run_and_keeps_the_old_file(tmp_path, monkeypatch, caplog, step):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "out.csv"
    path.write_text("old")
    monkeypatch.setattr(CsvExporter, step, fail)
    assert not export(path, [record(1), record(2)])
    assert path.read_text() == "old"
    assert caplog.text.count("No space left") == 1


def test_a_link_stays_a_link_and_permissions_stay(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    export(link, [record(1)])
    assert link.is_symlink()
    assert (read_csv(real), real.stat().st_mode & 0o777) == ([record(1)], 0o640)


def test_a_fifo_is_written_to_and_not_replaced(tmp_path):
    path = tmp_path / "pipe.jsonl"
    os.mkfifo(path)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(path.read_text)
        export(path, [record(1)])
    assert json.loads(received.result()) == record(1)
    assert path.is_fifo()


def test_an_open_descriptor_is_a_stream_even_if_it_leads_to_a_file(tmp_path):
    with (tmp_path / "log").open("a+") as log:
        print("earlier", file=log, flush=True)
        export(f"/dev/fd/{log.fileno()}", [{"a": 1}], format="jsonl")
        log.seek(0)
        assert log.read() == 'earlier\n{"a": 1}\n'


def test_runs_that_append_at_once_lose_nothing(tmp_path):
    path = tmp_path / "out.csv"
    runs = [[record(f"{run}-{n}") for n in range(200)] for run in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda items: export(path, items, "append"), runs))
    assert len({row["_id"] for row in read_csv(path)}) == 800


def test_postprocessing_still_works(tmp_path):
    plugins = ["scrapy.extensions.postprocessing.GzipPlugin"]
    export(tmp_path / "out.gz", [{"a": "é"}], format="csv", postprocessing=plugins)
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()) == "\ufeffa\r\né\r\n".encode()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("folder.csv", "it is a folder"),
        ("file/out.csv", "Not a directory"),
        ("x" * 300 + ".csv", "too long"),
        ("%(town)s.csv", "unknown placeholder 'town'"),
        ("out.doc", "format or storage is not available"),
    ],
)
def test_a_feed_that_cannot_be_written_is_refused_at_the_start(tmp_path, name, cause):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match=cause):
        open_feeds(tmp_path / name)


def test_a_missing_library_is_named_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(extension, "find_spec", lambda name: None)
    with pytest.raises(UsageError, match="pip install pyarrow"):
        open_feeds(tmp_path / "out.parquet")


def test_each_site_can_have_a_feed_with_its_own_columns(tmp_path):
    one, two = "https://example.org/search?db=1", "https://example.org/search?db=2"
    items = [{"a": "1", "_source": one}, {"b": "2", "_source": two}, {"a": "3", "_source": one}]
    export(tmp_path / "%(source)s.csv", items)
    assert {path.stem: read_csv(path) for path in tmp_path.iterdir()} == {
        source_name(one): [items[0], items[2]],
        source_name(two): [items[1]],
    }


def test_a_sites_file_name_holds_no_password_and_no_path():
    name = source_name("https://me:secret@Example.org:8080/../../etc/%2F?q=1")
    assert name[:-9] == "example-org-8080-etc-2f"
