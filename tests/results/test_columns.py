from dataclasses import replace

import pytest
from scrapy.http import HtmlResponse

from hwcrawl.outcome import UsageError
from hwcrawl.results import Layout, Link, Row, Sample, check_selectors, learn_layout
from hwcrawl.results.volatile import find_volatile
from tests.results.gallery import GALLERY, header, table
from tests.results.site import ORIGIN, Template, book, faults, response, samples


def first_row(template, given=None):
    pages = samples(template)
    return learn_layout(pages, given).read(pages[2].response).rows[0]


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("bug list", "ID,Product,Assignee,Summary,Changed"),
        ("grouped issues", "#,Project,Project url,Subject,Author,Author url,name,count"),
        ("pager in table", "ID,Activity,Title,Creator,heading"),
        ("two rows each", "No.,Title,Year,snippet"),
        ("header of sort links", "title,line 2,genre"),
        ("whole posts", "title,snippet,snippet url"),
        ("table of divs", "Title,Author,Year"),
        ("bold labels", "Title,Note,Author,Year"),
        ("cms search", "title,snippet,username,username url,date"),
        ("grid table", "title,amount,image url"),
    ],
)
def test_columns_are_named_after_headers_labels_classes_or_kind(name, columns):
    assert list(first_row(GALLERY[name]).cells) == columns.split(",")


def test_cells_keep_the_text_that_a_visitor_sees():
    cell = (
        "<td>Un<b>der</b>wa<wbr>ter<br>{id}<script>x()</script><i hidden>secret</i> &amp;&nbsp;co"
    )
    template = Template(table(header("Name,Year")), f"<tr>{cell}<td>-{{year}}")
    cells = first_row(template).cells
    assert (cells["Name"], cells["Year"]) == ("Underwater 1000 & co", f"-{book(0)['year']}")


def test_a_title_in_either_of_two_markups():
    plain = Template(
        "<ul>{items}</ul>", '<li><a href="{url}">{title}</a><p>{author}', link="/b/{id}"
    )
    bold = replace(plain, item='<li><b><a href="{url}">{title}</a></b><p>{author}')
    layout = learn_layout(samples(bold)[:4] + samples(plain)[4:])
    for template in plain, bold:
        row = layout.read(template.render("x", [book(7)], 1)).rows[0]
        assert (row.cells["title"], row.url) == (book(7)["title"], f"{ORIGIN}/b/1007")


def test_a_header_is_learned_from_one_listing_beside_a_form_in_a_like_table():
    template = GALLERY["header of sort links"]
    fields = "".join(f"<tr><td>{name}<td>TEXT<td>is" for name in ("title", "line", "genre"))
    pages = [Sample(response(f"<table>{fields}</table>")), *samples(template)[1:3]]
    rows = learn_layout(pages).read(pages[2].response).rows
    assert [list(row.cells) for row in rows] == [["title", "line 2", "genre"]] * 10


def test_an_edit_link_is_not_the_records_page():
    item = '<tr><td>{title}<td><a href="/book/{id}/edit">Edit</a>'
    row = first_row(Template(table(header("Title,Action")), item))
    assert (row.url, list(row.cells)) == (None, ["Title"])


@pytest.mark.parametrize(
    ("name", "volatile"),
    [
        ("cms search", {"snippet"}),
        ("pager in table", {"Activity", "heading"}),
        ("two rows each", {"No.", "snippet"}),
        ("bug list", set()),
        ("header of plain cells", set()),
    ],
)
def test_volatile_columns(name, volatile):
    assert learn_layout(samples(GALLERY[name])).volatile == volatile


def test_a_column_seen_to_change_is_volatile():
    template = Template("<ul>{items}</ul>", '<li><a href="/b/{id}">{title}</a><p class="why">{q}')
    pages = [Sample(template.render(q, [*map(book, ids)], 5), (q,)) for q, ids in
             [("oak", range(5)), ("elm", range(3, 8))]]  # fmt: skip
    assert learn_layout(pages).volatile == {"why"}


