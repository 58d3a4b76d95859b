import random
import re

import pytest

from hwcrawl.forms import FormLimitError, dom, find_searches, leads, read_forms, refusals
from hwcrawl.forms.limits import MAX_CONTROLS, MAX_DEPTH, MAX_OPTIONS
from hwcrawl.forms.prune import prune
from tests.forms.gallery import OTHERS, SEARCHES
from tests.forms.pages import page, random_form


def submissions(html):
    requests = [form.request() for form in read_forms(page(html))]
    return [(request.url, request.body) for request in requests]


def test_pruning_never_changes_a_submission(monkeypatch):
    rng = random.Random(0)
    pages = [re.sub("</?template>", "", random_form(rng) + random_form(rng)) for _ in range(100)]
    pruned = [submissions(html) for html in pages]
    assert sum(len(prune(html)) < len(html) for html in pages) > 30
    monkeypatch.setattr(dom, "prune", str)
    assert [submissions(html) for html in pages] == pruned


def test_a_long_result_list_is_not_parsed():
    rows = "<tr><td><a href=/r>record</a></td></tr>\n" * 5000
    html = f"<form><input name=q><table>{rows}</table><input name=page></form>{'<p>text' * 5000}"
    assert len(prune(html)) < 2500
    assert submissions(html)[0][0].endswith("?q=&page=")


def test_damaged_pages_never_crash_the_readers():
    rng = random.Random(1)
    sources = [*SEARCHES.values(), *(html for _, html in OTHERS.values())]
    found = 0
    for _ in range(300):
        pieces = re.split("(?=<)", rng.choice(sources) + rng.choice(sources) + random_form(rng))
        for _ in range(6):
            place = rng.randrange(len(pieces))
            pieces[place] = rng.choice(pieces)[: rng.choice((4, 12, 500, 500))]
        response = page("".join(pieces))
        searches = find_searches(response)
        refused = {refusal.form for refusal in refusals(response)}
        assert refused.isdisjoint(search.form for search in searches)
        leads(response)
        for search in searches:
            found += 1
            search.request(search.blank)
    assert found > 50


@pytest.mark.parametrize(
    ("html", "what"),
    [
        ("<div>" * (MAX_DEPTH + 1) + "<input>", "levels of nesting"),
        ("<input>" * (MAX_CONTROLS + 1), "controls"),
        ("<select>" + "<option>" * (MAX_OPTIONS + 1), "options"),
        ("<input " + " ".join(f"a{n}" for n in range(2000)) + ">", "attributes"),
    ],
    ids=["nesting", "controls", "options", "attributes"],
)
def test_pages_past_a_limit_are_refused(html, what):
    with pytest.raises(FormLimitError, match=what):
        read_forms(page(f"<form>{html}"))
