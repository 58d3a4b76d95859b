"""Whatever narrows a list is lifted or walked, or else it is named as a doubt."""

import pytest

from hwcrawl.outcome import Status
from tests.crawl.harness import crawl
from tests.probing.register import INITIALS, PORTS, bar, marks, radios, register

MENU = "".join(f'<option value="/list?ini={letter}">{letter}' for letter in INITIALS)
WITH_AND_WITHOUT_TOTALS = pytest.mark.parametrize("counted", [True, False])


def assert_has_all(outcome):
    assert (outcome.column("Mark"), outcome.summary.status) == (marks(), Status.COMPLETE)


def in_service_unless(name, value):
    return lambda vessel, asked: asked.get(name) == value or not vessel["laid_up"]


def by_initial(vessel, asked):
    return vessel["Name"][0] == asked.get("ini", "A")


def initials(asked, mark="<b>{}</b>"):
    return bar("ini", INITIALS, asked.get("ini", "A"), mark=mark)


@WITH_AND_WITHOUT_TOTALS
@pytest.mark.parametrize("mark", ["<b>{}</b>", "{}", '<a href="/list?ini=A">{}</a>'])
def test_a_bar_of_letters_is_walked(tmp_path, mark, counted):
    site = register(by_initial, above=lambda asked: initials(asked, mark), counted=counted)
    assert_has_all(crawl(site, tmp_path))


@pytest.mark.parametrize(
    "page",
    [
        {"controls": "".join(f'<button name="ini" value="{c}">{c}</button>' for c in INITIALS)},
        {"above": f"<select>{MENU}</select>"},
    ],
    ids=["buttons", "a menu of addresses"],
)
def test_letters_that_are_no_links_are_walked(tmp_path, page):
    assert_has_all(crawl(register(by_initial, **page), tmp_path))


def test_letters_that_only_a_script_can_open_are_a_doubt(tmp_path):
    letters = bar("ini", INITIALS, "A", template='<a href="#" onclick="show(this)">{1}</a>')
    assert crawl(register(by_initial, above=letters), tmp_path).summary.status is Status.EXHAUSTED


def test_a_default_in_a_second_form_is_lifted(tmp_path):
    second = (
        '<form action="/list"><label>Status <select name="s"><option value="x">All'
        "<option selected>Current</select></label><button>Filter</button></form>"
    )
    assert_has_all(crawl(register(in_service_unless("s", "x"), above=second), tmp_path))


def test_a_box_that_may_be_a_command_or_a_kind_of_record_is_a_doubt(tmp_path):
    box = '<label><input type="checkbox" name="s" value="x"> Archive</label>'
    outcome = crawl(register(in_service_unless("s", "x"), controls=box), tmp_path)
    assert outcome.column("Mark") == marks() or outcome.summary.status is Status.EXHAUSTED


def test_letters_are_opened_as_links_where_the_form_is_posted(tmp_path):
    assert_has_all(crawl(register(by_initial, above=initials, method="post"), tmp_path))


def test_a_bar_of_letters_over_the_whole_list_is_not_walked(tmp_path):
    site = register(
        lambda vessel, asked: vessel["Name"].startswith(asked.get("ini", "")),
        above=bar("ini", INITIALS, None),
    )
    assert_has_all(crawl(site, tmp_path))
    assert sum("ini" in asked for asked in site.asked) <= 2


def test_where_holds_under_every_letter(tmp_path):
    outcome = crawl(register(by_initial, above=initials), tmp_path, where="port=Kiel")
    assert outcome.column("Mark") == marks(lambda vessel: vessel["Port"] == "Kiel")


def test_a_box_that_adds_nothing_under_the_first_letter_is_tried_under_the_rest(tmp_path):
    def keeps(vessel, asked):
        is_hidden = vessel["Name"].startswith("M") and "ex" not in asked
        return by_initial(vessel, asked) and not is_hidden

    box = '<label><input type="checkbox" name="ex"> Former vessels</label>'
    assert_has_all(crawl(register(keeps, controls=box, above=initials), tmp_path))


def test_years_in_the_path_are_walked_from_one_to_the_next(tmp_path):
    def year_of(asked):
        return int(asked["path"][-4:]) if asked["path"][-4:].isdigit() else 2024

    def earlier(asked):
        year = year_of(asked) - 1
        return (
            f'<p><a href="/built/{year}">{year}</a> <a href="/built/{year - 1}">{year - 1}</a></p>'
            * (year > 2005)
        )

    site = register(lambda v, asked: v["Year"] == year_of(asked), above=earlier)
    assert_has_all(crawl(site, tmp_path))


