"""Replies in XML, as the same nested data that JSON gives."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any

from lxml import etree
from scrapy.http import Response

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*<|\xff\xfe<|\xfe\xff\x00<")
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?[\w.-]{1,32};)", re.DOTALL)
_MOST_DEPTH = 32
"""Real records nest a few levels. What lies deeper is kept as its text."""


def load_xml(response: Response) -> dict[str, Any] | None:
    """The root element's content, or None if the reply is not well-formed XML or is a web page.

    Names lose their namespaces, and an element that repeats is a list.
    """
    content_type = response.headers.get("Content-Type") or b""
    is_declared = b"xml" in content_type or response.body.lstrip().startswith(
        (b"<?xml", b"<rss", b"<feed")
    )
    if not (is_declared and _OPENING.match(response.body)):
        return None
    # Entities stay unexpanded, so a reply can neither name a local file nor blow up.
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(_escaped(response.body.lstrip()), parser)
    except etree.XMLSyntaxError:
        return None
    return None if _name(root.tag).lower() in ("html", "svg") else _content(root, 0)


def _escaped(body: bytes) -> bytes:
    """XML that was pasted together often has a bare `&`, as in "Smith & Co"."""
    if b"\0" in body[:4]:  # UTF-16
        return body
    return _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)


def _content(element: etree._Element, depth: int) -> dict[str, Any]:
    found: dict[str, list[Any]] = defaultdict(list)
    for name, text in _attributes(element).items():
        found[name].append(text)
    for child in element.iterchildren("*"):
        name, attributes = _name(child.tag), _attributes(child)
        has_children = next(child.iterchildren("*"), None) is not None
        is_prose = bool(_own_text(child)) or depth >= _MOST_DEPTH
        if not is_prose and (has_children or attributes):
            found[name].append(_content(child, depth + 1))
            continue
        if attributes.keys() == {"name"}:  # As in <field name="town">Salem</field>.
            name = attributes.pop("name")
        found[name].append("".join(child.itertext()).strip())
        for key, text in attributes.items():
            found[f"{name}.{key}"].append(text)
    return {name: values if len(values) > 1 else values[0] for name, values in found.items()}


def _attributes(element: etree._Element) -> dict[str, str]:
    named = ((_name(name), str(text)) for name, text in element.attrib.items())
    return {name: text for name, text in named if name != "schemaLocation"}


def _own_text(element: etree._Element) -> str:
    return "".join([element.text or "", *(child.tail or "" for child in element)]).strip()


def _name(tag: object) -> str:
    return str(tag).rpartition("}")[2]
