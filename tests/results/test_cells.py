"""What a page shows about a record reaches its row, in the right column."""

import json

import pytest

from hwcrawl.results import Sample, learn_layout
from tests.results.gallery import header
from tests.results.site import ORIGIN, book, response

BOOKS = [book(number) for number in range(8)]
DAYS = ["3 May 2021"] * 3 + ["4 May 2021"] + ["7 May 2021"] * 4
HEAD = header("No.,Title,Year")
ROW = '<tr><td><a href="/b/{id}">B-{id}</a><td>{title}<td>{year}'
CARD = '<div class="card"><h3><a href="/b/{id}">{title}</a></h3><p><b>Year:</b> {year}</p>'


def each(markup, books=BOOKS):
    return "".join(markup.format_map(one) for one in books)


def read(body, learned_from=None):
    layout = learn_layout([Sample(response(learned_from or body))])
    return layout.read(response(body))


def column(reading, name):
    return [row.cells.get(name) for row in reading.rows]


def by_day(heading, item, end=""):
    groups = {day: [b for b, its in zip(BOOKS, DAYS, strict=True) if its == day] for day in DAYS}
    return "".join(heading.format(day) + each(item, some) + end for day, some in groups.items())


@pytest.mark.parametrize(
    "body",
    [
        f"<table>{HEAD}{by_day('<tr><td colspan=3>{}', ROW)}</table>",
        by_day("<h2>{}</h2><table>" + HEAD, ROW, "</table><a href='#top'>Top</a>"),
        by_day("<table><caption>{}</caption>" + HEAD, ROW, "</table>"),
        by_day("<p><b>{}</b></p><ul>", '<li><a href="/b/{id}">{title}</a> {author}', "</ul>"),
        by_day("<h4>{} (3)</h4>", CARD + "</div>"),
        by_day("<b>{}</b><br>", '<a href="/b/{id}.pdf">{title}</a> {author}<br>', "<br>"),
        by_day("<table><tr><th>{}<th>Title<th>Year", ROW, "</table>"),
        "<dl>" + by_day("<dt>{}", '<dd><a href="/b/{id}.pdf">{title}</a> {author}') + "</dl>",
    ],
    ids=["row", "over tables", "caption", "over lists", "over cards", "line", "header", "term"],
)
def test_a_heading_over_a_group_is_a_column(body):
    reading = read(body)
    assert (column(reading, "date"), reading.fits) == (DAYS, True)


def test_a_pager_with_an_ellipsis_is_no_heading():
    turns = "".join(f'<td><a href="?p={n}">{text}</a>' for n, text in ((2, 2), (3, 3), (4, "...")))
    pager = f"<tr><td colspan=3><table><tr><td><span>1</span>{turns}</table>"
    paged, plain = (read(f"<table>{row}{HEAD}{each(ROW)}{row}</table>") for row in (pager, ""))
    assert paged.rows == plain.rows


def test_a_page_with_one_group_keeps_its_heading():
    one = f"<h2>Kent</h2><div><table>{HEAD}{each(ROW)}</table></div>"
    reading = read(one, one + one.replace("Kent", "Avon").replace("/b/", "/b/2"))
    assert set(column(reading, "heading")) == {"Kent"}


@pytest.mark.parametrize(
    ("titles", "heading"), [(["Avon", "Kent"], "Avon"), (["All books", "Books in Kent"], None)]
)
def test_a_title_that_varies_from_page_to_page_names_a_group_unless_it_is_an_echo(titles, heading):
    lists = [f"<table>{HEAD}{each(ROW, some)}</table>" for some in (BOOKS[:4], BOOKS[4:])]
    first, second = (response(f"<h3>{a}</h3>{b}") for a, b in zip(titles, lists, strict=True))
    layout = learn_layout(
        [Sample(response("<form></form>")), Sample(first), Sample(second, ("kent",))]
    )
    assert set(column(layout.read(first), "heading")) == {heading}


def test_the_day_above_a_list_goes_to_records_that_have_none():
    page = response(f"<h1>Released on 3 May 2021</h1><table>{HEAD}{each(ROW)}</table>")
    layout = learn_layout([Sample(page)])
    assert set(column(layout.read(page), "date")) == {"Released on 3 May 2021"}
    assert "date" in layout.volatile


def test_a_date_that_is_given_only_where_it_changes_is_repeated():
    days = [day * (day != before) for before, day in zip(["", *DAYS], DAYS, strict=False)]
    rows = (
        ROW.replace("<tr>", f"<tr><td>{day}").format_map(b)
        for day, b in zip(days, BOOKS, strict=True)
    )
    assert (
        column(read(f"<table>{header('Day,No.,Title,Year')}{''.join(rows)}</table>"), "Day") == DAYS
    )


