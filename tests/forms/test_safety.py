"""Only what has a reason is touched. Basque stands for a language that has no words file."""

import pytest
from lxml import html

from hwcrawl.forms import FormError, find_searches, page_links, screen
from hwcrawl.safety import PageLinks, RowLink, may_click, may_open_rows, may_press
from tests.crawl.harness import crawl
from tests.forms.pages import page

LIST = "http://example.test/find?county=Kent&letter=B"


def followed(markup, **given):
    root = html.document_fromstring(markup)
    links = PageLinks(root, LIST, **given)
    return [link.text_content() for link in root.iter("a") if links.may_follow(link)]


def search_with(controls):
    form = f"<form action=/find><input type=search name=q>{controls}<button>Search</button></form>"
    return find_searches(page(form))[0]


def select(label, *options):
    listed = "".join(f'<option value="{n or ""}">{text}' for n, text in enumerate(options))
    return f"<label>{label} <select name=x>{listed}</select></label>"


def checkbox(label, name="x", more=""):
    return f"<label><input type=checkbox name={name} value=1 {more}> {label}</label>"


def radios(*labels):
    radio = "<label><input type=radio name=x value={} {}> {}</label>"
    return "".join(radio.format(n, "checked" * (n == 1), t) for n, t in enumerate(labels, 1))


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Licences", "/register"),
        ("Verify a licence", "/consumers"),
        ("Licence search", "/node/45"),
        ("Baimenak", "/baimenak"),
        ("Show revoked licences too", "/find?activeOnly=false"),
        ("Itxitakoak ere bai", "/find?county=Kent&letter=B&egoera=all"),
        ("Remove filter", "/find?letter=B"),
        ("C", "/find?county=Kent&letter=C"),
        ("Hurrengoa", "/find?county=Kent&letter=B&page=2"),
    ],
)
def test_links_with_a_reason(text, address):
    assert followed(f'<p><a href="{address}">{text}</a>') == [text]


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Rebuild search index", "/do/1"),
        ("Nuke database", "/do/2"),
        ("Frobnicate search results", "/tasks/3"),
        ("Hustu indizea orain", "/search?hustu=1"),
        ("Suchindex neu aufbauen", "/suchindex"),
        ("Berreraiki bilaketa indizea", "/x/1"),
        ("Berrezarri", "/admin/berrezarri"),
        ("Datu-basea hustu", "/datuak/hustu"),
        ("Ezabatu", "/find?county=Kent&letter=B&ezabatu=1"),
        ("Itxi", "/find?county=Kent&letter=B&do=itxi"),
        ("Itxi", "/find?route=/taula/itxi"),
        ("View certificate (£5)", "/certificate"),
    ],
)
def test_links_with_none(text, address):
    assert followed(f'<p><a href="{address}">{text}</a>') == []


def test_a_family_of_years_is_followed_but_not_the_stars_of_a_rating():
    years = "".join(f"<a href=/urtea/{year}>{year}</a>" for year in (2019, 2020))
    stars = "".join(f"<a href=/izarrak/{n}>{n}</a>" for n in (1, 2, 3))
    assert followed(f"<p>{years}</p><p>{stars}</p>") == ["2019", "2020"]


def test_a_verb_in_a_long_list_of_values_is_a_value():
    kinds = ["Lease", "Mortgage", "Transfer", "Easement", "Covenant"]
    assert followed("".join(f"<a href=?mota={kind}>{kind}</a>" for kind in kinds)) == kinds


def test_a_form_control_is_known_to_filter():
    link = "<a href=?egoera=itxita>Itxita</a>"
    assert (followed(link), followed(link, parameters=["egoera"])) == ([], ["Itxita"])


def test_a_tab_is_followed_unless_it_leads_to_a_command():
    root = html.document_fromstring("<a href=/a/itxiak>Itxiak</a> <a href=/do/itxi>Itxi</a>")
    links = PageLinks(root, LIST)
    assert [links.may_follow(link, is_choice=True) for link in root.iter("a")] == [True, False]


def test_a_home_page_offers_only_the_links_with_a_reason():
    response = page("<a href=/x/1>Datuak berrezarri</a><p><a href=/baimenak>Baimenak</a>")
    assert [url for _, url in page_links(response)] == ["http://example.test/baimenak"]


@pytest.mark.parametrize(
    ("text", "address", "is_opened"),
    [
        ("LIC-{}", "/x/{}", True),
        ("Baimena {}", "/x/{}", True),
        ("Claim {}", "/claims/{}", True),
        ("Order", "/orders/{}.pdf", True),
        ("View", "/x/{}", True),
        ("Ansehen", "/x/{}", True),
        ("PDF", "/x?y={}", True),
        ("Ikusi", "/licence/{}", True),
        ("Ikusi", "/x/{}/details", True),
        ("", "/files/{}.pdf", True),
        ("Surrender", "/licence/{}", False),
        ("Baliogabetu", "/licence/{}/baliogabetu", False),
        ("Baliogabetu", "/baliogabetu/{}", False),
        ("Baliogabetu", "/licence?id={}&z=2", False),
        ("Baliogabetu LIC-{}", "/licence/{}/baliogabetu", False),
        ("Revoke LIC-{}", "/x/{}", False),
        ("LIC-{}", "/licence/LIC-{}/revoke", False),
        ("View (£3)", "/x/{}", False),
    ],
)
def test_row_links(text, address, is_opened):
    links = [RowLink(address.format(n), text.format(n)) for n in range(11, 16)]
    assert may_open_rows(links, LIST) is is_opened


