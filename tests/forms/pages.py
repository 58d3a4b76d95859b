"""Small helpers for making pages, and a generator of awkward ones."""

import random
from urllib.parse import parse_qsl, urlsplit

from scrapy.http import HtmlResponse

from hwcrawl.forms import find_searches

URL = "http://example.test/shelf/page"


def page(body, url=URL, encoding="utf-8"):
    return HtmlResponse(url, body=f"<!DOCTYPE html>{body}".encode(encoding), encoding=encoding)


def sent(request):
    text = request.body.decode() if request.method == "POST" else urlsplit(request.url).query
    return parse_qsl(text, keep_blank_values=True)


def search_of(controls):
    [search] = find_searches(page(f"<form action=/s>{controls}<button>Search</button></form>"))
    return search


def fields_of(controls):
    return {field.name: field for field in search_of(controls).fields}


def select(name, *options, attributes=""):
    """Each option is "label" or "value|label"."""
    pairs = (option.split("|") if "|" in option else (option, option) for option in options)
    inner = "".join(f'<option value="{value}">{label}</option>' for value, label in pairs)
    return f'<select name="{name}" {attributes}>{inner}</select>'


def ticks(kind, name, *options):
    """Like `select`. A leading star ticks the option."""
    boxes = []
    for option in options:
        value, _, label = option.lstrip("*").partition("|")
        checked = "checked" if option.startswith("*") else ""
        boxes.append(
            f'<input type={kind} name="{name}" value="{value}" {checked}> {label or value}'
        )
    return " ".join(boxes)


_KINDS = """text text hidden hidden checkbox radio radio submit image reset button number range date
    month week time datetime-local email url color file search tel unknown"""
_VALUES = (
    *("", "a", " a b ", "é€", "東京", "a\nb", "x&y=~*+%", "7", "007", "1.5", "-3", "1e2", "1,0"),
    *("2020-02-29", "2021-02-29", "2020-W53", "2021-W53", "2020-07", "10:30", "10:30:00", "24:00"),
    *("2020-01-01 10:30:00", "2020-01-01T10:30:05.500", "#AABBCC", "#abc", " a@b.c , d@e.f "),
    "<tr><td>1</td></tr>" * 5,
)
_FLAGS = (
    *("checked", "checked", "disabled", "multiple", "readonly", "form=f", "form=none"),
    *("min=2", "max=9", "step=4", "step=0.5", "dirname=d", "dir=rtl", "dir=auto"),
    *("formmethod=post", "formaction=other?z=1", "formenctype=text/plain"),
)
_MARKUP = (
    *("<div>", "</div>", "<p>", "</p>", "<b>", "</b>", "<label>", "</label>", "text ", "<br>"),
    *("<table>", "<tr>", "<td>", "</td>", "</tr>", "</table>", "<ul>", "<li>", "</ul>"),
    *("<fieldset disabled>", "<fieldset>", "</fieldset>", "<legend>", "</legend>"),
    *("<form action=inner>", "</form>", "<!-- <input name=c> -->", "<script>'<input>'</script>"),
    *("<template><input name=t></template>", "<noscript><input name=n></noscript>"),
    *("<tr><td>row</td></tr>" * 6, "<li><b>item</b></li>" * 6, "<svg><input name=s></svg>"),
)
_FORMS = (
    *(
        "",
        "method=post",
        "method=post enctype=text/plain",
        "method=post enctype=multipart/form-data",
    ),
    *("action='find?x=1#y'", "method=post action=' a b?é '", "accept-charset=latin2"),
)


def random_form(rng: random.Random) -> str:
    """One form of random controls, in random and mostly broken markup."""
    pieces = [rng.choice((_markup, _markup, _input, _input, _other))(rng) for _ in range(25)]
    opening = f"<form id=f {rng.choice(_FORMS)} {rng.choice(_FORMS)}>"
    pieces.insert(rng.randrange(4), opening)
    return "".join(pieces)


def _markup(rng):
    return rng.choice(_MARKUP)


def _attributes(rng):
    name = rng.choice(("a", "b", "c", "é", "_charset_", "", "x y"))
    value = f'value="{rng.choice(_VALUES)}"' if rng.random() < 0.8 else ""
    return f'name="{name}" {value} {" ".join(rng.sample(_FLAGS, rng.choice((0, 0, 1, 2))))}'


def _input(rng):
    return f"<input type={rng.choice(_KINDS.split())} {_attributes(rng)}>"


def _other(rng):
    options = "".join(
        rng.choice(("", "", "<optgroup>", "<optgroup disabled>"))
        + f"<option {rng.choice(('', 'selected', 'disabled', 'value=v'))}>{rng.choice(_VALUES[:9])}"
        for _ in range(rng.randrange(4))
    )
    return rng.choice(
        (
            f"<select {_attributes(rng)} size={rng.randrange(3)}>{options}</select>",
            f"<textarea {_attributes(rng)}>{rng.choice(_VALUES)}</textarea>",
            f"<button {_attributes(rng)}>Go</button>",
        )
    )
