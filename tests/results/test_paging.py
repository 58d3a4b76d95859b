import pytest

from hwcrawl.results import ALL, Click, Layout, Link, Postback, Press, page_sizes
from tests.results.site import ORIGIN, response

ROWS = "<ol>" + "<li>A record</li>" * 10 + "</ol>"
HERE, THERE = "/s?q=oak&page=2", "/s?q=oak&page=3"


def read(pager, url=HERE, page=None):
    return Layout("//ol/li", columns={"text": "."}).read(
        response(ROWS + pager, url), ("oak",), page
    )


def to(page, text=None, attributes=""):
    return f'<a href="/s?q=oak&page={page}" {attributes}>{page if text is None else text}</a>'


def postback(page, text=None):
    return f"""<td><a href="javascript:__doPostBack('grid','Page${page}')">{text or page}</a>"""


@pytest.mark.parametrize(
    "pager",
    [
        to(1, "Previous") + to(3, "Next") + to(9, "Last"),
        to(3, "", 'rel="next"'),
        to(1, "«") + to(1, "‹") + to(3, "›") + to(9, "»"),
        to(1, "&lt;&lt;") + to(3, "&gt;&gt;"),
        to(1) + "<b>2</b>" + to(3) + to(4) + to(9, "»"),
        f"<ul><li>{to(1)}<li class=active>{to(2)}<li>{to(3)}</ul>",
        to(1, "<img src=l.gif alt=Back>") + to(3, "<img src=r.gif alt=Next>"),
        to(3, '<span class="sr-only">Next</span><svg></svg>'),
        to(1, "Newer posts", 'class="next"') + to(3, "Older posts", 'class="prev"'),
        *(
            to(3, text)
            for text in ["Weiter", "Page suivante", "Следующая", "次へ", "下一页", "Áfram"]
        ),
        f'<div class="gallery"><p class="pager">{to(3, "Next")}</div>',
        to(3, "Next page (Oak tree)"),
        f'<map><area href="{THERE}" alt="Next"></map>',
        f"""<span onclick="location.href='{THERE}'">Next</span>""",
        f'<div hx-get="{THERE}">Load more</div>',
        f'<button data-url="{THERE}">Load more</button>',
        f"""<input type=button value="Next" onclick="location.href='{THERE}'">""",
        f'<div class="calendar"><a href="/s?q=oak&month=5">Next</a></div>{to(3, "Next")}',
    ],
)
def test_next_links(pager):
    assert read(pager).next == Link(ORIGIN + THERE)


@pytest.mark.parametrize(
    "pager",
    [
        to(1, "Previous") + to(1) + "<b>2</b><span>Next</span>",
        to(3, "Next", 'class="disabled"'),
        f'<ul><li class="page-item disabled">{to(3, "»")}</ul>',
        to(2, "Next"),
        to(1, "Next"),
        '<a href="/s?q=oak">Next</a>',
        '<a href="#">Next</a>',
        '<a href="/s?q=oak&page=2&sort=title">›</a>',
        '<a href="/s?q=oak&page=3&sort=title">Title</a>',
        '<a href="/s?q=oak&day=9">Next month</a>',
        '<a href="/news/next-generation">Next generation</a>',
        '<link rel="next" href="/chapter-two">',
        '<a href="/s?id=cloak&do=revisions">Older revisions</a>',
        '<a href="/s?q=oak&page=3&action=delete">Next</a>',
        '<form><input type=email name=to><button class="arrow-right">Next</button></form>',
    ],
)
def test_a_last_page_has_no_next(pager):
    assert read(pager).next is None


@pytest.mark.parametrize(
    ("here", "there", "text"),
    [
        ("/s?q=oak", "/s?q=oak&start=10", "11-20"),
        ("/s?q=oak&offset=10", "/s?q=oak&offset=20", "Áfram"),
        ("/s?q=oak&_next=90", "/s?q=oak&_next=40", "Next page"),
        ("/s?q=oak&cursor=Zm9v", "/s?q=oak&cursor=YmFy", "More"),
        ("/?s=oak", "/page/2/?s=oak", "2"),
        ("/s", "/list.do?go=next", "Next"),
    ],
)
def test_offsets_cursors_and_paths(here, there, text):
    assert read(f'<p class="pager"><a href="{there}">{text}</a>', here).next == Link(ORIGIN + there)


def test_a_page_tool_is_not_next_after_a_posted_search():
    assert read('<a href="/s?do=revisions">Ältere Versionen</a>', "/s").next is None


def test_buttons():
    form = "<form></form><form><input type=hidden name=q value=oak>{}</form>"
    numbers = "".join(
        f"<input type=submit name=n value={n} {'disabled' * (n == 2)}>" for n in (1, 2, 3)
    )
    assert read(form.format(numbers)).next == Press(1, "n", "3")
    assert read(form.format("<input type=image name=go alt=Next>")).next == Press(1, "go", "")
    assert read(form.format("<button name=go value=f disabled>Next</button>")).next is None
    faces = """<a href="#" onclick="mojarra.jsfcljs(f,{'f:n':'f:n'},'');return false">Next</a>"""
    assert read(form.format(faces)).next == Press(1, "f:n", "f:n", (("f:n", "f:n"),))


@pytest.mark.parametrize(
    ("cells", "page"),
    [
        (postback(1) + "<td><span>2</span>" + postback(3), 3),
        (postback(8) + postback(9) + "<td><span>10</span>" + postback(11, "..."), 11),
        (postback(10, "...") + "<td><span>11</span>" + postback(12), 12),
        (postback(10, "...") + postback(11) + "<td><span>12</span>", None),
        (postback(10, "...") + "<td><span>11</span>", None),
    ],
)
def test_postback_windows(cells, page):
    assert read(f"<table><tr>{cells}</table>", "/s").next == (
        page and Postback("grid", f"Page${page}")
    )


