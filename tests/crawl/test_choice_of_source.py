"""Which of a site's lists and forms a harvest takes."""

from urllib.parse import parse_qsl

import pytest

from tests.crawl.harness import crawl

WOODS = ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple"]
MILLS = [(f"M-{n * 23 + 100}", f"{WOODS[n % 7]}{'abcdefghijk'[n // 7]} Sawmill") for n in range(33)]
NUMBERS = sorted(number for number, _ in MILLS)
BOX = '<form action="/news"><input type="search" name="q"><button>Search</button></form>'
LOOKUP = """<form action="/found"><label>Name <input name="name"></label>
<label>Number <input name="number"></label><button>Search</button></form>"""


def table(mills):
    rows = "".join(
        f'<tr><td>{number}</td><td><a href="/mill/{number}">{name}</a></td></tr>'
        for number, name in mills
    )
    return f"<table><tr><th>Number</th><th>Name</th></tr>{rows}</table>"


def cards(mills):
    return "".join(
        f'<div class="card"><h3><a href="/mill/{number}">{name}</a></h3><p>{number}</p></div>'
        for number, name in mills
    )


def found(query):
    text = query.get("name", query.get("q", "")).lower()
    mills = [m for m in MILLS if text in m[1].lower() and query.get("number", "") in m[0]]
    return f"<p>{len(mills)} results</p>{table(mills)}" if mills else "<p>No results found.</p>"


def news(query):
    titles = [f"Notice {n} on fees" for n in range(14)]
    hits = [title for title in titles if query.get("q", "").lower() in title.lower()]
    items = "".join(f'<li><a href="/n/{hash(t) % 997}">{t}</a><p>About {t}.</p></li>' for t in hits)
    return f"<p>{len(hits)} results</p><ol>{items}</ol>" if hits else "<p>No results found.</p>"


class Pages:
    """A site of the given pages, each a text or a function of the query."""

    def __init__(self, pages, header=""):
        self.pages, self.header, self.paths = {"/news": news, **pages}, header, []

    def __call__(self, environ, start_response):
        self.paths.append(path := environ["PATH_INFO"])
        content = self.pages.get(path)
        start_response("200 OK" if content else "404 Not Found", [])
        if callable(content):
            content = content(dict(parse_qsl(environ["QUERY_STRING"])))
        page = (
            f"<html><body><header>{self.header}</header><main>{content or ''}</main></body></html>"
        )
        return [page.encode()]


def numbers(outcome):
    return sorted(cell for item in outcome.items for cell in item.values() if cell in NUMBERS)


@pytest.mark.parametrize("markup", [table, cards])
@pytest.mark.parametrize("count", [6, 33])
def test_a_plain_list_is_read_in_one_request_whatever_box_is_in_the_header(tmp_path, markup, count):
    site = Pages({"/mills": markup(MILLS[:count])}, header=BOX)
    outcome = crawl(site, tmp_path, "/mills")
    assert numbers(outcome) == NUMBERS[:count]
    assert site.paths == ["/mills"]
    assert outcome.summary.reason.endswith("Used the list at http://example.test/mills.")


def test_a_box_in_the_content_that_searches_something_else_costs_two_requests(tmp_path):
    site = Pages({"/mills": BOX + table(MILLS)})
    assert numbers(crawl(site, tmp_path, "/mills")) == NUMBERS
    assert site.paths.count("/news") == 2


def test_a_box_that_finds_the_lists_rows_is_taken_for_the_rest(tmp_path):
    box = BOX.replace("/news", "/found")
    site = Pages({"/mills": box + table(MILLS[:12]), "/found": found})
    assert numbers(crawl(site, tmp_path, "/mills")) == NUMBERS


@pytest.mark.parametrize(("action", "status"), [("/gone", "exhausted"), ("/mills", "complete")])
def test_a_form_that_is_dead_or_ignored_gives_way_to_the_list(tmp_path, action, status):
    site = Pages({"/mills": LOOKUP.replace("/found", action) + "33 results" + table(MILLS)})
    outcome = crawl(site, tmp_path, "/mills")
    assert numbers(outcome) == NUMBERS
    assert outcome.summary.status == status
    assert len(site.paths) < 15


def test_the_pages_rows_are_delivered_when_the_budget_ends_on_its_form(tmp_path):
    site = Pages({"/mills": LOOKUP + table(MILLS[:12]), "/found": found})
    stopped = crawl(site, tmp_path, "/mills", budget=1)
    assert (stopped.summary.status, numbers(stopped)) == ("budget", NUMBERS[:12])
    assert numbers(crawl(site, tmp_path, "/mills")) == NUMBERS


@pytest.mark.parametrize("in_header", [True, False])
@pytest.mark.parametrize("teaser", ["", news({"q": "Notice 1"}).partition("</p>")[2]])
def test_a_register_two_links_away_is_preferred_to_the_sites_box(tmp_path, in_header, teaser):
    box = "" if in_header else BOX
    pages = {
        "/": f'{box}<p>Katso myös <a href="/kuluttajat">kuluttajille</a> sivut.</p>{teaser}',
        "/kuluttajat": f'{box}<p>Ennen kauppaa katso <a href="/sahat">sahat</a> ja luvat.</p>',
        "/sahat": box + LOOKUP,
        "/found": found,
    }
    site = Pages(pages, header=BOX * in_header)
    outcome = crawl(site, tmp_path, "/")
    assert numbers(outcome) == NUMBERS, outcome.summary.reason
    assert "/news" not in site.paths
    assert "Used the form at http://example.test/sahat (Name, Number)." in outcome.summary.reason


