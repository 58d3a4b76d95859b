"""Shorten a page to what its forms depend on, before the slow HTML5 parser sees it.

Three things go: templates, whose content is inert; the middle of a long run of table rows or list
items with no control in them, which is what a result list is; and whatever comes well after the
last piece of a form. Comments, raw text and attribute values are stepped over whole, since markup
inside them is only text. Every pattern is possessive or runs to the end, so the scan is linear.
"""

import re

from hwcrawl.forms.limits import check_tag
from hwcrawl.scripts import MAY_SEND

_FORM_TAGS = "form|input|select|option|optgroup|textarea|button|label|fieldset|datalist|base"
_RAW_TAGS = "script|style|textarea|title|xmp|iframe|noembed|noframes|noscript"
_NAME_END = r"(?=[\s/>])"
_ATTRIBUTES = r"""(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+>?"""
_LABEL_ROOM = 2_000


def _plain(tag: str, containers: str) -> str:
    """A whole `tag` element with nothing in it that could affect a form."""
    stops = f"{tag}|{containers}|{_FORM_TAGS}|{_RAW_TAGS}|template"
    return rf"<{tag}{_NAME_END}(?:[^<]++|<(?!!|/?(?:{stops}){_NAME_END}))*+</{tag}>\s*+"


_ROW, _ITEM = _plain("tr", "table"), _plain("li", "ul|ol|table|td")
_TOKEN = re.compile(
    rf"""<!--(?:-?>|.*?(?:--!?>|\Z))
      | <(?P<raw>{_RAW_TAGS}){_NAME_END}.*?(?:</(?P=raw){_NAME_END}|\Z)
      | (?={_ROW * 4}){_ROW}(?P<rows>(?:{_ROW}(?={_ROW}))++)
      | (?={_ITEM * 4}){_ITEM}(?P<items>(?:{_ITEM}(?={_ITEM}))++)
      | <(?P<slash>/?)(?P<tag>[a-z][^\s/>]*+){_ATTRIBUTES}""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE | re.ASCII,
)
_FORM_TAG_NAMES = frozenset(_FORM_TAGS.split("|"))
FORM_TAG = re.compile(r"<form[\s/>]", re.IGNORECASE)
_NEEDED_IF = {"a": MAY_SEND, "noscript": FORM_TAG}


def prune(html: str) -> str:
    """A shorter page whose forms send the same data."""
    kept: list[str] = []
    start = templates = needed = 0
    for token in _TOKEN.finditer(html):
        tag = (token["tag"] or token["raw"] or "").lower()
        if token["tag"]:
            check_tag(token[0])
        if tag == "template":
            if not templates:
                kept.append(html[start : token.start()])
            templates = max(0, templates + (-1 if token["slash"] else 1))
            start = token.end()
        elif templates:
            continue
        elif run := "rows" if token["rows"] else "items" if token["items"] else None:
            kept.append(html[start : token.start(run)])
            start = token.end(run)
        elif tag in _FORM_TAG_NAMES or (tag in _NEEDED_IF and _NEEDED_IF[tag].search(token[0])):
            kept.append(html[start : token.end()])
            start, needed = token.end(), len(kept)
    rest = "".join(kept[needed:]) + ("" if templates else html[start:])
    return "".join(kept[:needed]) + rest[:_LABEL_ROOM]
