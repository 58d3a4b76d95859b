import random
import re

import pytest
from scrapy.http import Response

from hwcrawl.results import Layout, Sample, details, learn_layout, page_sizes, wall
from hwcrawl.results.page import MAX_DEPTH
from tests.results.gallery import GALLERY
from tests.results.site import response, samples

SCRAPS = [
    *re.findall(r"\S+", "<tr> </tr> <td> </table> <dd> <dt> <li> </div> <a> <b> <br> <o:p> <!--"),
    *["<form>", "<select>", "<pre>a  \x01\n\n"],
    *[
        "<td colspan=9999999 rowspan=0>",
        "<td rowspan=²>",
        "<a href='http://['>1</a>",
        "<base href=x:>",
    ],
    *[
        "<p class=\"a'b&quot;\" id='\x01'>",
        '<b>It\'s "so":</b>',
        "<i hidden>\x0b\x00</i>",
        "\ufffe",
    ],
    *[
        "9" * 5000,
        "² results",
        "٣ of ٤",
        "<a href='?page=²'>²</a>",
        "<input type=submit value=Next>",
    ],
    *["<x'y>", "<p hidden>&#1;</p>", "<b>\x02:</b>", "<a href='//[::1'>Next</a>", "{", "<th>"],
]


def mangled(page, rng):
    parts = re.split(r"(?=<)", page.text)
    for _ in range(rng.randint(1, 25)):
        place = rng.randrange(len(parts))
        parts[place] = rng.choice(["", parts[place] * 2, rng.choice(SCRAPS) + parts[place]])
    if rng.random() < 0.5:  # the same fault in every record, so that it is learned
        target = rng.choice(["</a>", "</td>", "</p>", "</div>"])
        parts = [part.replace(target, rng.choice(SCRAPS[:2]) + target) for part in parts]
        parts = "".join(parts).replace(target, target + rng.choice(SCRAPS))
    return page.replace(body="".join(parts))


@pytest.mark.parametrize("seed", range(30))
def test_broken_pages_never_crash_a_reader(seed):
    rng = random.Random(seed)
    whole = samples(rng.choice(list(GALLERY.values())))[:4]
    pages = [Sample(mangled(s.response, rng), s.typed, s.nonsense) for s in whole]
    layout = learn_layout(pages) or Layout()
    for page in pages:
        reading = layout.read(page.response, page.typed)
        assert all(isinstance(cell, str) for row in reading.rows for cell in row.cells.values())
        assert "title" in details(page.response)
        assert all(size >= 0 for size in page_sizes(page.response, 10))
        assert wall(page.response) is None


@pytest.mark.parametrize("body", ["", " ", "<!-- -->", "[" * 100_000, "{}", "[]", "\x00"])
def test_empty_replies_hold_no_records(body):
    assert learn_layout([Sample(response(body))]) is None
    assert Layout("//li").read(response(body)).rows == ()


def test_a_binary_reply_holds_no_records():
    assert Layout("//li").read(Response("http://example.test", body=b"\x89PNG")).rows == ()


def test_a_page_nested_past_the_limit_does_not_fit():
    layout = Layout("//li", columns={"text": "."})
    assert layout.read(response("<li>a</li>" + "<div>" * (MAX_DEPTH - 9) + "<li>b")).fits
    assert not layout.read(response("<li>a</li>" + "<div>" * (MAX_DEPTH + 9) + "<li>b")).fits
