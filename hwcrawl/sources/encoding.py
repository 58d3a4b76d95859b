"""One character encoding for a site whose pages declare none.

Scrapy's detector judges each page alone, and takes a pure ASCII page for UTF-8. A browser sends
such a page's form in the legacy encoding that the site expects. So the first page with other bytes
settles the encoding for the whole run, both for reading pages and for sending forms.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from scrapy.http import HtmlResponse, Response
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

from hwcrawl.forms import Search
from hwcrawl.sources.form_values import FormValues
from hwcrawl.store.ledger import Ledger

_NOTE = "encoding"
# What browsers fall back on, by locale. Windows-1252 is the default for most of the world.
_LEGACY = ("cp1252", "cp1250", "cp1251", "cp1254", "cp1253", "cp1257", "cp1255", "cp1256", "cp874")


class SiteEncoding:
    """`given` is the site file's codec, which also overrules what pages declare."""

    def __init__(self, ledger: Ledger, given: str | None) -> None:
        self._ledger, self._given = ledger, given
        self._is_probed = False

    @property
    def codec(self) -> str | None:
        """None until a page that declares nothing has shown a byte outside ASCII."""
        return self._given or self._ledger.note(_NOTE)

    def declare(self, response: Response) -> Response:
        """The page with the site's encoding in its header, so that a stored copy reads the same."""
        if not isinstance(response, HtmlResponse) or (_declares(response) and not self._given):
            return response
        is_ascii = response.body.isascii()
        if not (self.codec or is_ascii):
            self._ledger.set_note(_NOTE, response.encoding)
        codec = self.codec
        if codec is None:
            return response
        if not is_ascii and _is_utf8(response.body):  # Other encodings never look so by chance.
            codec = "utf-8"
        headers = response.headers.copy()
        media_type = (headers.get("Content-Type") or b"text/html").decode("latin-1").split(";")[0]
        headers["Content-Type"] = f"{media_type}; charset={codec}"
        return response.replace(headers=headers, encoding=codec)

    def take_probes(self, form_page: Response, values: FormValues) -> Iterator[FormValues]:
        """Searches in ASCII whose results may show the encoding, if these values need it.

        "Müller" is first searched for as "ller", and then not at all.
        """
        unsafe = {name: text for name, text in _texts(values).items() if not text.isascii()}
        if not unsafe or self._is_probed or _declares(form_page):
            return
        parts = {name: max(re.split(r"[^ -~]", text), key=len) for name, text in unsafe.items()}
        attempts = [parts] * any(parts.values()) + [dict.fromkeys(unsafe, "")]
        for attempt in attempts:
            if not self.codec:
                yield values | FormValues(attempt)
        self._is_probed = True

    def applied_to(self, search: Search, form_page: Response, values: FormValues) -> Search:
        """The search, set to send these values as the site expects them."""
        typed = "".join(_texts(values).values())
        is_moot = typed.isascii() and not self.codec
        if is_moot or _declares(form_page):
            return search
        codec = self.codec or _legacy_codec_for(typed)
        if codec == search.form.page_codec:
            return search
        return replace(search, form=replace(search.form, page_codec=codec))


def _declares(response: Response) -> bool:
    header = (response.headers.get("Content-Type") or b"").decode("latin-1")
    body = response.body
    return bool(
        http_content_type_encoding(header) or read_bom(body)[0] or html_body_declared_encoding(body)
    )


def _legacy_codec_for(text: str) -> str:
    fitting = (codec for codec in _LEGACY if text.encode(codec, "ignore").decode(codec) == text)
    return next(fitting, "utf-8")


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True


def _texts(values: FormValues) -> dict[str, str]:
    return {name: value for name, value in values.values.items() if isinstance(value, str)}
