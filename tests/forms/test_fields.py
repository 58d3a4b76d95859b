from datetime import date

import pytest

from hwcrawl.forms import FormError, Op, Role, ValueType
from tests.forms.pages import fields_of, search_of, select, sent, ticks


@pytest.mark.parametrize(
    "html",
    [
        "<label for=i>Author:</label> other words <input id=i name=x>",
        "<label>Author <input name=x></label>",
        "<span id=l>Author</span><p>other words</p><input name=x aria-labelledby=l>",
        "<input name=x aria-label=Author>",
        "<label for=i>&#x1f50d;</label><input id=i name=x aria-label=Author>",
        "<table><tr><th>Author *<td><input name=x></table>",
        "<table><tr><th>Title<th>Author<tr><td><input name=t><td><input name=x></table>",
        "<table><tr><td>Author<td>TEXT<td>" + select("m", "=", "LIKE") + "<td><input name=x>",
        "<h3>Author</h3><a href=/c>Clear</a><input name=x>",
        "<input type=checkbox name=c> Signed<br><input name=x placeholder=Author>",
        "Find <input type=checkbox name=x> Author",
        "<table><tr><td><input type=checkbox name=x><td>Author</table>",
        "Author " + ticks("radio", "x", "Poe", "Twain"),
        "<fieldset><legend>Author</legend>" + ticks("checkbox", "x", "Poe", "Twain"),
        "Author " + select("m", "contains", "starts with") + "<input name=x>",
    ],
)
def test_labels(html):
    assert fields_of(html)["x"].label == "Author"


@pytest.mark.parametrize(
    ("html", "blank", "options"),
    [
        (select("x", "|---------", "a", "b"), "", "ab"),
        (select("x", "0|Alle Gerichte", "a", "b"), "0", "ab"),
        (select("x", "a", "b", "*|すべて"), "*", "ab"),
        (select("x", "-1|Make", "a", "b"), "-1", "ab"),
        (select("x", "unknown|Unknown", "true|Yes", "false|No"), "unknown", ["true", "false"]),
        (ticks("radio", "x", "*a", "b", "e|Either"), "e", "ab"),
        (ticks("radio", "x", "a", "b"), [], "ab"),
        (ticks("checkbox", "x", "*a", "b"), [], "ab"),
        ("<select name=x><option disabled selected>Pick<option>a<option>b</select>", [], "ab"),
        (select("x", "7|All Saints", "8|Bethel"), None, "78"),
        (select("x", "0|Open", "1|Closed"), None, "01"),
        (select("x", "AAE", "ABZ", "ALL", "AMS", "ARN"), None, ["AAE", "ABZ", "ALL", "AMS", "ARN"]),
        (select("x", "a", "|(none)"), None, ["a", ""]),
    ],
)
def test_the_blank_lifts_a_choice(html, blank, options):
    field = fields_of(html)["x"]
    assert field.role is Role.CHOICE
    assert field.blank == (None if blank is None else {"x": blank})
    assert [option.value for option in field.options] == list(options)


@pytest.mark.parametrize(
    ("html", "role"),
    [
        ("Sortierung " + select("x", "Titel", "Autor"), Role.SORT),
        (select("x", "a|Ascending", "d|Descending"), Role.SORT),
        ("Order " + select("x", "|All", "Primates", "Rodentia"), Role.CHOICE),
        (select("x", "10", "20", "50") + " résultats par page", Role.PAGE_SIZE),
        ("Show " + select("x", "10", "25", "100", "-1|All"), Role.PAGE_SIZE),
        ("Radius " + select("x", "10", "25", "100"), Role.CHOICE),
        ("Columns: " + ticks("checkbox", "x", "*id", "owner"), Role.COLUMNS),
        ("Display results as " + ticks("radio", "x", "*Posts", "Topics"), Role.DISPLAY),
        ("Format " + select("x", "HTML", "CSV"), Role.DISPLAY),
        (select("x", "0|1", "25|2", "50|3", "475|20"), Role.DISPLAY),
        (select("x", "10|1", "20|2", "30|3"), Role.CHOICE),
        ("Format " + select("x", "Book", "Map"), Role.CHOICE),
        ("Display posts from " + select("x", "0|All posts", "7|7 days"), Role.CHOICE),
        ("<input type=checkbox name=x> Display only items in stock", Role.FLAG),
        ("Save this search as <input name=x>", Role.STORE),
        ("<input type=checkbox name=x> E-mail me the results", Role.STORE),
        ("<input type=checkbox name=x> Suche speichern", Role.STORE),
        ("Action " + select("x", "|Bulk actions", "delete|Delete"), Role.STORE),
        ("Find by e-mail <input name=x>", Role.TEXT),
        ("Search <input type=search name=x id=dt-search-0>", Role.TEXT),
        ("Created by <input name=x>", Role.TEXT),
        ("Type " + ticks("checkbox", "x", "*Report", "*Newsletter"), Role.CHOICE),
    ],
)
def test_roles(html, role):
    assert fields_of(f"<input name=q><br>{html}")["x"].role is role