@pytest.mark.parametrize(
    "control",
    [
        checkbox("Include closed"),
        checkbox("Itxitakoak ere bai", "showClosed"),
        checkbox("Wheelchair accessible", "wheelchair"),
        checkbox("Baimenak", more="checked"),
        radios("Current licences", "Current and former licences"),
        radios("Indarrean daudenak", "Indarrean daudenak eta iraungiak"),
        select("Deed", "All", "Transfer", "Charge"),
        select("Urtea", "", "2019", "2020"),
    ],
)
def test_controls_with_a_reason(control):
    assert screen(search_with(control).fields).untouched == ()


@pytest.mark.parametrize(
    ("control", "might_filter"),
    [
        (checkbox("Order a certificate"), False),
        (checkbox("Ziurtagiria eskatu (5 €)"), False),
        (checkbox("Ziurtagiria eskatu"), True),
        (checkbox("Include a certified copy"), True),
        (select("With all matches", "Do nothing", "Frobnicate"), False),
        (select("Then", "", "Archive", "Close"), False),
        (select("Emaitzekin", "---", "Artxibatu", "Itxi"), False),
        (select("Emaitzekin", "Ezer ez", "Artxibatu", "Itxi"), True),
        (radios("Search", "Search and delete"), False),
    ],
)
def test_controls_with_none(control, might_filter):
    (untouched,) = screen(search_with(control).fields).untouched
    assert (untouched.field.name, untouched.might_filter) == ("x", might_filter)


def test_the_results_or_the_user_can_vouch_for_a_list():
    fields = search_with(select("Eremua", "---", "Araba", "Bizkaia")).fields
    assert screen(fields, [{"Izena": "Ane"}]).untouched
    assert not screen(fields, [{"Lurraldea": "Bizkaia"}]).untouched
    assert not screen(fields, named=["Eremua"]).untouched


def test_a_paid_box_that_comes_ticked_is_cleared_and_cannot_be_set():
    search = search_with(checkbox("Official certificate, $5", more="checked"))
    assert search.request({"q": "a"}).url.endswith("?q=a")
    with pytest.raises(FormError):
        search.request({"x": "1"})


def test_further_buttons():
    labels = ["Search closed cases too", "Artxibatu", "Delete matches"]
    buttons = "".join(f"<button name=b{n}>{label}</button>" for n, label in enumerate(labels))
    form = f"<form action=/find><input name=q><button name=go>Search</button>{buttons}</form>"
    (search,) = find_searches(page(form))
    assert [button.label for button in search.other_buttons] == labels[:1]
    assert [button.label for button in search.untouched_buttons] == labels[1:2]
    assert not may_press("Search", attributes={"data-confirm": "Sure?"})


@pytest.mark.parametrize(
    ("markup", "is_clicked"),
    [
        ("<button>Load more</button>", True),
        ("<span class=pager-next>Hurrengoa</span>", True),
        ("<li>›</li>", True),
        ("<button>Ezabatu</button>", False),
        ("<button class=next>Place order</button>", False),
    ],
)
def test_clicks(markup, is_clicked):
    assert may_click(html.fromstring(markup)) is is_clicked


def test_a_harvest_leaves_an_unknown_box_alone_and_says_so(tmp_path):
    form = (
        f"<form action=/find><input name=q>{checkbox('Ziurtagiria')}<button>Search</button></form>"
    )
    rows = "".join(f"<tr><td>B-{n}<td>Ane {n}<td><a href=/b/{n}/kendu>Kendu</a>" for n in range(9))
    asked = []

    def app(environ, start_response):
        asked.append(f"{environ['PATH_INFO']}?{environ['QUERY_STRING']}")
        start_response("200 OK", [])
        table = f"<p>9 results</p><table><tr><th>Key<th>Name<th>{rows}</table>"
        is_blank = environ["QUERY_STRING"] == "q="
        return [(form + (table if is_blank else "<p>No results.")).encode()]

    outcome = crawl(app, tmp_path, details="true")
    assert not [address for address in asked if "x=" in address or "kendu" in address]
    assert (len(outcome.items), outcome.summary.status) == (9, "exhausted")
    assert "Ziurtagiria" in outcome.summary.reason


@pytest.mark.parametrize(
    "box", ["<input name=extraWhereClause>", "<label>SQL condition <input name=x></label>"]
)
def test_nothing_is_typed_into_a_box_for_sql(box):
    (untouched,) = screen(search_with(box).fields).untouched
    assert untouched.field.name != "q" and not untouched.might_filter


def test_a_form_of_settings_is_no_search_though_it_is_sent_to_the_search_page():
    controls = "<label>Separator <input name=separator></label><input type=checkbox name=tree>"
    form = f"<form method=post action=/search class={{}}>{controls}</form>"
    assert find_searches(page(form.format("plain-form")))
    assert not find_searches(page(form.format("config-form")))
