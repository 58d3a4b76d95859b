import gzip
import random
import zlib

import brotli
import pytest

from hwcrawl.middlewares.compression import is_broken, zstd
from hwcrawl.site import Site
from tests.middlewares.wire import Reply, crawl, pages

TEXT = random.Random(0).randbytes(300) + bytes(200_000) + b"end"
STREAMS = [
    ("gzip", gzip.compress(TEXT)),
    ("deflate", zlib.compress(TEXT)),
    ("deflate", zlib.compress(TEXT, wbits=-15)),
    ("br", brotli.compress(TEXT, quality=4)),
    ("zstd", zstd.compress(TEXT)),
]


@pytest.mark.parametrize(("coding", "stream"), STREAMS, ids=[coding for coding, _ in STREAMS])
def test_a_stream_is_whole_only_with_its_last_byte(coding, stream):
    assert not is_broken(stream, coding)
    assert all(is_broken(stream[:length], coding) for length in range(len(stream)))


def test_gzip_may_have_several_members_and_trailing_text_but_no_wrong_checksum():
    stream = gzip.compress(TEXT)
    assert not is_broken(stream * 2 + b"<!-- 0.1 s -->", "gzip")
    assert is_broken(stream + stream[:100], "gzip")
    assert is_broken(stream[:-8] + bytes(4) + stream[-4:], "gzip")


def test_a_cut_reply_is_retried_and_never_passed_on(serve):
    def replies(coding, stream):
        return [Reply(200, {"Content-Encoding": coding}, body) for body in (stream[:-20], stream)]

    home = serve({f"/{n}": replies(*each) for n, each in enumerate(STREAMS)})
    broken = serve({"/a": replies(*STREAMS[0])[0]})
    asks = pages(Site(home.url, 99), *["/0", "/1", "/2", "/3", "/4"])
    run = crawl(asks + pages(Site(broken.url, 99), "/a"), RETRY_TIMES=1)
    assert run.outcomes.count(200) == 5
    assert run.requests == [1 + 5 * 2, 1 + 2]
    assert any("cut short" in end.message for end in run.ends)
