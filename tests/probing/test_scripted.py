from types import SimpleNamespace

import pytest

from hwcrawl.forms import find_searches
from hwcrawl.probing.scripted import shadowed_fields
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
