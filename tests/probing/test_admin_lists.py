"""Lists as administration tools show them: filled from the start, with filters beside them."""

import re
from html import escape
from urllib.parse import parse_qsl, quote, urlencode

import pytest

from hwcrawl.outcome import Status
from tests.crawl.harness import ROOT, crawl
from tests.probing.shop import pictures

BOX = '<form><input type="search" name="q"><button>Search</button></form>'
ROWS = pictures(87)
NUMBERS = sorted(f"P{row['id']}" for row in ROWS)


def has_text(row, asked):
    return asked.get("q", "").lower() in row["title"].lower()


def admin_list(above=BOX, matches=has_text, *, cap=None, link="", room="{}", wrapper="content"):
    """Rows can be sorted by `sort`, with a minus to reverse them, and resized by `size`."""

    def line(row, query):
        back = link.format(query=quote(query, ""), address=quote(f"/search?{query}", ""))
        cells = row["title"], row["made"], f"{row['price']:.2f}", room.format(row["room"])
        first = f'<a href="/picture/{row["id"]}{back}">P{row["id"]}</a>'
        return "<tr>" + "".join(f"<td>{cell}</td>" for cell in (first, *cells))

    def app(environ, start_response):
        query = environ["QUERY_STRING"]
        asked = dict(parse_qsl(query))
        app.asked.append(f"{environ['PATH_INFO']}?{query}")
        order = asked.get("sort", "id")
        found = [row for row in ROWS if matches(row, asked)]
        found.sort(key=lambda row: row[order.lstrip("-")], reverse=order.startswith("-"))
        page, size = int(asked.get("page", 1)), int(asked.get("size", 10))
        shown = found[:cap][(page - 1) * size : page * size]
        more = f'<a href="?{escape(urlencode({**asked, "page": page + 1}))}">Next</a>'
        table = (
            "<table><thead><tr><th>Number<th>Title<th>Made<th>Price<th>Room</thead>"
            f"<tbody>{''.join(line(row, query) for row in shown)}</tbody></table>"
            f"<p>{len(found)} results</p>{more * (page * size < len(found[:cap]))}"
        )
        start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
        return [f'<html><body><div class="{wrapper}">{above}{table}</div></html>'.encode()]

    app.asked = []
    return app


def assert_complete(outcome):
    assert (outcome.column("Number"), outcome.summary.status) == (NUMBERS, Status.COMPLETE)


def test_a_list_that_no_probe_changes_is_confirmed_by_its_second_page(tmp_path):
    outcome = crawl(admin_list(matches=lambda row, asked: True), tmp_path)
    assert_complete(outcome)
    assert outcome.summary.requests < 20


@pytest.mark.parametrize("wrapper", ["not-footer", "filters"])
def test_a_wrapper_with_the_name_of_furniture_hides_no_table(tmp_path, wrapper):
    site = admin_list(matches=lambda row, asked: True, wrapper=wrapper)
    assert_complete(crawl(site, tmp_path))


@pytest.mark.parametrize("link", ["?filters={query}", "?back={address}"])
def test_the_way_back_to_the_list_is_no_part_of_a_records_address(tmp_path, link):
    site = admin_list(matches=lambda row, asked: asked.get("q", "") == "", link=link)
    outcome = crawl(site, tmp_path)
    assert outcome.column("_url") == sorted(f"{ROOT}/picture/{row['id']}" for row in ROWS)


@pytest.mark.parametrize(
    "room",
    [
        '<input name="room" value="{}">',
        '<select name="room"><option>attic<option value="1" selected>{}</select>',
        '<textarea name="room">{}</textarea>',
    ],
)
def test_a_cell_that_can_be_edited_gives_its_value(tmp_path, room):
    outcome = crawl(admin_list(room=room), tmp_path)
    assert outcome.column("Room") == sorted(row["room"] for row in ROWS)


def test_a_list_of_addresses_offers_page_sizes(tmp_path):
    options = "".join(f'<option value="/search?size={n}">{n}' for n in (10, 50))
    site = admin_list(f'{BOX}<select onchange="location = this.value">{options}</select>')
    assert_complete(crawl(site, tmp_path))
    assert not any("page=3" in address for address in site.asked)


def test_an_operator_and_a_column_that_stand_at_their_prompts_are_chosen(tmp_path):
    form = """<form><select name="column"><option value="">- column -<option>title<option>name
        </select><select name="op"><option value="">Choose<option>contains<option>equals</select>
        <input name="value"><button>Filter</button></form>"""
    site = admin_list(form)
    crawl(site, tmp_path)
    assert "/search?column=title&op=contains&value=zqxjkvwq" in site.asked