def test_names_outlast_relearning():
    item = '<li><a href="{url}">{title}</a>NOTE<p>{author}</p><p>{genre}</p>'
    plain, noted = (
        Template("<ul>{items}</ul>", item.replace("NOTE", note), link="/b/{id}")
        for note in ("", "<div>{tags}</div>")
    )
    earlier = learn_layout(samples(plain))
    later = learn_layout(samples(noted), previous=earlier)
    before = earlier.read(samples(plain)[2].response).rows[0].cells
    assert before.items() < later.read(samples(noted)[2].response).rows[0].cells.items()


@pytest.mark.parametrize("name", ["bug list", "headings and paragraphs", "definition runs"])
def test_learned_selectors_can_be_given_back(name):
    pages = samples(GALLERY[name])
    learned = learn_layout(pages)
    again = learn_layout(pages, {k: getattr(learned, k) for k in ("record", "columns", "link")})
    assert again.read(pages[3].response) == learned.read(pages[3].response)


def test_given_selectors_are_kept_and_the_rest_is_learned():
    template = GALLERY["cms search"]
    row = first_row(template, {"record": "ol > li", "columns": {"who": "a.username::text"}})
    assert (row.cells, row.url) == ({"who": book(0)["author"]}, f"{ORIGIN}/node/1000")
    assert "/user/" in first_row(template, {"link": "a.username"}).url


@pytest.mark.parametrize("selector", [".on", "//i[@class='on']/a/@href", ".on a::attr(href)"])
def test_given_count_and_next(selector):
    template = replace(
        GALLERY["cms search"], count='<u>[{total}]</u><i class="on"><a href="/x">?</a></i>'
    )
    pages = samples(template)
    reading = learn_layout(pages, {"count": "u", "next": selector}).read(pages[2].response)
    assert (reading.total.number, reading.next) == (57, Link(f"{ORIGIN}/x"))


@pytest.mark.parametrize(
    ("given", "cause"),
    [({"record": "//tr["}, "record"), ({"row": "tr"}, "choose from"), ({"columns": "td"}, "table")],
)
def test_a_wrong_selector_is_refused(given, cause):
    with pytest.raises(UsageError, match=cause):
        check_selectors(given)


def test_a_single_match_that_redirects_is_one_record():
    layout = learn_layout(samples(GALLERY["cms search"]))
    own = "<nav>Home</nav><h1>Oak</h1><dl><dt>Year<dd>1999</dl><p>No results yet for this trial."
    reading = layout.read(response(own, "/node/77"))
    assert reading.single
    assert [(row.url, row.cells["Year"]) for row in reading.rows] == [(f"{ORIGIN}/node/77", "1999")]


def test_a_head_without_a_row_and_buttons_with_icons():
    buttons = "".join(
        f'<a class="{verb}" href="/{verb}/{{id}}"><i class=icon></i><b class=say>{verb}</b></a>'
        for verb in ("show", "edit")
    )
    head = "<thead><th>Title<th>Year<th></thead>"
    row = first_row(Template(table(head), f"<tr><td>{{title}}<td>{{year}}<td>{buttons}"))
    assert row.cells == {"Title": book(0)["title"], "Year": book(0)["year"]}
    assert row.url == f"{ORIGIN}/show/1000"


def test_a_link_around_some_of_the_fields_is_the_records_own():
    item = '<li><a href="{url}"><h3>{title}</h3><p>{text}</p></a><span class="year">{year}</span>'
    template = Template("{count}<ul>{items}</ul>{pager}", item, "title year", "/book/{id}")
    assert not faults(template)


def test_a_title_with_a_rare_badge_also_has_a_cell_of_its_own():
    item = '<tr><td><a href="{url}">{title}</a>BADGE<td>{year}'
    template = Template(table(header("Title,Year")), item, link="/book/{id}")
    pages = [
        replace(s, response=s.response.replace(body=badged(s.response.text)))
        for s in samples(template)
    ]
    cells = learn_layout(pages).read(pages[2].response).rows[0].cells
    assert book(0)["title"] in cells.values()


def badged(text):
    return text.replace("BADGE", ' <span class="badge">New</span>', 1).replace("BADGE", "")


