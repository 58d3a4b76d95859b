import asyncio
import re
from datetime import date
from pathlib import Path

import pytest

import hwcrawl
from hwcrawl.api import _where
from hwcrawl.sandbox.site import serve
from hwcrawl.where import Condition, conditions
from tests.cli.commands import small_site
from tests.project.test_manual import root as flights  # noqa: F401

FULL_SPEED = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": False}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_twice_inside_a_running_event_loop(capsys):
    async def cell(url):
        whole = hwcrawl.harvest(url, FULL_SPEED, state=Path("kept"), limit=None)
        assert "Complete" in capsys.readouterr().err
        return whole, hwcrawl.harvest(url, FULL_SPEED, where={"size": (10, 19)}, progress=False)

    with serve(small_site(25)) as url:
        whole, part = asyncio.run(cell(url))
    assert capsys.readouterr().err == ""
    assert (whole.status, whole.coverage, whole.missing) == ("complete", (1, 1), [])
    assert sorted(int(record["Size"]) for record in whole) == list(range(25))
    frame = part.to_pandas()
    assert (frame["Size"].sum(), frame["Record"].dtype) == (sum(range(10, 20)), "string")


def test_a_blocked_site_raises_with_its_reason():
    def app(environ, start_response):
        start_response("200 OK", [("Content-Type", "text/plain")])
        return [b"User-agent: *\nDisallow: /"]

    with serve(app) as url, pytest.raises(hwcrawl.HarvestError, match=r"robots\.txt") as raised:
        hwcrawl.harvest(url, FULL_SPEED)
    assert (raised.value.status, len(raised.value.result.to_pandas())) == ("blocked", 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"limt": 5}, "Did you mean 'limit'"), ({"settings": {"DOWNLOAD_DELAY": "1s"}}, "a number")],
)
def test_a_mistake_raises_before_any_request(arguments, message):
    site = small_site()
    with serve(site) as url, pytest.raises(hwcrawl.UsageError, match=message):
        hwcrawl.harvest(url, **arguments)
    assert site.visits == []


def test_where_as_a_dict_keeps_each_value_whole():
    where = _where({"name": "A&B=5%20", "on": (date(2024, 1, 31), None), "n": (0, 5)})
    expected = [("n", "0..5"), ("name", "A&B=5%20"), ("on", "2024-01-31..")]
    assert conditions(where) == tuple(Condition(*pair) for pair in expected)


@pytest.mark.deployed
def test_the_manuals_examples(flights):  # noqa: F811
    page = (Path(__file__).parents[1] / "docs/python.md").read_text()
    names = {}
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code.replace("https://example.org/", flights), names)
    assert names["table"]["Date"].dt.year.unique().tolist() == [2013]
    assert 0 < len(names["result"]) < len(names["table"])
    assert Path("flights.xlsx").exists()


@pytest.mark.deployed
def test_a_jupyter_kernel_shows_progress_and_goes_on_after_an_interruption():
    from jupyter_client.manager import start_new_kernel

    site, messages = small_site(300), []

    def app(environ, start_response):
        if len(site.visits) == 20:
            kernel.interrupt_kernel()
        return site(environ, start_response)

    def run(code):
        return client.execute_interactive(code, output_hook=messages.append, timeout=120)["content"]

    kernel, client = start_new_kernel()
    try:
        with serve(app) as url:
            slowly = FULL_SPEED | {"DOWNLOAD_DELAY": 0.1}
            first = run(f"import hwcrawl; hwcrawl.harvest({url!r}, {slowly})")
            second = run(f"result = hwcrawl.harvest({url!r}, {FULL_SPEED}); result")
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    assert (first["ename"], second["status"]) == ("KeyboardInterrupt", "ok")
    shown = "".join(message["content"].get("text", "") for message in messages)
    assert re.search(r"\r[^\n]*of about 300 items.*Interrupted.*Complete", shown, re.DOTALL)
    [value] = (m["content"]["data"] for m in messages if m["msg_type"] == "execute_result")
    assert value["text/plain"].startswith("<HarvestResult: 300 records, complete.")