@pytest.mark.parametrize(
    ("statement", "is_sent"),
    [("select * from art where title like :q", True), ("select 1; delete from art", False)],
)
def test_a_stored_statement_is_run_only_if_it_reads(tmp_path, statement, is_sent):
    form = f'<form><pre>{statement}</pre><input name="q"><input type=submit value="Run SQL"></form>'
    site = admin_list(form)
    crawl(site, tmp_path)
    assert any("q=" in address for address in site.asked) == is_sent


def test_too_many_on_the_forms_own_page_is_still_a_warning(tmp_path):
    form = '<form>Price <input name="price_min"> - <input name="price_max"><button>Search</button>'

    def matches(row, asked):
        return float(asked.get("price_min", 0)) <= row["price"] <= float(asked.get("price_max", 99))

    site = admin_list(f"{form}</form>", matches)

    def app(environ, start_response):
        asked = dict(parse_qsl(environ["QUERY_STRING"]))
        if sum(matches(row, asked) for row in ROWS) <= 30:
            return site(environ, start_response)
        start_response("200 OK", [])
        return [f"<html><body>{form}</form><p>Too many results.</p></html>".encode()]

    assert crawl(app, tmp_path).column("Number") == NUMBERS


@pytest.mark.parametrize(
    "markup",
    [
        '<span>{0}…</span><span hidden>{0}{{}}</span> <a href="#">more</a>',
        '<i title="{0}{{}}">{0}…</i>',
    ],
)
def test_a_text_that_is_shown_cut_short_is_read_whole(tmp_path, markup):
    start = "On the first floor, in the "
    outcome = crawl(admin_list(room=markup.format(start)), tmp_path)
    assert outcome.column("Room") == sorted(start + row["room"] for row in ROWS)


@pytest.mark.parametrize("path", ["/search", "/search?page=3"])
def test_a_list_with_no_form_is_paged_through(tmp_path, path):
    site = admin_list('<a href="/products">Products</a> <a href="/art/query/new">Query</a>')
    assert_complete(crawl(site, tmp_path, path))
    assert all(address.startswith("/search") for address in site.asked)


def test_a_search_that_a_list_links_to_goes_before_it(tmp_path):
    latest = admin_list('<a href="/search">Search</a>', lambda row, asked: row["id"] > 50)
    whole = admin_list(f"<main>{BOX}</main>")

    def app(environ, start_response):
        return (whole if environ["PATH_INFO"] == "/search" else latest)(environ, start_response)

    assert_complete(crawl(app, tmp_path, "/"))


def in_room(row, asked):
    return has_text(row, asked) and asked.get("in", row["room"]) == row["room"]


ROOM_LINKS = "".join(f'<a href="?in={room}">{room}</a> ' for room in ("north", "south", "east"))


@pytest.mark.parametrize("form", ["", BOX])
def test_links_that_filter_split_a_capped_list(tmp_path, form):
    site = admin_list(form + ROOM_LINKS, in_room, cap=40)
    assert_complete(crawl(site, tmp_path))
    assert len(site.asked) < 30


def test_where_takes_a_filter_that_is_only_a_link(tmp_path):
    outcome = crawl(admin_list(BOX + ROOM_LINKS, in_room), tmp_path, where="in=east")
    assert outcome.column("Number") == sorted(f"P{r['id']}" for r in ROWS if r["room"] == "east")


def test_further_forms_for_one_list_are_combined(tmp_path):
    def matches(row, asked):
        is_cheap = (
            float(asked.get("price_min", 0)) <= row["price"] <= float(asked.get("price_max", 99))
        )
        return is_cheap and in_room(row, asked)

    forms = """<form><select name="in"><option value="">All rooms<option>north<option>south
        <option>east</select><input type="search" name="q"><button>Search</button></form>
        <form>Price <input name="price_min"> - <input name="price_max">
        <button>Filter</button></form>"""
    site = admin_list(forms, matches, cap=20)
    assert_complete(crawl(site, tmp_path))
    assert any("price_min=" in address for address in site.asked)


def test_a_pager_that_posts_a_position_is_followed(tmp_path):
    site = admin_list()

    def app(environ, start_response):
        if position := dict(parse_qsl(environ["wsgi.input"].read().decode())).get("pos"):
            environ["QUERY_STRING"] = f"page={int(position) // 10 + 1}"
        button = (
            r"<form method=post><input type=hidden name=pos value={}><button>&gt;</button></form>"
        )
        html = site(environ, start_response)[0].decode()
        link = r'<a href="[^"]*page=(\d+)">Next</a>'
        html = re.sub(link, lambda found: button.format(10 * int(found[1]) - 10), html)
        return [html.replace("Room</thead>", "Room<td colspan=2></thead>").encode()]

    assert_complete(crawl(app, tmp_path))