def test_a_line_before_the_link_stays_with_its_record():
    lines = each('No. {id}<br><a href="/b/{id}.pdf">{title}</a><br>{author}<br><br>')
    rows = read(f"<h1>Cases</h1>{lines}").rows
    assert [set(row.cells.values()) for row in rows] == [
        {f"No. {one['id']}", one["title"], one["author"]} for one in BOOKS
    ]


def test_optional_lines_that_never_meet_do_not_shift_the_rest():
    def card(n, one):
        lines = [*[f"Unit {n}"] * (n % 2), one["genre"], one["year"], *["$4.50"] * (1 - n % 2)]
        title = '<h3><a href="/b/{id}">{title}</a></h3>'.format_map(one)
        return f"<div class=card>{title}{''.join(f'<p>{line}</p>' for line in lines)}</div>"

    reading = read("".join(card(n, one) for n, one in enumerate(BOOKS)))
    assert column(reading, "year") == [one["year"] for one in BOOKS]


@pytest.mark.parametrize("late", ["<p><b>Revoked:</b> Order 7</p>", "<p>Revoked: Order 7</p>"])
def test_a_labelled_field_that_was_never_seen_gets_a_column(late):
    reading = read(
        each(CARD + "</div>") + each(CARD + late + "</div>", [book(9)]), each(CARD + "</div>")
    )
    assert (reading.rows[-1].cells["Revoked"], reading.fits) == ("Order 7", True)


def test_text_that_no_field_accounts_for_is_kept_and_reported():
    plain = each(CARD + "</div>")
    late = plain + each(CARD + "<div>Withdrawn in spring</div></div>", [book(9)])
    reading = read(late, plain)
    assert (reading.rows[-1].cells["other text"], reading.fits) == ("Withdrawn in spring", False)
    assert read(late).fits


def test_a_record_in_other_markup_between_groups_is_kept_and_reported():
    item = '<li><a href="/b/{id}">{title}</a> <i>{author}</i>'
    groups = [f"<ul>{each(item, BOOKS[n : n + 4])}</ul>" for n in (0, 4)]
    reading = read('<div><a href="/b/77">The odd one</a></div>'.join(groups), "".join(groups))
    assert any("The odd one" in row.cells.values() for row in reading.rows[8:])
    assert not reading.fits


def test_a_records_own_text_is_no_column_name():
    reading = read(f"<ul>{each('<li><b>SC{id}:</b> <a href=/b/{id}>{title}</a>')}</ul>")
    assert {len(row.cells) for row in reading.rows} == {2}


def test_columns_are_named_by_what_they_hold():
    lines = "<p>{title}</p><p>CV-{id}</p><p>{date}</p><p>{price}</p><p>{id} Mill Road, Alby</p>"
    reading = read(
        each(
            f"<div class=hit>{lines}<a href=/f/{{id}}.pdf>PDF</a> <a href=/b/{{id}}>View</a></div>"
        )
    )
    names = ["title", "number", "date", "amount", "address", "document url"]
    assert list(reading.rows[0].cells) == names


def test_a_column_of_buttons_is_dropped():
    rows = each(ROW + '<td><a href="/b/{id}">View</a>')
    assert "Actions" not in read(f"<table>{HEAD[:-5]}<th>Actions{rows}</table>").rows[0].cells


def test_a_wide_table_and_a_row_with_merged_cells_are_read_whole():
    head = "".join(f"<th>C{n}" for n in range(300))
    rows = "".join("<tr>" + f"<td>{row}" * 300 for row in range(4))
    reading = read(
        f"<table><tr>{head}{rows}<tr><td>9<td colspan=2>Withdrawn{'<td>x' * 297}</table>"
    )
    assert [len(row.cells) for row in reading.rows] == [300] * 5
    assert [reading.rows[-1].cells[name] for name in ("C1", "C2", "C3")] == ["Withdrawn", "", "x"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<i class="fa fa-fw fa-check"></i>', "check"),
        ('<span class="glyphicon glyphicon-remove"></span>', "remove"),
        ('<img src="/i/1.png" alt="Yes">', "Yes"),
        ('<img src="/i/cross.gif">', "cross"),
        ('<svg aria-label="No"><path/></svg>', "No"),
        ('<svg><use href="#icon-tick"/></svg>', "tick"),
        ("<input type=checkbox checked disabled>", "yes"),
        ("100<sup>1</sup>", "100¹"),
        ("100<a href='#n1'><sup>1</sup></a>", "100¹"),
        ("<del>150</del><ins>100</ins>", "100"),
        ("<span style='text-decoration: line-through'>150</span>100", "100"),
        ('<span class="old">150</span><span class="new">100</span>', "150 100"),
        ("<b>10</b>0", "100"),
        ('<span class="mark tick"></span>', "mark tick"),
        ('<span class="description"></span>', ""),
        ("<s>Withdrawn</s>", "Withdrawn"),
        ("<span style='display:none'>20210503</span>3 May 2021", "3 May 2021"),
    ],
)
def test_a_cell_says_what_a_visitor_sees(markup, text):
    rows = each(ROW + "<td>" + markup)
    assert read(f"<table>{HEAD[:-5]}<th>Seen{rows}</table>").rows[0].cells["Seen"] == text
    reply = json.dumps({"items": [{"id": "1", "seen": f"<p>{markup}</p>"}]})
    assert read(reply).rows[0].cells["seen"] == text


