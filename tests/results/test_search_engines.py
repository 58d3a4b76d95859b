"""Result lists in the shapes that search engines, wikis and code browsers give them."""

import pytest

from hwcrawl.results import Layout, Link, Sample, learn_layout
from tests.results.site import ORIGIN, book, response

ROWS = "<ol>" + "<li>A record</li>" * 10 + "</ol>"


def learned_rows(item, head=""):
    """The rows of one page, after three pages of `item(number, book)` were learned."""
    pages = [Sample(response("<form><input name=q></form>"))]
    for first, word in enumerate(["oak", "elm", "ash"]):
        items = "".join(item(n, book(n)) for n in range(10 * first, 10 * first + 10))
        body = f"<table class=hits>{head}{items}</table>"
        pages.append(Sample(response(body, f"/search?q={word}"), (word,)))
    return learn_layout(pages).read(pages[1].response).rows


@pytest.mark.parametrize("text", ["▶", "Next"])
@pytest.mark.parametrize(("name", "values"), [("start", [0, 10, 20, 90]), ("page", [1, 2, 3, 10])])
def test_a_link_that_skips_pages_is_not_the_next(text, name, values):
    here, second, third, far = (f"/s?q=oak&{name}={value}" for value in values)
    pager = f'<b>1</b> <a href="{second}">2</a> <a href="{third}">3</a> <a href="{far}">{text}</a>'
    for url in here, "/s?q=oak":
        reading = Layout("//ol/li", columns={"text": "."}).read(response(ROWS + pager, url))
        assert reading.next == Link(ORIGIN + second)


def test_any_number_of_matching_lines_is_one_snippet():
    def item(n, each):
        lines = "".join(f"{book(n + line)['text']}<br>" for line in range(1 + n % 6))
        link = f'<a href="/c/{each["id"]}">{each["title"]}<br></a>'
        return f"<tr><td>{each['date']}<td>{link}{lines}"

    cells = learned_rows(item)[2].cells
    snippet = " ".join(book(n)["text"] for n in (2, 3, 4))
    assert cells == {"date": book(2)["date"], "title": book(2)["title"], "snippet": snippet}


def test_the_first_line_of_a_link_in_a_crowded_cell_is_the_title():
    def item(n, each):
        link = f'<a href="/w/{n}/">{each["title"]},<br><small>/w/{n}/</small></a>'
        return f"<tr><td>{link}<p>{each['text']}</p><td>{each['date']}"

    cells = learned_rows(item, "<tr><th>Page<th>Changed")[0].cells
    assert list(cells) == ["Page", "title", "path", "snippet", "Changed"]
    assert cells["title"] == book(0)["title"] + ","


def test_a_record_that_matches_by_title_and_by_text_keeps_its_link():
    def section(numbers):
        items = (
            f'<li><a href="/w/{n}">{book(n)["title"]}</a><p>{book(n)["text"]}' for n in numbers
        )
        return f"<h2>Matches</h2><ul class=hits>{''.join(items)}</ul>"

    pages = [
        Sample(response(section(range(n, n + 8)) + section(range(n, n + 9)), f"/s?q={q}"), (q,))
        for n, q in [(0, "oak"), (20, "elm")]
    ]
    assert learn_layout(pages).read(pages[0].response).rows[1].url == f"{ORIGIN}/w/1"


def test_a_pager_of_icons_need_not_repeat_every_parameter():
    pager = '<div class="paging"><a href="/s?q=oak&page=2"><i class="icon"></i></a></div>'
    reading = Layout("//ol/li", columns={"text": "."}).read(response(ROWS + pager, "/s?q=oak&n=10"))
    assert reading.next == Link(f"{ORIGIN}/s?q=oak&page=2")


def test_a_wider_table_on_the_front_page_does_not_name_the_columns():
    def rows(first, more=""):
        cells = '<tr><td>{date}<td><a href="/c/{id}">{title}</a><td>{author}' + more
        return "".join(cells.format_map(book(n)) for n in range(first, first + 10))

    front = (
        f"<table class=list><tr><th>Day<th>Branch<th>Owner<th>Size{rows(50, '<td>{year}')}</table>"
    )
    head = "<table class=list><tr><th>Age<th>Message<th>Author"
    pages = [Sample(response(front, "/"))] + [
        Sample(response(f"{head}{rows(n)}</table>", f"/s?q={q}"), (q,))
        for n, q in [(0, "oak"), (20, "elm")]
    ]
    assert learn_layout(pages).read(pages[1].response).rows[0].url == f"{ORIGIN}/c/1000"


def test_a_count_beside_a_long_query():
    query = " OR ".join(book(n)["title"] for n in range(20))
    page = response(f"<p>Results 1-10 of 690 for {query}</p>{ROWS}")
    assert Layout("//ol/li", columns={"text": "."}).read(page, (query,)).total.number == 690


def test_a_highlighted_rank_does_not_shift_the_fields():
    def item(n, each):
        link = f'<strong><a href="/d/{n}">{each["title"]}</a></strong>'
        return f"<tr><td>{n + 1}. {link} {each['author']}"

    def page(items):
        return response(f"<table class=hits>{items}</table>")

    pages = [
        Sample(page("".join(item(n, book(n)) for n in range(k, k + 9))), ("x",)) for k in (0, 9)
    ]
    marked = item(7, book(7)).replace("8.", '<strong class="keyword">8</strong>.')
    row = learn_layout(pages).read(page(item(6, book(6)) + marked)).rows[1]
    assert (row.url, row.cells["title"]) == (f"{ORIGIN}/d/7", book(7)["title"])


def test_the_links_inside_the_last_definition_are_no_second_list():
    def page(first, word):
        inner = '<dl><dt><a href="/p/{id}#{genre}">{genre}</a><dd>{text}</dl>'
        item = '<dt><a href="/p/{id}">{title}</a><dd><div>{author}</div>' + inner * 3 + "</dd>"
        items = "".join(item.format_map(book(n)) for n in range(first, first + 4))
        return Sample(
            response(f"<div class=results><dl>{items}</dl></div>", f"/s?q={word}"), (word,)
        )

    pages = [Sample(response("<form><input name=q></form>")), page(0, "oak"), page(9, "elm")]
    rows = learn_layout(pages).read(pages[1].response).rows
    assert [row.url for row in rows] == [f"{ORIGIN}/p/{1000 + n}" for n in range(4)]
