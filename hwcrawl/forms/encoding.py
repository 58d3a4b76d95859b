"""Turn an entry list into bytes, in the form's character set and one of the three encodings."""

from __future__ import annotations

import codecs
import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote_plus

import webencodings
from w3lib.encoding import resolve_encoding

from hwcrawl.forms.entries import Entry

URLENCODED = "application/x-www-form-urlencoded"

_NEWLINE = re.compile(r"\r\n?|\n")
# Python's names for the codecs that the Encoding standard does not list under that name.
_LABELS = {"cp932": "shift_jis", "cp949": "euc-kr", "big5hkscs": "big5", "cp874": "windows-874"}


class Charset(NamedTuple):
    name: str
    """As a browser writes it in a `_charset_` control."""
    codec: str

    def encode(self, text: str) -> bytes:
        return _NEWLINE.sub("\r\n", text).encode(self.codec, "xmlcharrefreplace")


def pick_charset(accepted: str, page_codec: str) -> Charset:
    """The first known label of `accept-charset`, or else the page's own encoding."""
    codec = codecs.lookup(page_codec).name
    page_label = _LABELS.get(codec, codec.replace("iso2022", "iso-2022").replace("_", "-"))
    known = filter(None, map(webencodings.lookup, [*re.split(r"[\s,]+", accepted), page_label]))
    encoding = next(known, None)
    if encoding is None or encoding.name.startswith(("utf-16", "replacement", "x-user")):
        return Charset("UTF-8", "utf-8")
    name = encoding.name
    codec = resolve_encoding(name) or encoding.codec_info.name
    if name == "shift_jis":
        return Charset("Shift_JIS", codec)
    return Charset(name.upper() if name.startswith(("utf", "iso", "euc", "koi")) else name, codec)


def urlencode(entries: Sequence[Entry], charset: Charset) -> str:
    def escape(text: str) -> str:
        return quote_plus(charset.encode(text), safe="*").replace("~", "%7E")

    return "&".join(f"{escape(entry.name)}={escape(entry.value)}" for entry in entries)


def encode_body(entries: Sequence[Entry], enctype: str, charset: Charset) -> tuple[str, bytes]:
    """The content type and body of a POST."""
    if enctype == "multipart/form-data":
        return _multipart(entries, charset)
    if enctype == "text/plain":
        return enctype, b"".join(charset.encode(f"{e.name}={e.value}") + b"\r\n" for e in entries)
    return URLENCODED, urlencode(entries, charset).encode("ascii")


def _multipart(entries: Sequence[Entry], charset: Charset) -> tuple[str, bytes]:
    parts = []
    for entry in entries:
        name = charset.encode(entry.name).replace(b"\r\n", b"%0D%0A").replace(b'"', b"%22")
        head = b'Content-Disposition: form-data; name="%s"' % name
        if entry.is_file:
            head += b'; filename=""\r\nContent-Type: application/octet-stream'
        parts.append(b"%s\r\n\r\n%s\r\n" % (head, charset.encode(entry.value)))
    # No part can hold a digest of them all, and the same submission gets the same bytes.
    boundary = "----" + hashlib.sha256(b"".join(parts)).hexdigest()[:32]
    dashes = f"--{boundary}".encode()
    body = b"".join(dashes + b"\r\n" + part for part in parts) + dashes + b"--\r\n"
    return f"multipart/form-data; boundary={boundary}", body
