import pytest

from hwcrawl.forms import find_searches, read_forms, refusals
from hwcrawl.forms.candidates import candidates_of
from hwcrawl.forms.classifier import shipped_classifier
from hwcrawl.forms.features import features_of
from tests.forms.gallery import OTHERS, OWNER, SEARCHES, STATUS, get, hidden, post
from tests.forms.pages import page, sent

STATE = hidden("__VIEWSTATE", "abc") + hidden("__EVENTTARGET", "")
LOGIN = "<input name=user><input type=password name=pw><input type=submit name=in value='Log in'>"
FIND = "Name <input name=name> Town <input name=town><input type=submit name=find value=Search>"


def names(search):
    return [field.name for field in search.fields]


@pytest.mark.parametrize("name", SEARCHES)
def test_searches_are_found(name):
    response = page(SEARCHES[name])
    assert refusals(response) == []
    assert len(find_searches(response)) == 1


@pytest.mark.parametrize("name", OTHERS)
def test_other_forms_are_refused(name):
    kind, html = OTHERS[name]
    assert find_searches(page(html)) == []
    assert [refusal.kind for refusal in refusals(page(html))] == [kind]


def test_the_model_alone_keeps_its_accuracy():
    def says_search(html):
        candidate = candidates_of(read_forms(page(html))[0])[0]
        return shipped_classifier().probability(features_of(candidate)) >= 0.5

    assert sum(map(says_search, SEARCHES.values())) >= 0.7 * len(SEARCHES)
    unsure = [html for kind, html in OTHERS.values() if kind == "unsure"]
    assert not any(map(says_search, unsure))


@pytest.mark.parametrize("layout", ["<div>{}</div><div>{}</div>", "{}<br>{}"])
def test_a_search_is_parted_from_a_login_in_the_same_form(layout):
    [search] = find_searches(page(post("p.aspx", STATE + layout.format(LOGIN, FIND))))
    assert names(search) == ["name", "town"]
    pairs = dict(sent(search.request({"name": "Poe"})))
    assert (pairs["find"], pairs["__VIEWSTATE"], "in" in pairs) == ("Search", "abc", False)


def test_a_button_that_the_server_cannot_tell_apart_is_not_pressed():
    html = f"<div>{LOGIN}</div><div>{FIND.replace('name=find', '')}</div>"
    assert find_searches(page(post("/p", html))) == []


def test_two_searches_in_one_form():
    box = "<header><input name=q><input type=submit name=quick value=Search></header>"
    found = find_searches(page(post("p.aspx", f"{STATE}{box}<main>{FIND}</main>")))
    assert [names(search) for search in found] == [["name", "town"], ["q"]]


@pytest.mark.parametrize(
    ("link", "pair"),
    [
        ("href=\"javascript:__doPostBack('c$go','')\"", ("__EVENTTARGET", "c$go")),
        ("onclick=\"mojarra.jsfcljs(document.forms[0],{'f:go':'f:go'},'')\"", ("f:go", "f:go")),
    ],
)
def test_a_link_may_be_the_button(link, pair):
    [search] = find_searches(page(post("p", f"{STATE}<input name=q><a {link}>Search</a>")))
    assert pair in sent(search.request())


@pytest.mark.parametrize("first", ["Go", "–", "Reset", "Save search", "I'm feeling lucky"])
def test_the_searching_button_is_chosen(first):
    buttons = f'<input type=submit name=a value="{first}"><input type=submit name=b value=Search>'
    [search] = find_searches(page(get("/s", f"<input name=q>{buttons}")))
    assert search.button.name == "b"


def test_rich_and_central_forms_come_first():
    box = "<input name=q>"
    html = (
        f"<nav>{get('/site', box, 'Search')}</nav>{get('/loose', box, 'Search')}"
        f"<main>{get('/main', box, 'Search')}{get('/rich', box + STATUS + OWNER, 'Search')}</main>"
    )
    actions = [search.action.rpartition("/")[2] for search in find_searches(page(html))]
    assert actions == ["rich", "main", "loose", "site"]


def test_signatures():
    def signature(action, url, extra="", place="header"):
        html = f"<{place}>{get(action, '<input name=q>' + extra, 'Search')}</{place}>"
        return find_searches(page(html, f"http://example.test{url}"))[0].signature

    usual = signature("/find", "/")
    assert usual == signature("../find;jsessionid=1", "/a/b", hidden("token", "x"))
    assert usual != signature("/other", "/")
    assert usual != signature("/find", "/", STATUS)
    assert signature("", "/a") == signature("", "/b")
    assert signature("", "/a", place="main") != signature("", "/b", place="main")


def test_a_search_is_found_again_with_a_new_token():
    def version(token, name):
        box = f"Name <input name=n value='{name}'>"
        return page(post("/list", hidden("token", token) + STATUS + box, "Update"))

    [search] = find_searches(version("old", ""))
    assert ("token", "new") in sent(search.found_on(version("new", "Poe")).request())
    assert search.found_on(page(SEARCHES["bare q"])) is None