def test_a_hidden_page_size_is_exposed():
    fields = fields_of("<input name=q><input type=hidden name=per_page value=20>")
    assert (fields["per_page"].role, fields["per_page"].is_hidden) == (Role.PAGE_SIZE, True)


def test_a_store_control_cannot_be_touched():
    search = search_of("<input name=q> <input type=checkbox name=keep> Remember this search")
    assert sent(search.request(search.blank)) == [("q", "")]
    with pytest.raises(FormError, match="left alone"):
        search.request({"keep": "on"})


def test_a_flag_that_includes_is_ticked_to_lift_it():
    search = search_of("<input name=q><input type=checkbox name=old> Include closed cases")
    assert search.blank == {"q": "", "old": ["on"]}


@pytest.mark.parametrize(
    ("html", "low", "high", "kind"),
    [
        ("<input name=price__gte><input name=price__lte>", "price__gte", "price__lte", "number"),
        ("<input name=minyear><input name=t><input name=maxyear>", "minyear", "maxyear", "year"),
        ("Date <input name=d_0> - <input name=d_1>", "d_0", "d_1", "date"),
        ("Erscheinungsjahr von <input name=a> bis <input name=b>", "a", "b", "year"),
        ("<input type=date name=from><input type=date name=to>", "from", "to", "date"),
        ("価格 <input name=a>円～<input name=b>円", "a", "b", "number"),
        ("Filed <input name=a placeholder=dd/mm/yyyy> and <input name=b>", "a", "b", "date"),
        ("Published after <input name=a>", "a", None, "date"),
        ("Max. price <input name=a>", None, "a", "number"),
    ],
)
def test_ranges(html, low, high, kind):
    field = fields_of(html)[low or high]
    assert (field.low and field.low.name, field.high and field.high.name) == (low, high)
    assert (field.role, field.value_type) == (Role.RANGE, kind)


@pytest.mark.parametrize(
    "html",
    [
        "From <input name=from> To <input name=to>",
        select("city_from", "Oslo", "Rome") + select("city_to", "Oslo", "Rome"),
        "Case number <input name=a> - <input name=b>",
    ],
)
def test_pairs_that_are_not_ranges(html):
    assert [field.role is Role.RANGE for field in fields_of(html).values()] == [False, False]


def test_the_blank_of_two_lists_is_their_widest_range():
    years = ("2003", "2002", "2001")
    [field] = fields_of(f"Year {select('a', *years)} to {select('b', *years)}").values()
    assert field.blank == {"a": "2001", "b": "2003"}


def test_a_date_split_into_lists():
    def lists(prefix):
        months = (f"{number}|month {chr(97 + number)}" for number in range(12))
        days = (f"{day:02}" for day in range(1, 32))
        years = select(f"{prefix}3", "2019", "2020")
        return select(f"{prefix}1", *days) + select(f"{prefix}2", *months) + years

    [field] = fields_of(f"Decided {lists('a')} bis {lists('b')}").values()
    assert field.value_type is ValueType.DATE
    assert field.high.values(date(2020, 3, 5)) == {"b1": "05", "b2": "2", "b3": "2020"}
    assert field.blank == {
        "a1": "01",
        "a2": "0",
        "a3": "2019",
        "b1": "31",
        "b2": "11",
        "b3": "2020",
    }
    with pytest.raises(FormError, match="does not list the year 1999"):
        field.low.values("1999-01-01")