def test_the_page_number_helps_where_no_page_is_marked():
    cells = "".join(map(postback, range(1, 6)))
    assert read(f"<table><tr>{cells}</table>", "/s", page=2).next == Postback("grid", "Page$4")


def test_a_next_page_that_needs_a_script_is_a_click():
    assert read('<p><a href="javascript:go(3)">Next</a>').next == Click()


def test_a_script_that_sets_a_hidden_page_number():
    form = "<form><input type=hidden name=pageNo value=2><input type=hidden name=n></form>"
    assert read(f'{form}<a href="javascript:go(3)">Next</a>').next == Press(0, "pageNo", "3")


def test_page_sizes():
    sizes = "".join(f'<a href="/s?q=oak&n={n}">{n}</a>' for n in (20, 50))
    pages = "".join(to(page) for page in (5, 10, 15))
    page = response(f'{pages}{sizes}<a href="/s?q=oak&n=0">All</a><a href="/s?year=2020">2020</a>')
    expected = {20: "n=20", 50: "n=50", ALL: "n=0"}
    assert page_sizes(page, 10) == {
        size: f"{ORIGIN}/s?q=oak&{end}" for size, end in expected.items()
    }
    assert page_sizes(response(pages), 10) == {}


def test_a_more_link_that_lengthens_the_list_offers_a_large_size():
    links = '<a href="/s?q=oak&rowcount=5">less</a> <a href="/s?q=oak&rowcount=20">more</a>'
    assert page_sizes(response(links, "/s?q=oak"), 10) == {500: f"{ORIGIN}/s?q=oak&rowcount=500"}
    assert page_sizes(response(to(20, "more"), "/s?q=oak"), 10) == {}


def menu(name, value="{}", chosen=2, labels=(1, 2, 3)):
    options = (
        f'<option value="{value.format(n)}" {"selected" * (n == chosen)}>Page {n}' for n in labels
    )
    return f'<select name="{name}">{"".join(options)}</select>'


@pytest.mark.parametrize(
    ("pager", "turn"),
    [
        (menu("page"), Link(ORIGIN + THERE)),
        (menu("jump", "/s?q=oak&page={}"), Link(ORIGIN + THERE)),
        (f"<form><input name=q value=oak>{menu('page')}</form>", Press(0, "page", "3")),
        ("<form><input name=q value=oak><input name=page value=2> of 3", Press(0, "page", "3")),
        ("<form><input name=q value=oak><input name=page value=2> of 2", None),
        (menu("page", chosen=3), None),
        (menu("page", chosen=10, labels=(10, 20)), None),
        (menu("rooms", "/s?q=oak&rooms={}"), None),
        (f"<form><input name=q value=oak>{menu('rooms')}</form>", None),
        (f"<form><input name=q value=oak>{menu('start_day')}</form>", None),
    ],
)
def test_a_pager_that_is_only_a_list_or_a_box(pager, turn):
    assert read(pager).next == turn


def test_a_column_head_that_sorts_is_no_next_page():
    assert read('<table><tr><th><a href="/s?q=oak&o=10">Year</a></table>', "/s?q=oak").next is None


def test_forms_in_records_and_hidden_forms_keep_their_numbers():
    login = "<div hidden><form method=post><input type=password name=p></form></div>"
    rows = "<li>A record <form method=post><button>Delete</button></form></li>" * 2
    pager = '<div class="pager"><form><input type=submit name=go value=Next></form></div>'
    page = response(f"{login}<ol>{rows}</ol>{pager}", HERE)
    assert Layout("//ol/li", columns={"text": "."}).read(page).next == Press(3, "go", "Next")


def test_a_next_link_may_repeat_the_token_that_the_search_was_sent_with():
    link = f'<a href="{THERE}&csrf=7">Next</a>'
    assert read(link, f"{HERE}&csrf=7").next == Link(f"{ORIGIN}{THERE}&csrf=7")
    assert read(link).next is None


def test_a_scripted_next_that_means_the_next_ten_pages_is_passed_over():
    form = '<form><input name="q" value="oak"><input type="hidden" name="page" value="2"></form>'
    links = '<b>2</b> <a href="javascript:go(3)">3</a> <a href="javascript:go(11)">Next</a>'
    assert read(f'{form}<p class="paging">{links}</p>', page=1).next == Press(0, "page", "3")


@pytest.mark.parametrize("pager", ["<b>2</b>" + to(3), to(3, "»")])
def test_a_bar_of_years_is_no_pager(pager):
    years = '<p><a href="/s?q=oak&y=2024">2024</a> <b>2023</b> <a href="/s?q=oak&y=2022">2022</a>'
    assert read(f"{years}<p>{pager}", page=1).next == Link(ORIGIN + THERE)
    assert read(years, "/s?q=oak&y=2023", page=0).next is None


@pytest.mark.parametrize(
    ("here", "there", "is_next"),
    [
        ("/list/first.html", "/list/part2.html", True),
        ("/list/", "/list/index_1.html", True),
        ("/list/first.html", "/list/part12.html", False),
        ("/list/first.html", "/guide/part2.html", False),
        ("/list/chapter1.html", "/list/appendix2.html", False),
        ("/list/first.html", "/list/credits.html", False),
    ],
)
def test_a_first_page_may_have_a_file_name_of_its_own(here, there, is_next):
    following = read(f'<a href="{there}">Next page</a>', here).next
    assert following == (Link(ORIGIN + there) if is_next else None)
