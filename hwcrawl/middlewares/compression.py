"""Fails a reply whose compressed body stops short, so that it is retried.

Scrapy's own middleware gives as much of a cut stream as it can decode, with no sign of the loss,
and has no setting for that. So the stream is run through here first, and the output thrown away.
"""

from __future__ import annotations

import gzip
import sys
import zlib
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import Self

import brotli
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DecompressionError
from scrapy.http import Response

from hwcrawl.site import META_KEY

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_CHUNK = 64 * 1024
_BROKEN = (EOFError, OSError, zlib.error, brotli.error, zstd.ZstdError)


class CutBodyMiddleware:
    def __init__(self, max_size: int) -> None:
        self._max_size = max_size

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings.getint("DOWNLOAD_MAXSIZE"))

    def process_response(self, request: Request, response: Response) -> Response:
        has_content = request.method != "HEAD" and response.status == 200
        is_declared_empty = response.headers.get("Content-Length") == b"0"
        if META_KEY not in request.meta or not has_content or is_declared_empty:
            return response
        coding = (response.headers.get("Content-Encoding") or b"").decode("latin-1")
        max_size = request.meta.get("download_maxsize", self._max_size)
        if is_broken(response.body, coding.strip().lower(), max_size):
            raise DecompressionError(f"The {coding} body of {response} is cut short or damaged.")
        return response


def is_broken(body: bytes, coding: str, max_size: int = 0) -> bool:
    """Whether `body` is less than a whole stream in a content coding that we know.

    Reading ends at `max_size`, past which Scrapy refuses the reply anyway.
    """
    if coding not in _DECODERS:
        return False
    size = 0
    try:
        for chunk in _DECODERS[coding](body):
            size += len(chunk)
            if 0 < max_size < size:
                break
    except _BROKEN:
        return True
    return not body


def _gzip(body: bytes) -> Iterator[bytes]:
    file = gzip.GzipFile(fileobj=BytesIO(body))
    try:
        yield from iter(lambda: file.read1(_CHUNK), b"")
    except gzip.BadGzipFile as error:
        # Some servers print more after a whole stream, and browsers overlook it.
        is_trailing_text = file.tell() > 0 and str(error).startswith("Not a gzipped file")
        if not is_trailing_text:
            raise


def _deflate(body: bytes) -> Iterator[bytes]:
    # Some servers leave out the zlib header, which is a multiple of 31 (RFC 1950, section 2.2).
    header = int.from_bytes(body[:2])
    has_header = header >> 8 & 0x0F == zlib.DEFLATED and header % 31 == 0
    decoder = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    while not decoder.eof:
        chunk = decoder.decompress(body, _CHUNK)
        if not (chunk or decoder.eof):
            raise EOFError
        body = decoder.unconsumed_tail
        yield chunk


def _brotli(body: bytes) -> Iterator[bytes]:
    decoder = brotli.Decompressor()
    while not decoder.is_finished():
        chunk = decoder.process(body, output_buffer_limit=_CHUNK)
        if not (chunk or decoder.is_finished()):
            raise EOFError
        body = b""
        yield chunk


def _zstd(body: bytes) -> Iterator[bytes]:
    file = zstd.ZstdFile(BytesIO(body))
    yield from iter(lambda: file.read(_CHUNK), b"")


_DECODERS: dict[str, Callable[[bytes], Iterator[bytes]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
