"""Deployment and dispatch, against real scrapyd servers that have hwcrawl only as its egg."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from functools import partial

import pytest
import requests

from hwcrawl.arguments import SPIDERS
from hwcrawl.feeds.extension import source_name
from hwcrawl.sandbox.site import serve
from tests.cli.commands import BIN, ENVIRONMENT, FULL_SPEED, run, small_site
from tests.feeds.exporting import read_csv
from tests.project.installing import bare_environment, copy_project

pytestmark = pytest.mark.deployed

FAST = FULL_SPEED[1::2]
SLOW = ("DOWNLOAD_DELAY=0.1", "AUTOTHROTTLE_ENABLED=0")


def wait_for(condition):
    deadline = time.monotonic() + 240
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if condition():
                return
        time.sleep(0.1)
    pytest.fail("It never happened.")


class Scrapyd:
    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        tools = bare_environment(folder / "environment")
        config = f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.1\nmax_proc = 2\n"
        (folder / "scrapyd.conf").write_text(config)
        self._process = subprocess.Popen(
            [tools / "python", "-m", "scrapyd", "--logfile", "scrapyd.log"],
            cwd=folder,
            env=ENVIRONMENT,
            start_new_session=True,
        )

    def deploy(self):
        wait_for(lambda: self.call("GET", "daemonstatus"))
        project = copy_project(self.folder / "project")
        with (project / "scrapy.cfg").open("a") as config:
            config.write(f"\n[deploy:node]\nurl = {self.url}\n")
        result = run("scrapyd-deploy", "node", cwd=project)
        assert f'"spiders": {len(SPIDERS)}' in result.stdout, result.stdout + result.stderr

    def call(self, method, name, **fields):
        with requests.Session() as session:
            session.trust_env = False
            url, fields = f"{self.url}/{name}.json", {"project": "hwcrawl", **fields}
            return session.request(method, url, params=fields, timeout=120).json()

    def schedule(self, spider, feed, settings=FAST, **arguments):
        settings = [*settings, f"FEEDS={json.dumps({feed: {}})}"]
        return self.call("POST", "schedule", spider=spider, setting=settings, **arguments)["jobid"]

    def wait(self, job):
        wait_for(lambda: self.call("GET", "status", job=job)["currstate"] == "finished")
        return next(self.folder.glob(f"logs/hwcrawl/*/{job}.log")).read_text()

    def status(self, report):
        return statuses(self.folder / report)[0]

    def signal(self, number):
        os.killpg(self._process.pid, number)

    def kill(self):
        """As a power cut would: the server and its jobs at once."""
        if self._process.poll() is None:
            self.signal(signal.SIGKILL)
            self._process.wait()


def statuses(folder):
    return [site["status"] for site in json.loads((folder / "summary.json").read_text())["sites"]]


@pytest.fixture(scope="module")
def start_node(tmp_path_factory):
    with ExitStack() as nodes:

        def start():
            node = Scrapyd(tmp_path_factory.mktemp("node"))
            nodes.callback(node.kill)
            node.deploy()
            return node

        yield start


@pytest.fixture(scope="module")
def node(start_node):
    return start_node()


@pytest.mark.parametrize("spider", [name for name in SPIDERS if name != "inspect"])
def test_each_spider_runs_with_its_arguments_feed_state_and_report(node, spider):
    site = small_site()
    with serve(site) as root:
        folders = {"state": f"{spider}-state", "report": f"{spider}-report"}
        log = node.wait(node.schedule(spider, f"{spider}.jsonl", url=root, budget=150, **folders))
    assert node.status(folders["report"]) in ("complete", "exhausted", "budget"), log
    items = (node.folder / f"{spider}.jsonl").read_text().splitlines()
    assert {json.loads(item)["_source"] for item in items} == {root}
    assert (node.folder / folders["report"] / "report.html").exists()
    assert any((node.folder / folders["state"]).rglob("ledger.sqlite"))
    assert len(site.visits) <= 150
    assert site.unsafe_visits == []


def test_a_wrong_argument_is_explained_in_the_jobs_log(node):
    assert "Give either url" in node.wait(node.schedule("harvest", "none.csv"))


def test_a_cancelled_job_resumes_when_scheduled_again(node):
    site = small_site(400)
    with serve(site) as root:
        job = node.schedule("harvest", "resumed.csv", SLOW, url=root, report="resumed")
        wait_for(lambda: len(site.visits) > 40)
        node.call("POST", "cancel", job=job)
        node.wait(job)
        assert node.status("resumed") == "interrupted"
        before, site.visits = site.visits, []
        node.wait(node.schedule("harvest", "resumed.csv", url=root, report="resumed"))
    assert node.status("resumed") == "complete"
    assert len(read_csv(node.folder / "resumed.csv")) == 400
    assert len([visit for visit in site.visits if visit.fields and visit in before]) <= 2


def dispatch_command(folder, urls, nodes, settings):
    (folder / "sites.txt").write_text("\n".join(urls))
    words = [f"--node={node.url}" for node in nodes] + [f"-s{setting}" for setting in settings]
    return [BIN / "hwcrawl", "dispatch", "sites.txt", "--patience=2", *words]


def test_dispatch_keeps_a_host_on_one_node_and_gathers_everything(node, start_node, tmp_path):
    nodes = [node, start_node()]
    with ExitStack() as stack:
        roots = [stack.enter_context(serve(small_site())) for _ in range(3)]
        urls = [*roots, *(root + "search" for root in roots), roots[0] + "no-such-page"]
        result = run(*dispatch_command(tmp_path, urls, nodes, FAST), cwd=tmp_path)
    assert statuses(tmp_path / "dispatch") == ["complete"] * 6 + ["failed"], result.stderr
    assert result.returncode == 1
    assert "of 7 sites ended" in result.stderr
    homes = []
    for url in urls[:6]:
        name = f"{source_name(url)}.csv"
        assert len(read_csv(tmp_path / "dispatch" / name)) == 60
        [home] = (n for n in nodes if (n.folder / "logs/hwcrawl/feeds" / name).exists())
        homes.append(home)
    assert homes[:3] == homes[3:]


def test_dispatch_moves_the_jobs_of_a_dead_node(start_node, tmp_path):
    nodes, site = [start_node(), start_node()], small_site(200)
    with serve(site) as root:
        command = dispatch_command(tmp_path, [root], nodes, SLOW)
        with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT) as process:
            wait_for(lambda: len(site.visits) > 3)
            [busy] = (node for node in nodes if node.call("GET", "listjobs")["running"])
            busy.kill()
    assert (process.returncode, statuses(tmp_path / "dispatch")) == (0, ["complete"])
    assert len(read_csv(tmp_path / "dispatch" / f"{source_name(root)}.csv")) == 200


def test_a_dead_node_that_comes_back_gives_up_the_job_that_moved(node, start_node, tmp_path):
    nodes, site = [node, start_node()], small_site(400)
    with serve(site) as root:
        command = dispatch_command(tmp_path, [root], nodes, SLOW)
        with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT) as process:
            wait_for(lambda: len(site.visits) > 3)
            other, dead = sorted(
                nodes, key=lambda node: len(node.call("GET", "listjobs")["running"])
            )
            [job] = dead.call("GET", "listjobs")["running"]
            dead.signal(signal.SIGSTOP)
            try:
                wait_for(lambda: other.call("GET", "listjobs")["running"])
            finally:
                dead.signal(signal.SIGCONT)
            assert "Interrupted" in dead.wait(job["id"])
    assert (process.returncode, statuses(tmp_path / "dispatch")) == (0, ["complete"])
    assert len(read_csv(tmp_path / "dispatch" / f"{source_name(root)}.csv")) == 400


def test_ctrl_c_cancels_the_dispatched_jobs_and_the_same_command_goes_on(node, tmp_path):
    site = small_site(400)
    with serve(site) as root:
        command = dispatch_command(tmp_path, [root], [node], SLOW)
        # A test run that was started in the background hands down an ignored SIGINT.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT, preexec_fn=heed) as process:
            wait_for(lambda: len(site.visits) > 3)
            [job] = node.call("GET", "listjobs")["running"]
            process.send_signal(signal.SIGINT)
        assert (process.returncode, statuses(tmp_path / "dispatch")) == (130, ["interrupted"])
        assert "Interrupted" in node.wait(job["id"])
        result = run(*dispatch_command(tmp_path, [root], [node], FAST), cwd=tmp_path)
    assert (result.returncode, statuses(tmp_path / "dispatch")) == (0, ["complete"])