def test_each_years_own_letters_are_walked(tmp_path):
    def place(asked):
        _, _, year, letter = [*asked["path"].split("/"), "2020", "A"][:4]
        return int(year), letter

    def keeps(vessel, asked):
        return (vessel["Year"] // 10 * 10, vessel["Name"][0]) == place(asked)

    def index(asked):
        years = (f'<a href="/list/{year}/A">{year}</a>' for year in (2000, 2010, 2020))
        letters = (f'<a href="/list/{place(asked)[0]}/{c}">{c}</a>' for c in INITIALS)
        return f"<p>{' '.join(years)}</p><p>{' '.join(letters)}</p>"

    assert crawl(register(keeps, above=index), tmp_path).column("Mark") == marks()


@WITH_AND_WITHOUT_TOTALS
@pytest.mark.parametrize("target", ["/list?blatt=2", "/list/former"])
def test_tabs_are_all_read(tmp_path, target, counted):
    def keeps(vessel, asked):
        return vessel["laid_up"] == (asked.get("blatt") == "2" or "former" in asked["path"])

    tabs = f'<ul class="tabs"><li class="active">In Fahrt<li><a href="{target}">Aufgelegt</a></ul>'
    assert_has_all(crawl(register(keeps, above=tabs, counted=counted), tmp_path))


@WITH_AND_WITHOUT_TOTALS
@pytest.mark.parametrize(
    "page",
    [
        {"controls": radios("s", a="Aktive Schiffe", x="Aktive und ehemalige Schiffe")},
        {
            "controls": '<label>Status <select name="s">'
            '<option value="">Current<option value="x">Former too</select></label>'
        },
        {
            "controls": '<label>View <select name="s">'
            '<option>Current<option value="x">Current and former</select></label>'
        },
        {"controls": '<label><input type="checkbox" name="s" value="x"> Former vessels</label>'},
        {"controls": '<button name="s" value="x">Search former vessels too</button>'},
        {"above": '<p><a href="/list?s=x">Show former vessels too</a></p>'},
        {
            "controls": '<input type="hidden" name="s" value="a">',
            "above": '<a href="/list?s=x">Auch ehemalige anzeigen</a>',
        },
    ],
    ids=["radio", "blank option", "view", "checkbox", "button", "link", "hidden value and link"],
)
def test_further_records_that_come_last_are_got(tmp_path, page, counted):
    site = register(in_service_unless("s", "x"), counted=counted, **page)
    assert_has_all(crawl(site, tmp_path))


def test_the_wider_of_two_settings_is_read_alone_where_counts_and_labels_agree(tmp_path):
    controls = radios("s", a="Current vessels", x="Current and former vessels")
    site = register(in_service_unless("s", "x"), controls=controls)
    assert_has_all(crawl(site, tmp_path))
    assert not any(asked.get("s") == "a" and int(asked.get("page", 1)) > 2 for asked in site.asked)


@WITH_AND_WITHOUT_TOTALS
def test_settings_that_overlap_are_both_read(tmp_path, counted):
    def keeps(vessel, asked):
        return vessel["Year"] != {"a": 2007, "b": 2006}[asked.get("s", "a")]

    site = register(keeps, controls=radios("s", a="Register 1", b="Register 2"), counted=counted)
    assert_has_all(crawl(site, tmp_path))


@WITH_AND_WITHOUT_TOTALS
@pytest.mark.parametrize(("value", "lifted"), [("true", "false"), ("active", "all"), ("7", None)])
def test_a_hidden_filter_is_lifted(tmp_path, value, lifted, counted):
    hidden = f'<input type="hidden" name="s" value="{value}">'
    site = register(in_service_unless("s", lifted), controls=hidden, counted=counted)
    assert crawl(site, tmp_path).column("Mark") == marks()


def test_a_hidden_filter_that_cannot_be_lifted_is_named(tmp_path):
    hidden = '<input type="hidden" name="state" value="active">'
    summary = crawl(register(lambda v, _: not v["laid_up"], controls=hidden), tmp_path).summary
    assert summary.status is Status.EXHAUSTED
    assert "state" in summary.reason


def since(assumed):
    return lambda vessel, asked: (
        vessel["Year"] in range(int(asked.get("since", assumed)), int(asked.get("until", 9999)) + 1)
    )


SINCE = '<label>Year from <input name="since" value="2015"> to <input name="until"></label>'


@WITH_AND_WITHOUT_TOTALS
def test_a_bound_that_the_server_assumes_is_moved(tmp_path, counted):
    outcome = crawl(register(since(2015), controls=SINCE, counted=counted), tmp_path)
    # A vessel with no year would still be hidden.
    assert (outcome.column("Mark"), outcome.summary.status) == (marks(), Status.EXHAUSTED)


@WITH_AND_WITHOUT_TOTALS
def test_a_bound_that_can_be_emptied_is_no_doubt(tmp_path, counted):
    assert_has_all(crawl(register(since(0), controls=SINCE, counted=counted), tmp_path))


def test_a_facet_whose_records_the_list_lacks_is_walked_after_all(tmp_path):
    def keeps(vessel, asked):
        return vessel["Port"] == asked["at"] if "at" in asked else vessel["Port"] != "Turku"

    facets = f'<div class="facets">{bar("at", PORTS, None)}</div>'
    assert_has_all(crawl(register(keeps, above=facets), tmp_path))


def test_equal_totals_that_are_the_cap_settle_nothing(tmp_path):
    controls = radios("s", a="Current vessels", x="Current and former vessels")
    site = register(in_service_unless("s", "x"), controls=controls, cap=30)
    assert crawl(site, tmp_path).column("Mark") == marks()


def test_an_option_that_the_site_refuses_is_a_doubt(tmp_path):
    site = register(in_service_unless("s", "x"), controls=radios("s", a="Current", x="Former"))

    def app(environ, start_response):
        if "s=x" not in environ["QUERY_STRING"]:
            return site(environ, start_response)
        start_response("200 OK", [])
        return [b'<p class="error">Please enter a name.</p>']

    assert crawl(app, tmp_path).summary.status is Status.EXHAUSTED


@WITH_AND_WITHOUT_TOTALS
def test_a_page_full_of_links_that_hide_nothing_is_proved_cheaply(tmp_path, counted):
    links = (
        '<a href="/list?sort=name">Name</a> <a href="/list?lang=de">Deutsch</a>'
        ' <a href="/list?view=grid">Grid</a> <a href="/list?print=1">Print</a>'
        ' <a href="/help">Help</a> <a href="/list?action=delete">Delete all</a>'
    )
    hidden = '<input type="hidden" name="submitted" value="1">'
    plain = crawl(register(lambda *_: True, counted=counted), tmp_path / "plain")
    site = register(lambda *_: True, controls=hidden, above=f"<p>{links}</p>", counted=counted)
    assert_has_all(outcome := crawl(site, tmp_path))
    assert outcome.summary.requests == plain.summary.requests
