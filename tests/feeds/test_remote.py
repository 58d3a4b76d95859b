"""Feeds in one of Scrapy's remote storages: a real FTP server on loopback."""

import sqlite3
import threading
from contextlib import closing

import openpyxl
import pyarrow.parquet
import pytest

from hwcrawl.outcome import UsageError
from hwcrawl.sandbox.site import serve
from tests.cli.commands import FULL_SPEED, run, small_site
from tests.feeds.exporting import open_feeds, read_csv


@pytest.fixture
def ftp(tmp_path):
    """The address of a server that keeps its files in `tmp_path`."""
    from pyftpdlib.authorizers import DummyAuthorizer
    from pyftpdlib.handlers import FTPHandler
    from pyftpdlib.servers import FTPServer

    class Handler(FTPHandler):
        authorizer = DummyAuthorizer()

    Handler.authorizer.add_user("reader", "secret", str(tmp_path), perm="elrwam")
    server, done = FTPServer(("127.0.0.1", 0), Handler), threading.Event()

    def work():
        while not done.is_set():
            server.serve_forever(timeout=0.01, blocking=False, handle_exit=False)

    (thread := threading.Thread(target=work)).start()
    yield f"ftp://reader:secret@127.0.0.1:{server.address[1]}"
    done.set()
    thread.join()
    server.close_all()


@pytest.mark.deployed
def test_each_format_arrives_whole(ftp, tmp_path):
    feeds = [f"-O{ftp}/out.{kind}" for kind in ("csv", "sqlite", "xlsx", "parquet")]
    with serve(small_site(25)) as root:
        result = run("hwcrawl", "harvest", root, *feeds, *FULL_SPEED, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "secret" not in result.stdout + result.stderr
    folder = tmp_path
    with closing(sqlite3.connect(folder / "out.sqlite")) as database:
        in_sqlite = [size for (size,) in database.execute("select size from items")]
    header, *rows = openpyxl.load_workbook(folder / "out.xlsx").active.values
    name = next(name for name in header if name.lower() == "size")
    assert sorted(in_sqlite) == list(range(25))
    assert [row[header.index(name)] for row in rows] == in_sqlite
    assert pyarrow.parquet.read_table(folder / "out.parquet")[name].to_pylist() == in_sqlite
    assert [int(row[name]) for row in read_csv(folder / "out.csv")] == in_sqlite


@pytest.mark.parametrize("kind", ["csv", "json", "sqlite", "xlsx", "parquet"])
def test_a_remote_file_is_not_spoilt_by_appending(kind):
    ftp = "ftp://feeds.invalid"  # Feeds are only checked here; nothing connects.
    with pytest.raises(UsageError, match="with -O"):
        open_feeds(f"{ftp}/out.{kind}", "append")
    open_feeds(f"{ftp}/%(time)s.{kind}", "append")


@pytest.mark.deployed
def test_a_refused_feed_does_not_log_its_password(ftp, tmp_path):
    feed = f"-O{ftp.replace('secret', 'mistyped')}/out.csv"
    with serve(small_site(25)) as root:
        result = run("hwcrawl", "harvest", root, feed, *FULL_SPEED, cwd=tmp_path)
    assert result.returncode == 1 and "out.csv" in result.stderr
    assert "mistyped" not in result.stdout + result.stderr


@pytest.mark.deployed
def test_an_unfinished_run_replaces_no_remote_file(ftp, tmp_path):
    (tmp_path / "out.csv").write_text("old")
    with serve(small_site(300)) as root:
        words = (f"-O{ftp}/out.csv", "--budget", "20", *FULL_SPEED)
        result = run("hwcrawl", "harvest", root, *words, cwd=tmp_path)
    assert (tmp_path / "out.csv").read_text() == "old"
    assert read_csv(tmp_path / "out.partial.csv")
    assert "out.partial.csv" in result.stderr and "secret" not in result.stderr