def test_operators_join_their_own_rows():
    ops = ("=|is", "!~|doesn't contain", "^|beginnt mit", "ge|&gt;=", "!*|is empty")
    fields = fields_of("".join(f"<p><input name=v{n}>{select(f'o{n}', *ops)}" for n in (1, 2)))
    assert [field.names for field in fields.values()] == [("v1", "o1"), ("v2", "o2")]
    assert fields["v1"].operator.default is Op.EQUAL
    assert fields["v1"].operator.options == {
        Op.EQUAL: "=",
        Op.NOT_CONTAINS: "!~",
        Op.PREFIX: "^",
        Op.AT_LEAST: "ge",
        Op.IS_EMPTY: "!*",
    }


def test_a_catalogues_rows():
    columns = ("kw|Any field", "ti|Title", "au|Author", "pl|Place")
    rows = [f"{select(f'in{n}', *columns)}<input name=t{n}>" for n in (1, 2)]
    fields = fields_of(select("join", "AND", "OR", "NOT").join(rows))
    assert [field.names for field in fields.values()] == [("t1", "in1"), ("join",), ("t2", "in2")]
    assert fields["join"].role is Role.DISPLAY
    assert fields["t1"].is_keywords
    assert fields["t1"].subject.everything == "kw"
    assert [option.value for option in fields["t1"].subject.options] == ["ti", "au", "pl"]


def test_the_keyword_box_and_its_word_operator():
    words = ticks("radio", "m", "*1|Search for all terms", "2|Search for any terms")
    fields = fields_of(f"Author <input name=search_name> Keywords <input name=k>{words}")
    assert [(f.role, f.is_keywords) for f in fields.values()] == [("text", False), ("text", True)]
    assert fields["k"].operator.options == {Op.ALL_WORDS: "1", Op.ANY_WORD: "2"}


def test_hints():
    html = "Surname starts with <input name=x required minlength=2 list=l>"
    hints = fields_of(f"{html}<datalist id=l><option>Poe</datalist>")["x"].hints
    assert (hints.op, hints.required, hints.min_length) == (Op.PREFIX, True, 2)
    assert hints.datalist == ("Poe",)


@pytest.mark.parametrize(
    "html",
    [
        "<input name=trap style='display: none'>",
        f"<div>{select('add', '|', 'owner')}<input type=submit name=more value=+></div>",
        "<table>"
        + "".join(f"<tr><td><input type=checkbox name=id value={n}><td>a<td>b" for n in range(3))
        + "</table>",
    ],
)
def test_controls_that_are_not_fields(html):
    assert list(fields_of(f"<input name=q>{html}")) == ["q"]


def test_an_offset_box_is_no_filter():
    assert search_of("<input name=q><input name=offset value=0>").blank == {"q": ""}


def test_an_option_that_takes_in_another_searches_most():
    places = select("in", "t|Title", "tb|Title &amp; text", "a|Author")
    assert fields_of(f"<input name=q>{places}")["q"].subject.everything == "tb"


def test_ends_with_one_stem_pair_up_in_order():
    names = "txtStart", "txtEnd", "txtMin", "txtMax"
    fields = fields_of("".join(f"<input type=number name={name}>" for name in names))
    assert [field.names for field in fields.values()] == [names[:2], names[2:]]


def test_a_label_that_asks_for_a_year_outweighs_a_name_that_says_date():
    html = "Year from <input name=date_from> Year to <input name=date_to>"
    assert fields_of(html)["date_from"].value_type is ValueType.YEAR


def test_a_box_for_the_direction_of_groups_only_sorts():
    html = "<input name=q> <label>Groups descending <input type=checkbox name=groupdir></label>"
    assert fields_of(html)["groupdir"].role is Role.SORT
