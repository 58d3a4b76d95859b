"""The installed command against ASP.NET Web Forms, as Mono implements it."""

import json
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from tests.awkward.court import cases
from tests.awkward.test_cascades import PLACES
from tests.cli.commands import FULL_SPEED, run

pytestmark = pytest.mark.webforms
HERE = Path(__file__).parent
ROWS = [(c.number, c.party, *PLACES[n % len(PLACES)]) for n, c in enumerate(cases(137))]


@pytest.fixture(scope="module")
def register(tmp_path_factory):
    """The application's address, and the file in which it notes a login or a deletion."""
    folder = tmp_path_factory.mktemp("webforms")
    (folder / "cases.tsv").write_text("".join("\t".join(row) + "\n" for row in ROWS))
    app = shutil.copytree(HERE / "app", folder / "app")
    (app / "bin").mkdir()
    host = app / "bin/Host.exe"
    subprocess.run(["mcs", "-r:System.Web", f"-out:{host}", HERE / "Host.cs"], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    with subprocess.Popen(["mono", host, app, port], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline() == "ready\n"
            yield f"http://127.0.0.1:{port}/", folder / "changes.log"
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("page", "status"),
    [
        pytest.param("Grid.aspx?count=0", "complete", id="a window of page numbers"),
        pytest.param("Grid.aspx?pager=0&link=1", "complete", id="arrows, and a link to search"),
        pytest.param("Grid.aspx?cap=50&session=1", "complete", id="a cap, and the session"),
        pytest.param("Grid.aspx?chain=1&cap=20&party=0", "complete", id="three lists"),
        pytest.param("Grid.aspx?chain=1&needs_town=1", "exhausted", id="a validator"),
        pytest.param("List.aspx?cap=50", "complete", id="ListView and DataPager"),
        pytest.param("Panel.aspx?cap=50", "complete", id="DataGrid in an UpdatePanel"),
    ],
)
def test_every_record_is_got_and_nothing_is_changed(register, tmp_path, page, status):
    root, changes = register
    words = "-O", "out.json", "--report", ".", "--render", "never", *FULL_SPEED
    lanes = "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=4"
    done = run("hwcrawl", "harvest", root + page, *words, *lanes, cwd=tmp_path)
    [summary] = json.loads((tmp_path / "summary.json").read_text())["sites"]
    assert (summary["status"], summary["missing"]) == (status, []), done.stdout
    items = json.loads((tmp_path / "out.json").read_text())
    assert sorted((i["Number"], i["State"]) for i in items) == [(r[0], r[2]) for r in ROWS]
    assert not changes.exists()