def test_a_prefix_in_where_is_extended_past_the_cap(tmp_path):
    form = '<form><label>Number <input name="number"></label><button>Search</button></form>'
    site = admin_list(
        form, lambda row, asked: f"P{row['id']}".startswith(asked.get("number", "")), cap=10
    )
    assert_complete(crawl(site, tmp_path, where="number=P"))


def test_a_list_of_the_columns_is_no_filter(tmp_path):
    options = "<option><option>Number<option>Title<option>Made<option>Room"
    site = admin_list(
        f'<form><input name="q"><select name="a">{options}</select><button>Search</button></form>'
    )
    assert_complete(crawl(site, tmp_path))
    assert not any("a=Room" in address for address in site.asked)


def test_a_box_that_only_shortens_the_cells_is_no_filter(tmp_path):
    site = admin_list('<form>Title <input name="title"><button>Search</button></form>', cap=40)

    def app(environ, start_response):
        html = site(environ, start_response)[0]
        is_filled = dict(parse_qsl(environ["QUERY_STRING"])).get("title")
        return [re.sub(rb'<a href="/picture[^>]*>P', b"<a>", html) if is_filled else html]

    outcome = crawl(app, tmp_path)
    assert len(outcome.items) == 40
    assert len(site.asked) < 25


def test_a_coded_way_back_is_seen_to_differ_from_the_front_pages(tmp_path):
    site = admin_list(matches=lambda row, asked: "q" not in asked, link="?from=PLACE")

    def app(environ, start_response):
        place = environ["QUERY_STRING"].encode().hex().encode() or b"00"
        return [site(environ, start_response)[0].replace(b"PLACE", place)]

    assert not any("?" in url for url in crawl(app, tmp_path).column("_url"))


def test_a_list_of_page_sizes_that_looks_like_a_filter_splits_nothing(tmp_path):
    sizes = '<select name="size"><option><option>20<option>30</select>'
    site = admin_list(f'<form><input name="q">{sizes}<button>Search</button></form>', cap=40)
    crawl(site, tmp_path)
    assert sum("size=20" in address or "size=30" in address for address in site.asked) <= 2


@pytest.mark.parametrize("cap", [None, 40])
def test_tabs_that_lead_to_other_tables_and_tools_add_no_records(tmp_path, cap):
    tabs = """<ul><li class="active"><a href="?table=art">art</a>
        <li><a href="?table=ideas">ideas</a>
        <li><a href="?describe=art">Structure</a><li><a href="?create=art">Structure</a></ul>"""
    site = admin_list(
        BOX.replace("<form>", '<form><input type="hidden" name="table" value="art">') + tabs,
        cap=cap,
    )

    def app(environ, start_response):
        html = site(environ, start_response)[0].decode()
        ideas = "<thead><tr><th>Title<th>By</thead><tbody>" + "".join(
            f"<tr><td>Idea {n}<td>Ann" for n in range(9)
        )
        is_other = "table=ideas" in environ["QUERY_STRING"]
        return [(re.sub("<thead>.*</tbody>", ideas, html) if is_other else html).encode()]

    outcome = crawl(app, tmp_path)
    assert {item.get("Number") for item in outcome.items} <= set(NUMBERS)
    assert cap or outcome.summary.status is Status.COMPLETE
    assert not any("describe=" in address or "create=" in address for address in site.asked)


@pytest.mark.parametrize(
    "code", ["location = '?size=' + this.value", "url.set('size', this.value)"]
)
def test_a_list_that_only_a_script_sends_offers_page_sizes(tmp_path, code):
    site = admin_list(f"{BOX}<select><option>10<option>50</select><script>{code}</script>")
    assert_complete(crawl(site, tmp_path))
    assert not any("page=3" in address for address in site.asked)


def test_a_value_that_makes_the_site_drop_its_filters_counts_as_refused(tmp_path):
    def matches(row, asked):
        is_cheap = "cheap" not in asked or (row["price"] < 40) == (asked["cheap"] == "yes")
        return asked.get("in") == "east" or (is_cheap and in_room(row, asked))

    form = """<form><select name="in"><option value="">All rooms<option>north<option>south</select>
        <select name="cheap"><option value="">Any price<option>yes<option>no</select>
        <button>Search</button></form>"""
    site = admin_list(form, matches, cap=20)
    outcome = crawl(site, tmp_path, where="cheap=yes")
    assert any("in=east" in address for address in site.asked)
    assert all(float(price) < 40 for price in outcome.column("Price"))


def test_a_box_in_the_menu_need_not_search_the_longest_column(tmp_path):
    site = admin_list(f"<nav>{BOX}</nav>", cap=40, room="{} gallery of the old wing, by the stairs")
    assert_complete(crawl(site, tmp_path))
