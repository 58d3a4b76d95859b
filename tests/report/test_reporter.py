import json
import os
import pty
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from hwcrawl.outcome import Missing, Progress
from hwcrawl.report import words
from hwcrawl.report.extension import write_reports
from hwcrawl.report.tracker import Tracker, progress_line
from tests.report.example import entry

SPIDER = """
import asyncio, pathlib, scrapy
from hwcrawl import signals
from hwcrawl.outcome import *

class Spider(scrapy.Spider):
    name = "story"

    async def start(self):
        self.report_folder = pathlib.Path(self.report)
        send = self.crawler.signals.send_catch_log
        for n in range(5):
            progress = Progress("http://a.test", "[red]\\x1b]0;x\\x07", n * 25, 100, n, 4, 50)
            send(signals.site_progressed, progress=progress)
            await asyncio.sleep(0.1)
        self.logger.warning("a warning")
        self.logger.info("a detail")
        send(signals.site_ended, summary=Summary("http://b.test", Status.BLOCKED, "No.", 0, 1))
        whole = Summary("http://a.test", Status.COMPLETE, "All\\x1b]0;x\\x07", 100, 4, (1, 1))
        send(signals.site_ended, summary=whole, account=None)
        yield {"status": self.crawler.stats.get_value("hwcrawl/status")}
"""


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "hwcrawl.settings")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.chdir(tmp_path)
    Path("story.py").write_text(SPIDER)
    return [sys.executable, "-m", "scrapy", "runspider", "story.py", "-a", "report=out"]


def test_a_pipe_gets_plain_lines_and_no_banner(command):
    run = subprocess.run([*command, "-o", "-:jsonl"], capture_output=True, text=True, check=True)
    lines = run.stderr.splitlines()
    assert lines[0].startswith("http://a.test")
    assert "25 of about 100 items, 1 of about 4 requests (budget 50)" in lines[1]
    assert lines[2].endswith("a warning")
    assert lines[3:] == [
        "Blocked: http://b.test",
        "  No.",
        "  0 items, 1 request.",
        "Complete: http://a.test",
        "  All ]0;x ",
        "  100 items, 4 requests, coverage 100%.",
        "2 sites: 1 complete, 1 blocked. 100 items, 5 requests.",
        "Report: out/report.html",
    ]
    assert "\x1b" not in run.stderr
    assert json.loads(run.stdout) == {"status": "blocked"}
    assert sorted(path.name for path in Path("out").iterdir()) == ["report.html", "summary.json"]


def test_a_log_file_gets_the_summary_and_an_unwritable_report_is_one_error(command):
    Path("out").write_text("a file")
    subprocess.run([*command, "-s", "LOG_FILE=log"], capture_output=True, check=True)
    log = Path("log").read_text()
    assert "Complete: http://a.test" in log
    assert "could not be written" in log
    assert "Traceback" not in log


def test_a_terminal_gets_a_live_display(command):
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stderr=theirs), os.fdopen(ours, "rb", buffering=0) as terminal:
        os.close(theirs)
        shown = b""
        while b"\x1b[?25h" not in shown:  # The cursor is shown again at the end.
            shown += terminal.read(4096)
    for text in (b"[red]", b"of about 100 items", b"items/s", b"a warning", b"Complete: http"):
        assert text in shown
    assert b"\x1b]0;" not in shown


def test_summary_json_has_the_documented_shape(tmp_path):
    write_reports(tmp_path, [entry()])
    (site,) = json.loads((tmp_path / "summary.json").read_text())["sites"]
    assert list(site) == ["url", "status", "reason", "items", "requests", "coverage", "missing"]
    assert (site["status"], site["coverage"]) == ("exhausted", [0.9952, 0.9999])
    assert site["missing"][1] == {"query": "origin", "reason": "Timed out.", "count": None}


def test_a_summary_stays_short_and_never_rounds_up_to_everything():
    missing = (Missing("a=1", "Capped.", 3),) * 100
    summary = replace(entry().summary, missing=missing, reused_from="2027-01-02T12:00:00")
    lines = words.summary_lines(summary)
    assert lines[2] == "  8,790 items, 412 requests, coverage 99.5% to 99.9%."
    assert lines[8] == "  Missing: 95 more, listed in summary.json."
    assert "2027-01-02 12:00" in lines[9]


def test_time_left_ends_at_the_budget_and_the_curve_stays_small():
    progress = Progress("http://a.test", "harvesting", 0, None, 0, 50_000, 10_600)
    tracker = Tracker(progress, 0)
    for n in range(1, 10_001):
        tracker.update(replace(progress, items=n * 10, requests=n), n * 2)
    assert tracker.pace() == "5.0 items/s, about 20 min left"
    assert 200 <= len(tracker.curve) <= 400
    assert progress_line([tracker, tracker], 1).startswith("1 of 3 sites ended")
