"""Forms that refuse a blank search, and are strict about what is typed."""

from fnmatch import fnmatch

import pytest

from tests.crawl.harness import crawl
from tests.probing.licences import NUMBERS, TODAY, Refused, box, day, needed, register, select
from tests.probing.register import radios

SURNAME = box("Surname", "name")


def exact_unless_switched(licence, asked):
    text, surname = needed(asked, "name").lower(), licence["Surname"].lower()
    return surname.startswith(text) if asked.get("how") == "b" else surname == text


def by_chosen_column(licence, asked):
    text = needed(asked, "name").lower()
    return asked["by"] == "s" and licence["Surname"].lower().startswith(text)


def by_pattern(licence, asked):
    if not needed(asked, "name")[0].isalnum():
        raise Refused("Please enter a letter first.")
    return fnmatch(licence["Surname"].lower(), asked["name"].lower())


def minding_case(licence, asked):
    return licence["Surname"].startswith(needed(asked, "name"))


@pytest.mark.parametrize(
    ("controls", "keeps"),
    [
        (radios("how", e="Exact match", b="Begins with"), exact_unless_switched),
        (
            '<label><input type="checkbox" name="how" value="b"> Partial</label>',
            exact_unless_switched,
        ),
        (select("Search by", "by", {"n": "Number", "s": "Surname"}), by_chosen_column),
        ("", by_pattern),
        ("", minding_case),
    ],
)
def test_a_way_is_found_to_ask_for_the_beginning_of_a_name(tmp_path, controls, keeps):
    assert crawl(register(SURNAME + controls, keeps), tmp_path).column("Number") == NUMBERS


def test_the_users_own_value_gets_no_wildcard(tmp_path):
    site = register(
        SURNAME + box("Town", "town"),
        lambda row, asked: fnmatch(row["Surname"], asked.get("name", "*")),
    )
    assert crawl(site, tmp_path, where="name=Ma").items == []


@pytest.mark.parametrize(
    ("hint", "spelling"), [("dd/mm/yy", "%d/%m/%y"), ("DD-MON-YYYY", "%d-%b-%Y")]
)
def test_dates_are_spelt_as_the_label_says(tmp_path, hint, spelling):
    def keeps(licence, asked):
        start, end = (day(needed(asked, name), spelling) for name in ("from", "to"))
        return start <= licence["Issued"] <= end

    site = register(box(f"Date from ({hint})", "from") + box("Date to", "to"), keeps)
    assert crawl(site, tmp_path).column("Number") == NUMBERS


def test_boxes_of_two_two_and_four_characters_are_a_date(tmp_path):
    def keeps(licence, asked):
        start, end = (day("/".join(needed(asked, end + n) for n in "123")) for end in "ab")
        return start <= licence["Issued"] <= end

    parts = '<input name="{0}1" size="2">.<input name="{0}2" size="2">.<input name="{0}3" size="4">'
    site = register(f"<p>Datum von {parts.format('a')} bis {parts.format('b')}</p>", keeps)
    assert crawl(site, tmp_path).column("Number") == NUMBERS


def test_a_refusal_of_the_future_is_not_taken_for_a_limit_on_width(tmp_path):
    def keeps(licence, asked):
        start, end = (day(needed(asked, name)) for name in ("from", "to"))
        if end > TODAY:
            raise Refused("Invalid date.")
        return start <= licence["Issued"] <= end

    site = register(box("Date from", "from") + box("Date to", "to"), keeps)
    assert crawl(site, tmp_path).column("Number") == NUMBERS
    assert len(site.asked) < 50


@pytest.mark.parametrize("label", ["Pin this search", "Obserwuj wyszukiwanie", "Search alert"])
def test_a_button_that_does_something_to_a_search_is_not_pressed(tmp_path, label):
    button = f'<button name="x" value="1">{label}</button>'
    site = register(SURNAME + button, lambda licence, asked: True, cap=None)
    assert crawl(site, tmp_path).column("Number") == NUMBERS
    assert not any("x" in asked for asked in site.asked)


@pytest.mark.parametrize(
    "periods", [{7: "7 days", 365: "365 days"}, {7: "Woche", 30: "Monat", 365: "Jahr"}]
)
def test_the_longest_period_on_offer_is_not_taken_for_all_time(tmp_path, periods):
    def keeps(licence, asked):
        return (TODAY - licence["Issued"]).days <= int(asked.get("days", 30))

    outcome = crawl(register(select("Period", "days", periods), keeps, cap=None), tmp_path)
    assert (len(outcome.items), outcome.summary.status.value) == (25, "exhausted")
