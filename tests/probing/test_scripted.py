from types import SimpleNamespace
from unittest.mock import AsyncMock
from urllib.parse import parse_qsl

import pytest

from hwcrawl.forms import find_searches
from hwcrawl.probing import scripted
from hwcrawl.probing.scripted import shadowed_fields
from tests.crawl.harness import crawl
from tests.forms.pages import page


@pytest.mark.parametrize(("hidden", "suspects"), [("titles", []), ("titles_state", ["titles"])])
def test_a_checkboxs_own_hidden_default_is_no_scripts_copy(hidden, suspects):
    response = page(
        f"""<script src=a.js></script><form action=/search><input type=search name=q>
        <input type=hidden name={hidden} value="">
        <label><input type=checkbox name=titles value=1> Search titles only</label>
        <button>Search</button></form>"""
    )
    [search] = find_searches(response)
    source = SimpleNamespace(
        is_rendered=False, start_page=response, hidden=search.form.hidden, fields=search.fields
    )
    context = SimpleNamespace(arguments=SimpleNamespace(render="auto", where=()))
    assert [field.name for field in shadowed_fields(context, source, search.fields)] == suspects


def register_with_a_drawn_menu(total, cap):
    form = """<script src=a.js></script><form action=/search><label>Name <input name=name></label>
        <div role=combobox>Any kind</div><input type=hidden name=kind>
        <button>Search</button></form>"""

    def app(environ, start_response):
        given = dict(parse_qsl(environ["QUERY_STRING"]))
        name, number = given.get("name", ""), int(given.get("page", 1))
        found = [n for n in range(total) if name in f"Tree {n}"]
        listed = found[:cap][10 * number - 10 :]
        rows = "".join(f"<tr><td>T{1000 + n}<td>Tree {n}" for n in listed[:10])
        link = f"<a href='/search?name={name}&kind=&page={number + 1}'>Next</a>" * bool(listed[10:])
        results = f"<p>{len(found)} results</p><table><tr><th>Code<th>Name{rows}</table>{link}"
        start_response("200 OK", [("Content-Type", "text/html")])
        return [f"<main>{form}{results * bool(environ['QUERY_STRING'])}</main>".encode()]

    return app


@pytest.mark.parametrize(
    ("total", "cap", "is_wanted"), [(37, 99, False), (37, 20, True), (50, 99, True)]
)
def test_no_browser_is_started_for_a_control_that_a_whole_list_makes_needless(
    tmp_path, monkeypatch, total, cap, is_wanted
):
    monkeypatch.setattr(scripted, "_in_browser", browser := AsyncMock(return_value=None))
    crawl(register_with_a_drawn_menu(total, cap), tmp_path, render="auto", limit=1)
    assert browser.called == is_wanted
