"""What only the installed command and a real socket can show."""

import json
import resource
import subprocess
import threading
from functools import partial

import pytest

from hwcrawl.outcome import Status
from hwcrawl.sandbox.site import serve
from tests.awkward.court import Court
from tests.cli.commands import BIN, ENVIRONMENT, FULL_SPEED, run


def ending(folder):
    (summary,) = json.loads((folder / "report/summary.json").read_text())["sites"]
    return summary


def numbers(folder):
    lines = (folder / "out.jsonl").read_text().splitlines()
    return sorted(json.loads(line)["Number"] for line in lines)


def harvest(root):
    return ["harvest", f"{root}search", "-O", "out.jsonl", "--report", "report", *FULL_SPEED]


@pytest.mark.deployed
def test_passing_faults_are_retried_a_block_stops_and_a_lasting_fault_is_missing(tmp_path):
    site, over = Court(has_dates=False), threading.Event()
    site.controls = lambda: '<input name="party" aria-label="Keywords">'
    site.matches = lambda asked: [] if asked["party"] else site.cases
    faults = {"2": ["500"], "3": ["cut"], "4": ["silence"], "6": ["captcha"], "9": ["cut"] * 99}

    def app(environ, start_response):
        pending = faults.get(environ["QUERY_STRING"].partition("page=")[2])
        fault = pending.pop() if pending else None
        if fault == "silence":
            over.wait(60)
        if fault in (None, "silence"):
            return site(environ, start_response)
        length = [("Content-Length", "9999")] * (fault == "cut")
        start_response("500 Error" if fault == "500" else "200 OK", length)
        return [b"<html><h1>Are you a robot?</h1>" if fault == "captcha" else b"<html><table>"]

    with serve(app) as root:
        words = [*harvest(root), "-s", "DOWNLOAD_TIMEOUT=3", "-s", "RETRY_TIMES=2"]
        assert run("hwcrawl", *words, cwd=tmp_path).returncode == 1
        over.set()
        assert (ending(tmp_path)["status"], len(numbers(tmp_path))) == (Status.BLOCKED, 50)
        assert run("hwcrawl", *words, cwd=tmp_path).returncode == 0
    assert numbers(tmp_path) == [case.number for case in site.cases[:80]]
    assert ending(tmp_path)["status"] == Status.EXHAUSTED
    (missing,) = ending(tmp_path)["missing"]
    assert missing["count"] == 7 and "broke before the reply was whole" in missing["reason"]


@pytest.mark.deployed
def test_a_full_disk_is_named_and_the_run_goes_on_afterwards(tmp_path):
    fill = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (300_000, 300_000))
    with serve(site := Court(count=207, has_dates=False)) as root:
        command = [BIN / "hwcrawl", *harvest(root)]
        options = {"cwd": tmp_path, "env": ENVIRONMENT, "capture_output": True, "text": True}
        full = subprocess.run(command, preexec_fn=fill, **options)
        assert full.returncode == 1 and "Traceback" not in full.stderr
        assert "disk may be full" in ending(tmp_path)["reason"]
        assert 0 < len(numbers(tmp_path)) < 207
        assert subprocess.run(command, **options).returncode == 0
    assert numbers(tmp_path) == [case.number for case in site.cases]
    searches = [repr(visit) for visit in site.visits if visit.fields]
    unsaved, shift_checks = 1, 4
    assert len(searches) - len(set(searches)) <= unsaved + shift_checks


def test_inspect_shows_its_findings_and_never_the_users_secrets(tmp_path):
    secret = "s3cr3t-of-ours"
    own = tmp_path / "own.toml"
    own.write_text(f'[cookies]\nkey = "{secret}"\n[headers]\nX-Key = "{secret}"\n')
    (work := tmp_path / "work").mkdir()
    with serve(site := Court(cap=30)) as root:
        words = [f"{root}search", "--site", own, "-O", "out.csv", "-L", "DEBUG", *FULL_SPEED]
        result = run("hwcrawl", "inspect", *words, cwd=work)
    assert result.returncode == 0
    assert all(visit.cookies == {"key": secret} for visit in site.visits if visit.fields)
    for finding in (
        "87 records",
        "10 records a page, by links",
        " requests, or ",
        'court ("Court"): choice, filters the column Court (equal)',
        f"Party: {site.cases[0].party}",
    ):
        assert finding in result.stdout
    assert len(list(work.glob("*.toml"))) == 1
    written = b"".join(path.read_bytes() for path in work.rglob("*") if path.is_file())
    assert secret not in result.stdout + result.stderr + written.decode("latin-1")
