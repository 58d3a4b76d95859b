import subprocess
import sys

import pytest
from scrapy.http import Response

import hwcrawl
from hwcrawl.forms import FormError, read_forms
from tests.forms.pages import URL, page, select, sent, ticks


def form_of(controls, attributes=""):
    return read_forms(page(f"<form {attributes}>{controls}</form>"))[0]


@pytest.mark.parametrize(
    ("html", "query"),
    [
        ("<table><form><tr><td><input name=a value=1></table><input name=b value=2>", "a=1&b=2"),
        ("<form><input name=a><form><input name=b></form><input name=c>", "a=&b="),
        ("<input name=a form=f><form id=f><input name=b form=g></form>", "a="),
        ("<form><table><template><tr><td><input name=t></template></table><input name=a>", "a="),
        ("<form><svg><input name=a></svg><noscript><input name=b></noscript><input name=c>", "c="),
        ("<form><fieldset disabled><legend><input name=a></legend><input name=b>", "a="),
        (
            "<form><input type=radio name=r value=1 checked><input type=radio name=r checked>",
            "r=on",
        ),
        ("<form><select name=s><option disabled>a<option> b \n c </select>", "s=b+c"),
        ("<form><select name=s size=2><option>a</select><input name=a>", "a="),
        ("<form><input type=image><input type=submit name=b>", "x=0&y=0"),
        ("<form><input type=reset name=r><button name=b>Go</button>", "b="),
        ("<form><input name=a value='~* é'>", "a=%7E*+%C3%A9"),
        ("<form accept-charset=latin1><input name=a value='é東'>", "a=%E9%26%2326481%3B"),
        ("<form accept-charset=sjis><input type=hidden name=_charset_>", "_charset_=Shift_JIS"),
        ("<form><textarea name=t dirname=d dir=auto>\nא\n</textarea>", "t=%D7%90%0D%0A&d=rtl"),
        ("<form><input type=range name=r min=1 max=4 step=2 value=9>", "r=3"),
        (
            "<form><input type=week name=w value=2021-W53><input type=number name=n value=+1>",
            "w=&n=",
        ),
        (
            "<form><input type=datetime-local name=d value='2020-02-29 10:30:00'>",
            "d=2020-02-29T10%3A30",
        ),
    ],
)
def test_sends_what_a_browser_sends(html, query):
    assert hwcrawl.form_request(page(html)).url == f"{URL}?{query}"


@pytest.mark.parametrize(
    ("encoding", "query"),
    [("cp932", "%93%8C"), ("euc_jp", "%C5%EC"), ("gb18030", "%96%7C"), ("utf-16", "%E6%9D%B1")],
)
def test_values_are_sent_in_the_pages_encoding(encoding, query):
    response = page("<form><input name=q>", encoding=encoding)
    assert hwcrawl.form_request(response, {"q": "東"}).url == f"{URL}?q={query}"


def test_a_post_names_its_origin_but_never_its_credentials():
    response = page("<form method=post action='/s?x=1#top'>", "https://me:pw@example.test/a?b")
    request = hwcrawl.form_request(response)
    assert request.url.endswith("example.test/s?x=1")
    assert request.headers["Origin"] == b"https://example.test"
    assert request.headers["Referer"] == b"https://example.test/a?b"


def test_a_name_cannot_break_out_of_a_multipart_header():
    form = form_of("<input name='a\"&#10;b' value=1>", "method=post enctype=multipart/form-data")
    assert b'name="a%22%0D%0Ab"\r\n\r\n1\r\n' in form.request().body


def test_lists_fill_boxes_in_order_and_choose_exact_sets():
    rows = f"<input name=q>{select('in', 'a', 'b')}" * 2
    form = form_of(rows + "<input type=hidden name=k value=0>" + ticks("checkbox", "k", "*x", "y"))
    request = form.request({"q": ["one", "two"], "in": ["a", "b"], "k": ["y"]})
    assert request.url == f"{URL}?q=one&in=a&q=two&in=b&k=0&k=y"


def test_omit_and_lenient_values():
    form = form_of(select("s", "a") + "<input name=q><input type=submit name=go>")
    request = form.request({"s": "z", "page": 2}, omit=["q"], strict=False, button=None)
    assert sent(request) == [("s", "z"), ("page", "2")]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"nope": "1"}, "no enabled control named 'nope'; it has 's', 'q', 'f'"),
        ({"s": "z"}, "'s' has no option 'z'; it has 'a', 'b'"),
        ({"s": ["a", "b"]}, "takes one value"),
        ({"q": None}, "must be text"),
        ({"f": "/etc/hosts"}, "files are never sent"),
    ],
)
def test_bad_values_are_named(values, message):
    with pytest.raises(FormError, match=message):
        form_of(select("s", "a", "b") + "<input name=q><input type=file name=f>").request(values)


@pytest.mark.parametrize(
    "action", ["javascript:go()", "mailto:a@example.test", "http://[", "file:///x"]
)
def test_only_web_addresses_are_requested(action):
    with pytest.raises(FormError, match="not sent to a web address"):
        form_of("", f"action='{action}'").request()


def test_a_missing_form_is_named():
    assert read_forms(Response(URL, body=b"<form>")) == []
    with pytest.raises(FormError, match="no form 1"):
        hwcrawl.form_request(page("<form></form>"), form=1)


def test_a_postback_sets_its_event_and_presses_no_button():
    form = form_of(
        "<input type=hidden name=__EVENTTARGET><input name=q value=a><input type=submit name=go>",
        "method=post",
    )
    assert sent(form.postback("grid", "Page$2")) == [
        ("q", "a"),
        ("__EVENTTARGET", "grid"),
        ("__EVENTARGUMENT", "Page$2"),
    ]
    assert ("go", "Submit") in sent(form.request(button=form.button("go")))


def test_importing_the_package_does_not_import_scrapy():
    code = "import hwcrawl, sys; sys.exit('scrapy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