@pytest.mark.parametrize(
    "last",
    [
        '<td><a href="/book/edit/{id}"><i class=pen></i></a><a href="{url}"><i class=eye></i></a>',
        '<td><form action="{url}"><button>View</button></form>',
        '<td><a href="/files/{id}.pdf">The whole text of {id}</a> <a href="{url}">View</a>',
    ],
)
def test_the_own_link_may_be_one_of_the_buttons_in_a_column_with_no_head(last):
    item = '<tr><td><b class="d-md-none">Title</b> {title}<td>{year}' + last
    row = first_row(Template(table(header("Title,Year")), item, link="/book/{id}"))
    assert row.url == f"{ORIGIN}/book/1000"
    assert (row.cells["Title"], row.cells["Year"]) == (book(0)["title"], book(0)["year"])


@pytest.mark.parametrize(
    "top",
    [
        "<tr><td>Number<td>Party<td>Town",
        "<tr><td colspan=3><table><tr><td><a href='javascript:go(2)'>&gt;</a></table>"
        "<tr><th>Number<th>Party<th>Town",
    ],
    ids=["plain cells over codes", "under a pager"],
)
def test_the_header_of_a_grid_is_found(top):
    def grid(numbers):
        rows = "".join(f"<tr><td>CV-{n:04}<td>{'abcdefgh'[n] * 5}<td>Alby" for n in numbers)
        return HtmlResponse("http://x.test/", body=f"<table>{top}{rows}</table>".encode())

    form = HtmlResponse("http://x.test/", body=b"<form><input name=q></form>")
    layout = learn_layout([Sample(form), Sample(grid(range(6)), ("a",))])
    assert [row.cells for row in layout.read(grid([7])).rows] == [
        {"Number": "CV-0007", "Party": "hhhhh", "Town": "Alby"}
    ]


def test_a_cell_may_span_many_rows():
    table = '<table><tr><td rowspan="80">Ash<td>0' + "".join(f"<tr><td>{n}" for n in range(1, 80))
    rows = Layout("//tr", columns={"ward": "*[1]", "n": "*[2]"}).read(response(table)).rows
    assert [row.cells for row in rows] == [{"ward": "Ash", "n": str(n)} for n in range(80)]


def test_a_row_of_totals_is_no_record():
    table = "<table><tr><td>Oak<td>2<td>tall<tr><td>Ash<td>3<td>low<tr><td>Total<td>5<td></table>"
    layout = Layout("//tr", columns={"name": "*[1]", "n": "*[2]", "kind": "*[3]"})
    assert [row.cells["name"] for row in layout.read(response(table)).rows] == ["Oak", "Ash"]


def test_a_rank_is_noticed_though_both_lists_start_with_the_same_record():
    def ranked(*titles):
        return [Row({"n": str(n), "title": title}, None) for n, title in enumerate(titles, 1)]

    assert find_volatile([((), ranked("Oak", "Ash")), ((), ranked("Oak", "Elm"))]) == {"n"}
    assert find_volatile([((), ranked("Oak", "Ash")), ((), ranked("Oak"))]) == set()


def test_selectors_of_the_first_site_file_format_still_read_a_run_of_lines():
    given = {
        "record": "/html/body/a[descendant-or-self::a[starts-with(@href,'/item/')]]",
        "link": "(a[1]/descendant-or-self::a/@href)[1]",
        "columns": {"by": "node()[not(self::a or self::br)][not(preceding-sibling::br)]"},
    }
    row = first_row(GALLERY["lines"], given)
    assert (row.cells, row.url) == ({"by": book(0)["author"]}, f"{ORIGIN}/item/1000")


@pytest.mark.parametrize(("above", "is_named"), [("", True), ("<tr><td>Ash<td>1900", False)])
def test_a_header_may_be_a_table_of_its_own(above, is_named):
    rows = "".join("<tr><td>{title}<td>{year}".format(**book(n)) for n in range(12))
    header = f"<div><table><tr><th>Work<th>Printed{above}</table></div>"
    page = response(f"{header}<div><table id=rows>{rows}</table></div>")
    first = learn_layout([Sample(page)], {"record": "#rows tr"}).read(page).rows[0]
    assert (list(first.cells) == ["Work", "Printed"]) == is_named
