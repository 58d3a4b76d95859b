"""A page's request, learned from what it sent for each control."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy import Request
from scrapy.http import JsonRequest

from hwcrawl.forms import FormError
from hwcrawl.sources.handover.edits import edited, edits_between, is_within
from hwcrawl.sources.handover.numbered import listed_parts
from hwcrawl.sources.handover.template import RequestTemplate, Rule, with_patterns
from hwcrawl.sources.slots import parts_of

URL = "http://a.test/api"
leaves = st.integers(0, 3) | st.sampled_from("ab")
keys = st.sampled_from("xyz")
trees = st.recursive(leaves, lambda t: st.lists(t, max_size=3) | st.dictionaries(keys, t))


def learned(blank, trials, conjunction=None, date_format=""):
    """`trials` has, for each control, the text that was entered and the request that followed."""
    rules = []
    for name, (text, sent) in trials.items():
        edits = edits_between(listed_parts(blank), listed_parts(sent))
        patterned = [
            edit._replace(content=with_patterns(edit.content, {name: text}, date_format))
            for edit in edits
        ]
        rules.append(Rule((name,), patterned))
    return RequestTemplate(blank, {name: [""] for name in trials}, rules, conjunction)


def body(data):
    return JsonRequest(URL, data=data)


@settings(derandomize=True, database=None, deadline=None)
@given(trees, trees)
def test_the_edits_between_two_requests_make_the_second(before, after):
    before, after = {"json": before}, {"json": after}
    made = edited(before, edits_between(before, after))
    assert is_within(made, after)
    assert is_within(after, made)


@pytest.mark.parametrize(
    ("tried", "sent", "entered", "written"),
    [
        ("zq", "%zq%", "a\\1", "%a\\1%"),
        ("zq", "title:zq", "", "old"),
        ("1701", 1701, "-5", -5),
        ("Oak", ["kind:oak"], "Elm", ["kind:elm"]),
        ("2", "1798866201", "3", "1798866201"),
    ],
)
def test_a_value_is_spelt_as_the_page_spelt_it(tried, sent, entered, written):
    template = learned(body({"v": "old"}), {"box": (tried, body({"v": sent}))})
    assert parts_of(template.request_for({"box": [entered]}))["json"] == {"v": written}


def test_a_date_is_rewritten_as_the_page_does():
    sent = Request(f'{URL}?state={{"day":"2011-03-23T00:00","ms":1300838400000}}')
    template = learned(Request(URL), {"day": ("23.03.2011", sent)}, date_format="%d.%m.%Y")
    expected = Request(f'{URL}?state={{"day":"1970-01-02T00:00","ms":86400000}}')
    assert parts_of(template.request_for({"day": ["02.01.1970"]})) == parts_of(expected)
    with pytest.raises(FormError):
        template.request_for({"day": ["1970-01-02"]})


@pytest.mark.parametrize(
    ("blank", "kind", "size", "conjunction", "both"),
    [
        ({}, {"f": [["k=zq"]]}, {"f": ["n>=77"]}, None, {"f": [["k=ash"], "n>=5"]}),
        (
            {"f": []},
            {"f": [{"k": "zq"}]},
            {"f": [{"n": 77}]},
            None,
            {"f": [{"k": "ash"}, {"n": 5}]},
        ),
        ({}, {"f": "k eq 'zq'"}, {"f": "n ge 77"}, " and ", {"f": "k eq 'ash' and n ge 5"}),
        ({"f": "on"}, {"f": "on,k:zq"}, {"f": "on,n:77"}, None, {"f": "on,k:ash,n:5"}),
    ],
)
def test_two_controls_share_a_filter(blank, kind, size, conjunction, both):
    trials = {"kind": ("zq", body(kind)), "size": ("77", body(size))}
    request = learned(body(blank), trials, conjunction).request_for(
        {"kind": ["ash"], "size": ["5"]}
    )
    assert parts_of(request)["json"] == both


@pytest.mark.parametrize(
    ("blank", "kind", "size", "both"),
    [
        (
            "p=1",
            "f[0][on]=k&f[0][is]=zq&p=1",
            "f[0][on]=n&f[0][is]=77&p=1",
            "f[0][on]=k&f[0][is]=ash&f[1][on]=n&f[1][is]=5&p=1",
        ),
        (
            "w[all][0].s=open",
            "w[all][0].s=open&w[all][1].k=zq",
            "w[all][0].s=open&w[all][1].n=77",
            "w[all][0].s=open&w[all][1].k=ash&w[all][2].n=5",
        ),
        ("c[0]=&c[1]=", "c[0]=zq&c[1]=", "c[0]=&c[1]=77", "c[0]=ash&c[1]=5"),
        ("", "attr[17]=zq", "attr[4]=77", "attr[17]=ash&attr[4]=5"),
    ],
)
def test_two_controls_share_a_list_of_numbered_parameters(blank, kind, size, both):
    trials = {"kind": ("zq", Request(f"{URL}?{kind}")), "size": ("77", Request(f"{URL}?{size}"))}
    template = learned(Request(f"{URL}?{blank}"), trials)
    request = template.request_for({"kind": ["ash"], "size": ["5"]})
    assert parts_of(request) == parts_of(Request(f"{URL}?{both}"))
