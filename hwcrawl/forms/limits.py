"""How large a page's forms may be. Most of it is counted before the slow parser starts."""

import re
from collections import Counter

from hwcrawl.forms.errors import FormLimitError

MAX_CHARACTERS = 20_000_000
MAX_ELEMENTS = 250_000
MAX_DEPTH = 1_000
MAX_FORMS = 2_000
MAX_CONTROLS = 20_000
MAX_OPTIONS = 100_000
MAX_ATTRIBUTES = 1_000

_START_TAG = re.compile(r"<([a-z]+)", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""[^\s/=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""")


def check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise FormLimitError(f"the page has more than {limit:,} {what}, so its forms were not read")


def check_markup(html: str) -> None:
    check(len(html), MAX_CHARACTERS, "characters around its forms")
    tags = Counter(match[1].lower() for match in _START_TAG.finditer(html))
    check(tags["form"], MAX_FORMS, "forms")
    check(sum(tags[t] for t in ("input", "select", "textarea", "button")), MAX_CONTROLS, "controls")
    check(tags["option"], MAX_OPTIONS, "options")
    check(html.count("<"), 2 * MAX_ELEMENTS, "tags around its forms")


def check_tag(tag: str) -> None:
    """The parser compares each attribute of a tag with all those before it."""
    if len(tag) > 2 * MAX_ATTRIBUTES:
        check(len(_ATTRIBUTE.findall(tag)), MAX_ATTRIBUTES, "attributes in one tag")