def test_a_register_that_fails_is_not_replaced_by_the_sites_news(tmp_path):
    site = Pages({"/search": LOOKUP, "/found": "<p>No results found.</p>"}, header=BOX)
    outcome = crawl(site, tmp_path)
    assert (outcome.summary.status, outcome.items) == ("failed", [])


def test_a_wiki_is_harvested_by_its_box_after_a_short_look_around(tmp_path):
    prose = "".join(f'We also have <a href="/wiki/{wood}">{wood}</a> in stock. ' for wood in WOODS)
    pages = {f"/wiki/{wood}": f"<p>{prose}</p>" for wood in WOODS}
    site = Pages({"/": f"<p>{prose}</p>", "/news": found, **pages}, header=BOX)
    outcome = crawl(site, tmp_path, "/")
    assert numbers(outcome) == NUMBERS
    assert site.paths.index("/news") <= 4
    assert "Used the site's own search box" in outcome.summary.reason


def test_the_sites_box_does_not_stand_in_for_a_table_that_a_script_fills(tmp_path):
    site = Pages({"/mills": table([]) + '<script src="/fill.js"></script>'}, header=BOX)
    outcome = crawl(site, tmp_path, "/mills")
    assert outcome.summary.status == "failed"
    assert "/news" not in site.paths


def test_an_index_with_no_rows_of_its_own_is_walked(tmp_path):
    pages = {f"/mills/{c}": table([m for m in MILLS if m[1][0] == c]) for c in "ABCEHLM"}
    bar = " ".join(f'<a href="{path}">{path[-1]}</a>' for path in pages)
    site = Pages({"/mills": f"<p>{bar}</p>", **pages}, header=BOX)
    assert numbers(crawl(site, tmp_path, "/mills")) == NUMBERS
    assert "/news" not in site.paths


def test_a_list_is_read_though_its_search_needs_a_login(tmp_path):
    login = '<h1>Please log in</h1><form><input name="u"><input type="password" name="p">'
    site = Pages(
        {"/mills": LOOKUP + table(MILLS), "/found": f"{login}<button>Log in</button></form>"}
    )
    outcome = crawl(site, tmp_path, "/mills")
    assert (outcome.summary.status, numbers(outcome)) == ("exhausted", NUMBERS)


def test_a_list_whose_pager_is_a_script_gives_its_first_page(tmp_path):
    site = Pages({"/mills": table(MILLS) + '<a href="#" onclick="more()">Next</a>'})
    outcome = crawl(site, tmp_path, "/mills")
    assert (outcome.summary.status, numbers(outcome)) == ("exhausted", NUMBERS)


def test_a_home_pages_long_list_of_news_gives_way_to_a_register_that_it_names(tmp_path):
    home = '<p><a href="/sahat">Verify a licence</a></p>' + news({}).partition("</p>")[2]
    site = Pages({"/": home, "/sahat": LOOKUP, "/found": found}, header=BOX)
    assert numbers(crawl(site, tmp_path, "/")) == NUMBERS


def test_a_register_is_found_among_a_menus_sections_in_an_unknown_language(tmp_path):
    sections = ["ajankohtaista", "palvelut", "hallinto", "yhteys", "julkaisut", "sahat"]
    menu = "".join(f'<li><a href="/{name}">{name.title()}</a></li>' for name in sections)
    pages = {f"/{name}": "<p>Tervetuloa.</p>" for name in ["", *sections]}
    site = Pages(pages | {"/sahat": LOOKUP, "/found": found}, f"<nav><ul>{menu}</ul></nav>{BOX}")
    assert numbers(crawl(site, tmp_path, "/")) == NUMBERS


@pytest.mark.parametrize(("path", "status"), [("/mistyped", "failed"), ("/mills", "blocked")])
def test_the_sites_box_does_not_stand_in_for_a_missing_or_guarded_page(tmp_path, path, status):
    guarded = LOOKUP.replace("<button>", '<div class="g-recaptcha"></div><button>')
    site = Pages({"/mills": guarded}, header=BOX)
    assert (crawl(site, tmp_path, path).summary.status, site.paths) == (status, [path])


def test_the_page_s_own_box_comes_before_a_form_that_no_link_speaks_of(tmp_path):
    box = '<form action="/found"><input name="q"></form><a href="/shelf">Welcome</a>'
    other = LOOKUP.replace("/found", "/nowhere")
    site = Pages({"/guide": box, "/shelf": other, "/found": found})
    assert numbers(crawl(site, tmp_path, "/guide")) == NUMBERS
    assert "/shelf" in site.paths
    assert "/nowhere" not in site.paths


def test_a_sidebar_that_changes_with_the_query_is_no_second_list(tmp_path):
    def with_sidebar(query):
        mills = [mill for mill in MILLS if query.get("name", "").lower() in mill[1].lower()]
        woods = {wood: sum(name.startswith(wood) for _, name in mills) for wood in WOODS}
        sums = "".join(
            f'<tr><td><a href="/mill/{wood}">Works using {wood}</a></td><td>{17 * n} t</td></tr>'
            for wood, n in woods.items()
            if n
        )
        answer = cards(mills) or "<p>No results found.</p>"
        return f'<div class="sidebar"><table>{sums}</table></div>{answer}'

    form = '<form action="/found"><input name="name"><button>Search</button></form>'
    outcome = crawl(Pages({"/search": form, "/found": with_sidebar}), tmp_path)
    assert len(outcome.items) == len(MILLS)
