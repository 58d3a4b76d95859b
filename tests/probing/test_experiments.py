"""Each control is judged by what it does, whatever its markup suggests."""

from datetime import date, datetime

import pytest

from hwcrawl.outcome import Status
from hwcrawl.query import Attribute, Match
from tests.crawl.harness import ROOT, crawl
from tests.crawl.registers import register
from tests.probing.shop import catalogue, pictures

DATES = '<label>Made from <input name="made_from"></label> <label>to <input name="made_to"></label>'
PRICES = '<label>Price <input name="price_min"> - <input name="price_max"></label>'
KEYWORDS = '<label>Keywords <input name="q"></label>'


def numbers(keep=lambda row: True):
    return sorted(f"P{row['id']}" for row in pictures() if keep(row))


def between(value, asked, low, high, read, strict=(False, False)):
    above = low not in asked or (read(asked[low]), strict[0]) <= (value, False)
    below = high not in asked or (value, strict[1]) <= (read(asked[high]), False)
    return above and below


def has_words(row, asked):
    return set(asked.get("q", "").lower().split()) <= set(row["title"].lower().split())


@pytest.mark.parametrize("shown", ["%m/%d/%Y", "%d/%m/%Y", "%b %d, %Y"])
@pytest.mark.parametrize("wanted", ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y"])
def test_day_and_month_are_never_confused(tmp_path, shown, wanted):
    def matches(row, asked):
        return between(
            row["made"],
            asked,
            "made_from",
            "made_to",
            lambda text: datetime.strptime(text, wanted).date(),
        )

    outcome = crawl(
        catalogue(DATES, matches, day=shown), tmp_path, where="made=2013-01-03..2013-01-05"
    )
    assert outcome.column("Number") == numbers(lambda row: 3 <= row["made"].day <= 5)
    assert outcome.summary.status is Status.COMPLETE


@pytest.mark.parametrize("strict", [(False, True), (True, False), (True, True)])
def test_where_includes_both_ends_even_if_the_site_does_not(tmp_path, strict):
    def matches(row, asked):
        return between(row["made"], asked, "made_from", "made_to", date.fromisoformat, strict)

    outcome = crawl(catalogue(DATES, matches), tmp_path, where="made=2013-01-03..2013-01-05")
    assert outcome.column("Number") == numbers(lambda row: 3 <= row["made"].day <= 5)


def test_a_silent_cap_is_split_by_a_range_of_decimals(tmp_path):
    site = catalogue(
        PRICES,
        lambda row, asked: between(row["price"], asked, "price_min", "price_max", float),
        cap=20,
    )
    outcome = crawl(site, tmp_path)
    assert (outcome.column("Number"), outcome.summary.status) == (numbers(), Status.COMPLETE)


def test_a_blank_date_range_that_means_lately_is_found_out(tmp_path):
    def matches(row, asked):
        asked = {"made_from": "2013-01-08", **asked}
        return between(row["made"], asked, "made_from", "made_to", date.fromisoformat)

    assert crawl(catalogue(DATES, matches), tmp_path).column("Number") == numbers()


@pytest.mark.parametrize(
    ("box", "hides"),
    [
        ('<input type="checkbox" name="f"> Sold too', lambda asked: "f" not in asked),
        ('<input type="checkbox" name="f" checked> Available', lambda asked: "f" in asked),
        ('<input type="checkbox" name="f"> Only available', lambda asked: "f" in asked),
    ],
)
def test_a_checkbox_is_set_whichever_way_lists_more(tmp_path, box, hides):
    def matches(row, asked):
        has_text = asked.get("q", "").lower() in row["title"].lower()
        return has_text and not (row["sold"] and hides(asked))

    outcome = crawl(catalogue(f"{KEYWORDS}<label>{box}</label>", matches), tmp_path)
    assert (outcome.column("Number"), outcome.summary.status) == (numbers(), Status.COMPLETE)


def test_boxes_that_all_come_ticked_are_places_to_search(tmp_path):
    places = "".join(
        f'<label><input type="checkbox" name="{name}" checked> {name.title()} wing</label>'
        for name in ("north", "south")
    )

    def matches(row, asked):
        return has_words(row, asked) and ("north" if row["sold"] else "south") in asked

    assert crawl(catalogue(KEYWORDS + places, matches), tmp_path).column("Number") == numbers()


def test_a_box_that_may_not_be_empty_is_left_out(tmp_path):
    site = catalogue(KEYWORDS, has_words)

    def strict(environ, start_response):
        if "q=" in environ["QUERY_STRING"].split("&"):
            start_response("403 Forbidden", [("Content-Type", "text/html")])
            return [b"<p>Your search is too short."]
        return site({"QUERY_STRING": environ["QUERY_STRING"] or "go=1"}, start_response)

    outcome = crawl(strict, tmp_path)
    assert outcome.column("Number") == numbers()
    assert {"go": "1", "page": "9"} in site.asked


ROOMS = '<label>Room <select name="room"><option>north<option>south</select></label>'


def test_a_list_with_no_any_is_left_out_where_the_site_allows(tmp_path):
    outcome = crawl(
        catalogue(ROOMS, lambda row, asked: asked.get("room") in (None, row["room"])), tmp_path
    )
    scope_is_whole, *_ = (condition.holds for condition in outcome.summary.conditions)
    assert (outcome.column("Number"), scope_is_whole) == (numbers(), True)


def test_a_list_that_cannot_be_lifted_is_never_complete(tmp_path):
    outcome = crawl(
        catalogue(ROOMS, lambda row, asked: asked.get("room", "north") == row["room"]), tmp_path
    )
    assert outcome.column("Number") == numbers(lambda row: row["room"] != "east")
    assert outcome.summary.status is Status.EXHAUSTED


def test_a_blank_search_that_lists_only_a_part_is_found_out(tmp_path):
    site = catalogue(
        KEYWORDS, lambda row, asked: has_words(row, asked) if "q" in asked else row["id"] <= 23
    )
    outcome = crawl(site, tmp_path)
    assert (outcome.column("Number"), outcome.summary.status) == (numbers(), Status.EXHAUSTED)


def test_a_wildcard_lists_everything_but_proves_nothing(tmp_path):
    site = catalogue(
        KEYWORDS, lambda row, asked: "q" in asked and (asked["q"] == "%" or has_words(row, asked))
    )
    outcome = crawl(site, tmp_path)
    assert (outcome.column("Number"), outcome.summary.status) == (numbers(), Status.EXHAUSTED)
    assert "%" in outcome.summary.reason
    assert outcome.summary.requests <= 9 + 30


@pytest.mark.parametrize(
    "control",
    [
        '<label>Results per page <select name="n"><option>10<option>20<option>50</select></label>',
        '<label>Results per page <input name="n" value="10"></label>',
    ],
)
def test_the_largest_page_is_used(tmp_path, control):
    site = catalogue(KEYWORDS + control, has_words, size=lambda asked: min(50, int(asked["n"])))
    assert crawl(site, tmp_path).column("Number") == numbers()
    assert max(int(asked.get("page", 1)) for asked in site.asked) == 2


def test_a_control_that_stores_something_is_never_touched(tmp_path):
    controls = KEYWORDS + '<label>Save this search as <input name="keep"></label>'
    site = catalogue(controls, lambda row, asked: "q" in asked and has_words(row, asked))
    assert crawl(site, tmp_path).column("Number") == numbers()
    assert not any("keep" in asked for asked in site.asked)


@pytest.mark.parametrize(
    "link",
    ["/p?id={id}&highlight={q}", "/p?id={id}&searchid={visit}", "/p;jsessionid=A{visit}?id={id}"],
)
def test_parts_of_a_link_that_follow_the_query_are_dropped(tmp_path, link):
    site = catalogue(KEYWORDS, lambda row, asked: "q" in asked and has_words(row, asked), link=link)
    assert crawl(site, tmp_path).column("_url") == sorted(f"{ROOT}/p?id={n}" for n in range(1, 91))


def test_a_star_that_matches_only_itself_does_not_pass_for_everything(tmp_path):
    def matches(row, asked):
        return "q" in asked and (row["id"] < 4 if asked["q"] == "*" else has_words(row, asked))

    outcome = crawl(catalogue(KEYWORDS, matches), tmp_path)
    assert outcome.column("Number") == numbers()
    assert outcome.summary.status is Status.EXHAUSTED


def test_lists_on_a_page_of_help_are_not_records(tmp_path):
    tips = "".join(f"<tr><td>Tip {n}<td>Type a word<td>and<td>press<td>Search" for n in range(5))
    site = catalogue(KEYWORDS, has_words)

    def app(environ, start_response):
        if "q=" in environ["QUERY_STRING"] and not environ["QUERY_STRING"].endswith("q="):
            return site(environ, start_response)
        (page,) = site({"QUERY_STRING": ""}, start_response)
        return [page.replace(b"</main>", f"<table>{tips}</table></main>".encode())]

    assert crawl(app, tmp_path).column("Number") == numbers()


def test_rows_that_share_a_link_are_kept_apart(tmp_path):
    site = catalogue(
        KEYWORDS, lambda row, asked: "q" in asked and has_words(row, asked), link="/hall"
    )
    assert crawl(site, tmp_path).column("Number") == numbers()


@pytest.mark.parametrize(
    ("compare", "finding"),
    [
        (lambda title, text: text in title, "Title (contains)"),
        (lambda title, text: title.startswith(text), "Title (prefix)"),
        (lambda title, text: title == text, "Title (equal)"),
        (lambda title, text: set(text.split()) <= set(title.split()), "not shown (words)"),
    ],
)
def test_how_a_box_compares_is_found_by_experiment(tmp_path, compare, finding):
    def matches(row, asked):
        return "title" not in asked or compare(row["title"].lower(), asked["title"].lower())

    site = catalogue('<label>Title <input name="title"></label>', matches, cap=40)
    (field,) = crawl(site, tmp_path).account.fields
    assert field.finding.endswith(finding)


def test_a_capped_list_is_sorted_by_a_range_where_the_form_offers_that(tmp_path):
    def matches(row, asked):
        return between(row["price"], asked, "price_min", "price_max", float)

    orders = '<option value="title">Title<option value="price">Price, lowest first'
    controls = f'{PRICES}<label>Sort by <select name="sort">{orders}</select></label>'
    site = catalogue(controls, matches, cap=20, announces=True)
    outcome = crawl(site, tmp_path)
    assert (outcome.column("Number"), outcome.summary.status) == (numbers(), Status.COMPLETE)
    assert site.asked[-1]["sort"] == "price"


def test_a_blank_list_that_means_one_option_is_found_out(tmp_path):
    rooms = ROOMS.replace("<option>north", '<option value=""></option><option>north<option>east')
    site = catalogue(rooms, lambda row, asked: asked.get("room", "north") == row["room"])
    assert crawl(site, tmp_path).column("Number") == numbers()


def test_a_box_is_not_ignored_because_every_record_holds_its_word(tmp_path):
    rows = [{"name": f"oak tree {n}"} for n in range(45)]
    site = register(rows=rows, attributes=(Attribute("name", Match.CONTAINS),))
    (field,) = crawl(site, tmp_path).account.fields
    assert field.finding.endswith("(contains)")
