"""Records that a list's first page and its pager do not lead to."""

import calendar
from datetime import date, timedelta

import pytest

from tests.crawl.harness import crawl
from tests.crawl.test_choice_of_source import LOOKUP, MILLS, NUMBERS, WOODS, Pages, numbers, table

SIZE = 5


def paged(mills, query, address, *, first=1, last=None, has_total=True):
    page, pages = int(query.get("page", first)), -(-len(mills) // SIZE)
    previous = f'<a href="{address}page={page - 1}">Previous</a> ' * (page > 1)
    onward = f'<a href="{address}page={page + 1}">Next</a>' * (page < (last or pages))
    total = f"<p>{len(mills)} results</p>" * has_total
    return total + table(filter(None, mills[(page - 1) * SIZE : page * SIZE])) + previous + onward


def with_omitted_matches(query):
    mills = [mill for mill in MILLS if query.get("name", "").lower() in mill[1].lower()]
    mills = mills if "filter" in query else [mill for mill in mills if "Elm" not in mill[1]]
    address = f"/found?name={query.get('name', '')}&{'filter=0&' * ('filter' in query)}"
    page = paged(mills, query, address) if mills else "<p>No results found.</p>"
    is_offered = mills and "Next" not in page and "filter" not in query
    return page + f'<p><a href="{address}filter=0">Show all results</a></p>' * bool(is_offered)


def with_a_view(query):
    mills = MILLS[:27] if query.get("view") == "current" else MILLS
    mills = [mill for mill in mills if query.get("name", "").lower() in mill[1].lower()]
    return f"<p>{len(mills)} results</p>{table(mills)}" if mills else "<p>No results found.</p>"


def volume(shown):
    bar = (f'<a href="/mills?vol={n}">{n}</a>' if n != shown else f"<b>{n}</b>" for n in VOLUMES)
    return f"<p>Volume: {' '.join(bar)}</p>{table(MILLS[VOLUMES.index(shown) :: len(VOLUMES)])}"


def year(query, opening):
    shown = query.get("y", YEARS[-1])
    options = "".join(f'<option value="{y}" {"selected" * (y == shown)}>{y}' for y in YEARS)
    return f"{opening}{options}</select></form>{table(MILLS[YEARS.index(shown) :: len(YEARS)])}"


def links(pages):
    return "<ul>" + "".join(f'<li><a href="{url}">{text}</a>' for url, text in pages) + "</ul>"


NAME_BOX = LOOKUP.replace('<label>Number <input name="number"></label>', "")
YEARS = "2021", "2022", "2023"
VOLUMES = 41, 42, 43
MONTHS = {f"/mills/{y}/{m:02}/": calendar.month_name[m] for y in YEARS for m in range(1, 7)}
BY_WOOD = {wood: [mill for mill in MILLS if wood in mill[1]] for wood in WOODS}
SITES = {
    "a pager that stops short": {"/mills": lambda q: paged(MILLS, q, "/mills?", last=4)},
    "an empty page in the middle": {
        "/mills": lambda q: paged(
            [*MILLS[:15], *[None] * SIZE, *MILLS[15:]], q, "/mills?", has_total=False
        )
    },
    "a list that opens on its last page": {"/mills": lambda q: paged(MILLS, q, "/mills?", first=7)},
    "a frame": {"/mills": '<iframe src="/app"></iframe>', "/app": table(MILLS)},
    "an archive": {
        "/mills": f"<p>23 results</p>{table(MILLS[:23])}"
        '<p>For other mills, see <a href="/rest">the archive</a>.</p>',
        "/rest": f"<p>10 results</p>{table(MILLS[23:])}",
    },
    "years that list only their months": {
        "/mills": links((f"/mills/{year}/", year) for year in YEARS),
        **{f"/mills/{y}/": links(each for each in MONTHS.items() if y in each[0]) for y in YEARS},
        **{url: table(MILLS[n :: len(MONTHS)]) for n, url in enumerate(MONTHS)},
    },
    "categories": {
        "/mills": links((f"/wood/{w}", f"{w} ({len(mills)})") for w, mills in BY_WOOD.items()),
        **{f"/wood/{wood}": table(mills) for wood, mills in BY_WOOD.items()},
    },
    "volumes": {
        "/mills": lambda q: volume(int(q.get("vol", 42))),
    },
    "years in a list that a script follows": {
        "/mills": lambda q: year(q, """<select onchange="location='/mills?y='+this.value">"""),
    },
    "years in a form with no button": {
        "/mills": lambda q: year(q, '<form><select name="y" onchange="this.form.submit()">'),
    },
    "a link to the month before": {
        "/mills": '<a href="/list/2023/11">‹ November</a>' + table(MILLS[:11]),
        "/list/2023/11": '<a href="/list/2023/10">‹ October</a>' + table(MILLS[11:22]),
        "/list/2023/10": table(MILLS[22:]),
    },
    "an offer on the last page": {"/mills": NAME_BOX, "/found": with_omitted_matches},
    "a hidden view": {
        "/mills": NAME_BOX.replace("<b", '<input type="hidden" name="view" value="current"><b'),
        "/found": with_a_view,
    },
}


@pytest.mark.parametrize("name", SITES)
def test_every_record_is_found(name, tmp_path):
    assert numbers(crawl(Pages(SITES[name]), tmp_path, "/mills")) == NUMBERS


def test_bare_names_are_no_index_though_their_pages_hold_tables(tmp_path):
    pages = {f"/owner/{wood}": table(MILLS[:9]) for wood in WOODS}
    site = Pages({"/owners": links((url, f"{url[7:]} Holdings") for url in pages), **pages})
    assert not numbers(crawl(site, tmp_path, "/owners"))


def test_the_latest_few_are_not_the_whole(tmp_path):
    site = Pages({"/mills": f"<p>Showing the 23 most recent entries</p>{table(MILLS[:23])}"})
    assert crawl(site, tmp_path, "/mills").summary.status == "exhausted"


def test_a_calendar_is_not_followed_for_ever(tmp_path):
    def week(query):
        day = date.fromisoformat(query.get("week", "2023-12-25"))
        back, on = (f'<a href="/mills?week={day + timedelta(n)}">' for n in (-7, 7))
        start = (date(2023, 12, 25) - day).days // 7 * 11
        rows = table(MILLS[start : start + 11]) if 0 <= start < 33 else "<p>No results found.</p>"
        return f"<p>{back}Previous week</a> {on}Next week</a></p>{rows}"

    outcome = crawl(Pages({"/mills": week}), tmp_path, "/mills", budget=80)
    assert (outcome.summary.status, numbers(outcome)) == ("exhausted", NUMBERS)


def test_a_stop_during_the_proof_says_that_the_total_is_held(tmp_path):
    site = Pages({"/mills": NAME_BOX, "/found": with_a_view})
    needed = crawl(site, tmp_path / "whole", "/mills").summary.requests
    summary = crawl(site, tmp_path / "cut", "/mills", budget=needed - 1).summary
    assert summary.status == "budget"
    assert "Every record that the site counts is held." in summary.reason
