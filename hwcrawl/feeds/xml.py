"""Scrapy's XML, kept well-formed whatever a site calls its columns and puts in its cells."""

from __future__ import annotations

import re
from typing import IO, Any
from xml.etree.ElementTree import iterparse
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl

from scrapy.exporters import XmlItemExporter

# Parsers disagree on the further letters that a tag may have, and so do encodings.
_TAG = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class XmlExporter(XmlItemExporter):
    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options)
        self.xg = _WellFormedWriter(self.stream, self.encoding or "utf-8")

    def count(self, file: IO[bytes]) -> int:
        return count_elements(file, self.item_element)


class _WellFormedWriter(XMLGenerator):
    """Writes a name that cannot be a tag as `<field name="Case no.">`."""

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if not _TAG.fullmatch(str(name)):
            name, attrs = "field", AttributesImpl({"name": _allowed(str(name))})
        super().startElement(name, attrs)

    def endElement(self, name: str) -> None:
        super().endElement(name if _TAG.fullmatch(str(name)) else "field")

    def characters(self, content: str) -> None:
        super().characters(_allowed(content))


def _allowed(text: str) -> str:
    return _FORBIDDEN.sub("\ufffd", text)


def count_elements(file: IO[bytes], tag: str) -> int:
    """How many outermost elements have this tag, in any namespace."""
    count = depth = 0
    for event, element in iterparse(file, ("start", "end")):
        if element.tag.rpartition("}")[2] == tag:
            depth += 1 if event == "start" else -1
            if depth == 0:
                count += 1
                element.clear()
    return count
