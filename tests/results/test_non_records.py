import pytest

from hwcrawl.results import Sample, learn_layout
from tests.results.site import response

TRADES = ("Baker", "Brewer", "Grocer")
NAMES = [f"{a}{b} Ltd" for a in ("Ar", "Bo", "Cy", "Du") for b in ("len", "mar", "nis")]


def entry(n, mark="", badge=""):
    cells = f'<span class="a">{TRADES[n % 3]}</span> <span class="b">{1990 + n}</span>'
    return f'<li class="entry {mark}">{badge}<strong>{NAMES[n]}</strong><br>{cells}</li>'


def read(entries):
    page = response(f"<h1>Traders</h1><ul>{''.join(entries)}</ul>")
    return learn_layout([Sample(page)]).read(page).rows


def test_an_advert_among_rows_with_no_links_is_dropped():
    advert = '<li class="promo">Sponsorisé: <a href="https://ads.example/c">Buy a fridge</a></li>'
    assert len(read([*map(entry, range(3)), advert, *map(entry, range(3, 12))])) == 12


@pytest.mark.parametrize(("mark", "count"), [("featured", 12), ("first", 13)])
def test_only_a_row_that_is_marked_as_promoted_is_taken_for_a_repeat(mark, count):
    assert len(read([entry(5, mark), *map(entry, range(12))])) == count


def test_a_promoted_row_from_a_later_page_is_read_without_its_badge():
    promoted = read([entry(11, "featured", '<em class="badge">Top</em>'), *map(entry, range(11))])
    assert list(filter(None, promoted[0].cells.values())) == [NAMES[11], "Grocer", "2001"]
