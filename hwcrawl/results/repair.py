"""Undoing the nesting that a missing end tag causes in libxml2's tree.

After `<td><font>text<tr>` a browser starts a new row, but libxml2 puts it inside the font, and so
each record ends up inside the one before. An HTML5 parser would cost several times as much.
"""

from __future__ import annotations

from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element as Element

_HOMES = {
    "tr": ("table", "tbody", "thead", "tfoot"),
    "td": ("tr", "table"),
    "li": ("ul", "ol", "menu"),
    "dd": ("dl",),
    "dt": ("dl",),
}
_PEERS = {"td": ("td", "th"), "dd": ("dd", "dt"), "dt": ("dd", "dt")}
_SAME_CLASS = etree.XPath("descendant::div/@class[. = ../../@class]/..")
_ROWLESS_HEADS = etree.XPath("descendant::thead[th or td][not(tr)]")
_FORMS_IN_ROWS = etree.XPath("descendant::form[parent::tr][td]")


def close_unclosed(root: Element) -> None:
    for stray in list(_strays(root)):  # outermost first, so each moves to the list's own level
        tag = str(stray.tag)
        outer = next(stray.iterancestors(*_HOMES[tag], *_PEERS.get(tag, (tag,))), None)
        if outer is not None and outer.tag not in _HOMES[tag]:
            _move_after(outer, stray)
    for form in _FORMS_IN_ROWS(root):
        cell = form.find("td")
        _move_after(form, cell)
        cell.insert(0, form)
    for head in _ROWLESS_HEADS(root):
        row = etree.Element("tr")
        row.extend(head)
        head.append(row)
    _close_divs(root)


def _strays(root: Element) -> Iterator[Element]:
    for element in root.iter(*_HOMES):
        parent = element.getparent()
        if parent is not None and parent.tag not in _HOMES[str(element.tag)]:
            yield element


def _close_divs(root: Element) -> None:
    """A record's wrapper that is never closed. Browsers nest these too, but it does not show."""
    nested = [(inner, inner.getparent()) for inner in _SAME_CLASS(root) if _repeats_parent(inner)]
    if nested:  # the last has swallowed what follows the list
        last, outer = nested[-1]
        outer.extend(last[outer.index(last) :])
    for inner, outer in nested:
        _move_after(outer, inner)


def _repeats_parent(inner: Element) -> bool:
    """Whether a later child of an element begins just as the element itself does."""
    outer = inner.getparent()
    if outer is None or inner.getprevious() is None or not len(inner):
        return False
    return (inner[0].tag, inner[0].get("class")) == (outer[0].tag, outer[0].get("class"))


def _move_after(outer: Element, inner: Element) -> None:
    for element in reversed([inner, *inner.itersiblings()]):
        outer.addnext(element)