@pytest.mark.parametrize(
    "rest",
    [
        f"<div class=more hidden>{each(CARD + '</div>', BOOKS[4:])}</div>",
        each(CARD.replace("card", "card d-none") + "</div>", BOOKS[4:]),
    ],
)
def test_rows_behind_show_more_are_read(rest):
    assert len(read(f"<main>{each(CARD + '</div>', BOOKS[:4])}{rest}</main>").rows) == 8


def test_a_hidden_copy_of_the_list_is_not_read():
    table = f"<table>{HEAD}{each(ROW)}</table>"
    assert len(read(f"<div>{table}</div><div hidden>{table}</div>").rows) == 8


@pytest.mark.parametrize(
    "title",
    [
        "<span onclick=\"show('/b/{id}')\">{title}</span>",
        "<a href=\"javascript:pop('/b/{id}', 500)\">{title}</a>",
        "<a href='#player' data-audio='/b/{id}'>{title}</a>",
        "<span data-href='/b/{id}'>{title}</span>",
    ],
)
def test_a_scripted_link_is_the_records_own(title):
    rows = read(f"<table>{HEAD}{each('<tr><td>{id}<td>' + title + '<td>{year}')}</table>").rows
    assert [row.url for row in rows] == [f"{ORIGIN}/b/{one['id']}" for one in BOOKS]


@pytest.mark.parametrize(
    "advert",
    [
        "<tr><td>Anzeige<td>Your name here<td>2024",
        "<tr class=promo><td>Offer<td>Your name here<td>2024",
        '<tr><td><a href="http://shop.test/">Visit</a><td>Your name here<td>2024',
        "<tr><td colspan=3>Sponsored: your name here",
    ],
)
def test_an_advert_is_no_record(advert):
    reading = read(f"<table>{HEAD}{each(ROW, BOOKS[:4])}{advert}{each(ROW, BOOKS[4:])}</table>")
    assert column(reading, "No.") == [f"B-{one['id']}" for one in BOOKS]
    assert "name here" not in str(reading.rows)


@pytest.mark.parametrize(
    "row", ["<tr><td>Pending<td>A new title<td>2024", ROW.format(id=7, title="Advert", year=2024)]
)
def test_an_odd_record_is_no_advert(row):
    assert len(read(f"<table>{HEAD}{each(ROW)}{row}</table>").rows) == 9


def test_written_selectors_are_short():
    layout = learn_layout([Sample(response(f"<div class=hits>{each(CARD + '</div>')}</div>"))])
    assert layout.record == "//div[has-class('hits')]/div[has-class('card')]"
    assert layout.columns == {"title": "h3/a", "Year": "p/text()[normalize-space()][1]"}


def test_a_rows_controls_make_no_columns():
    controls = (
        '<td><input type=checkbox name="rows[{id}]">'
        '<td><a href="/app" data-post="n={id}"><img src="i.gif"> Frobnicate</a>'
        '<div class="hide">Really frobnicate {title}?</div>'
    )
    rows = each(f"<tr>{controls}<td>{{title}}<td>{{year}}")
    reading = read(f"<table><tr><th>Tick all<th><th>Title<th>Year{rows}</table>")
    assert list(reading.rows[0].cells) == ["Title", "Year"]


def test_a_shortened_title_in_a_tooltip_stays_in_its_column():
    titles = ["{title}", '<span title="{title} and more">{title}...</span>']
    rows = "".join(
        f'<tr><td>{{year}}<td><a href="/b/{{id}}">{titles[n % 3 == 0]}<br></a>{{text}}'.format(
            **one
        )
        for n, one in enumerate(BOOKS)
    )
    reading = read(f"<table>{rows}</table>")
    assert [row.url for row in reading.rows] == [f"{ORIGIN}/b/{one['id']}" for one in BOOKS]
    assert all(column(reading, "title"))
