"""What one element shows a visitor, and where it leads."""

from __future__ import annotations

import re

from hwcrawl.results.page import ENTERED, SPOKEN, Element, raw_text, squeeze

LINK_ATTRIBUTES = frozenset(
    {"href", "data-href", "data-url", "data-link", "data-file", "onclick", "src", "action"}
)
HIGHLIGHT = re.compile(r"highl|hilit|match|(?<![a-z])(?:hl|hit|term\d*|keyword|searchword)\b", re.I)
_HIGHLIGHTS = frozenset({"b", "strong", "em", "mark", "font"})
_DIGITS = re.compile(r"\d\d")
_DEEPEST = 3
_MEDIA = frozenset({"audio", "video", "area"})
_ADDRESS_IN_SCRIPT = re.compile(
    r"""(?:(?:location(?:\.href)?\s*=|open\()\s*['"]([^'"]+)"""
    r"""|['"]((?:https?://|\.{0,2}/)[^'"]+|[^'"\s]+\.[a-z]\w{1,3}(?:\?[^'"]*)?)['"])"""
)
_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/)[^<>]+|\S+\.(?:pdf|docx?|mp[34])", re.IGNORECASE)
_SENDS = re.compile(r"post|ajax|fetch|confirm|submit|\.src\b", re.IGNORECASE)
_ICON_NAME = re.compile(
    r"(?<![\w-])(?:fa[srlb]?|bi|glyphicon|icon|icons|mdi|ti|ion|oi|pi|octicon)[-_]+"
    r"(?!(?:solid|regular|light|fw|lg|sm|xs|\dx)\b)([\w-]+)"
)
_MARK_NAME = re.compile(
    r"(?<![a-z])(?:icon?|check\w*|tick|cross|yes|true|false|ok|on|off|no(?![-\w]))(?![a-z])"
)
_TEXT_BOXES = frozenset({"text", "number", "date", "email", "url", "tel"})


def address_in(element: Element) -> str:
    """The address that a click on this element opens, as it is written; empty if none."""
    href = element.get("href", "").strip()
    is_scripted = href.startswith(("javascript:", "JavaScript:", "Javascript:"))
    if href and href[0] != "#" and not is_scripted:
        return href
    if element.tag == "form":
        is_plain = element.get("method", "get").lower() == "get"
        has_values = element.find(".//*[@name]") is not None
        return element.get("action", "") if is_plain and not has_values else ""
    if element.tag in _MEDIA or element.tag == "img":
        return element.get("src", "") if element.tag in _MEDIA else ""
    for name, given in element.items():  # A script opens the address that it finds here.
        is_plain = name in ("data-href", "data-url")
        if is_plain or (name.startswith("data-") and _ADDRESS.fullmatch(given)):
            return given
    return address_in_script(element.get("onclick", "") + (href if is_scripted else ""))


def address_in_script(script: str) -> str:
    found = _ADDRESS_IN_SCRIPT.search(script) if script else None
    return (found[1] or found[2]) if found and not _SENDS.search(script, 0, found.start()) else ""


def addresses_in(element: Element) -> list[str]:
    return [
        address
        for inner in element.iter()
        if not LINK_ATTRIBUTES.isdisjoint(inner.keys()) and (address := address_in(inner))
    ]


def cell_text(cell: Element) -> str:
    """A cell's text: the whole of it if that is cut short, or what stands for it if it has none."""
    text = " ".join(raw_text(cell).split())
    if len(cell) and _DIGITS.search(text) and text != cell[0].text:
        text = " ".join(_parted_text(cell).split())
    if text.endswith(("...", "…")):
        tooltips = (squeeze(inner.get("title")) for inner in cell.iter())
        return next((tip for tip in tooltips if tip.startswith(text.rstrip(".… ") or text)), text)
    return text or (stand_in_text(cell) if len(cell) else "")


def _parted_text(cell: Element, depth: int = 0) -> str:
    """Numbers in neighbouring elements are not one number, unless a search highlighted a part."""
    text = cell.text or ""
    for child in cell:
        inner = _parted_text(child, depth + 1) if depth < _DEEPEST else raw_text(child)
        for part in (inner, child.tail):
            if part:
                runs_on = text[-1:].isdecimal() and part[0].isdecimal() and not _is_highlight(child)
                text += f" {part}" if runs_on else part
    return text


def _is_highlight(element: Element) -> bool:
    return element.tag in _HIGHLIGHTS or bool(HIGHLIGHT.search(element.get("class", "")))


def stand_in_text(element: Element) -> str:
    """What an icon stands for, or the value in a box. A link's icon says only that it is one."""
    inner = [each for each in element.iter() if each.tag not in ("script", "style", "template")]
    if any(each.tag in ("a", "button") for each in inner):
        return ""
    for read in (_value, _description, _icon_name):
        if text := next(filter(None, map(read, inner)), ""):
            return squeeze(text)
    return ""


def _value(element: Element) -> str:
    if element.tag != "input":
        return element.get(ENTERED, "")
    kind = element.get("type", "text").lower()
    if kind == "checkbox" and ("disabled" in element.attrib or "checked" in element.attrib):
        return "yes" if "checked" in element.attrib else "no"
    return element.get("value", "") if kind in _TEXT_BOXES else ""


def _description(element: Element) -> str:
    if element.tag == "input":
        return ""
    return next(filter(None, map(element.get, ("alt", "aria-label", "title", SPOKEN))), "") or ""


def _icon_name(element: Element) -> str:
    classes = element.get("class", "")
    if element.tag == "img":
        file = element.get("src", "").partition("?")[0].rpartition("/")[2]
        return file.rpartition(".")[0]
    if named := _ICON_NAME.search(classes):
        return named[1]
    # An empty span is more often a field with no value than an icon.
    is_icon = element.tag in ("i", "svg") or (element.tag == "span" and _MARK_NAME.search(classes))
    return classes if is_icon and not len(element) else ""
