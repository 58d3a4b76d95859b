"""The files in a reply that is a zip or gzip archive."""

from __future__ import annotations

import gzip
import io
import mimetypes
import re
import zipfile
import zlib
from urllib.parse import urlsplit

from scrapy.http import Response, TextResponse

from hwcrawl.outcome import Status, Stop
from hwcrawl.results.tablereply import MOST_UNPACKED_BYTES, ZIP_MARK

_GZIP_MARK = b"\x1f\x8b"
_DATA_FILE = re.compile(r"(?!__MACOSX/).*\.(?:[ct]sv|txt|\w*jsonl?|xml|xlsx?)", re.IGNORECASE)
_OFFICE_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}
"""A workbook or a document is a zip archive too."""


def unpacked(response: Response) -> dict[str, Response]:
    """By name, each file that may hold data, as a reply of its own. Other replies have none."""
    try:
        files = _gunzipped(response) or _unzipped(response)
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
        raise Stop(
            Status.FAILED, f"The archive at {response.url} cannot be read: {error}."
        ) from None
    return {name: _as_reply(name, body, response.url) for name, body in files.items()}


def _gunzipped(response: Response) -> dict[str, bytes]:
    if not response.body.startswith(_GZIP_MARK):
        return {}
    body = gzip.GzipFile(fileobj=io.BytesIO(response.body)).read(MOST_UNPACKED_BYTES + 1)
    _check_size(len(body), response.url)
    return {urlsplit(response.url).path.removesuffix(".gz"): body}


def _unzipped(response: Response) -> dict[str, bytes]:
    if not response.body.startswith(ZIP_MARK):
        return {}
    with zipfile.ZipFile(io.BytesIO(response.body)) as archive:
        if _OFFICE_PARTS.intersection(archive.namelist()):
            return {}
        parts = [part for part in archive.infolist() if _DATA_FILE.fullmatch(part.filename)]
        _check_size(sum(part.file_size for part in parts), response.url)
        return {part.filename: archive.read(part) for part in parts}


def _check_size(size: int, url: str) -> None:
    if size > MOST_UNPACKED_BYTES:
        limit = f"{MOST_UNPACKED_BYTES // 10**6} MB"
        raise Stop(Status.FAILED, f"The archive at {url} unpacks to over {limit}.")


def _as_reply(name: str, body: bytes, url: str) -> Response:
    kind = mimetypes.guess_type(name)[0] or "text/plain"
    return TextResponse(url, headers={"Content-Type": kind}, body=body)
