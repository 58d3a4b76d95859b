"""Host names, passwords in addresses, and the names of saved files."""

import pytest
from scrapy import Request
from scrapy.http import Response

from hwcrawl.addresses import address, read_addresses
from hwcrawl.arguments import check_arguments
from hwcrawl.crawl.files import file_name
from hwcrawl.middlewares.errors import OffSite, RobotsRefused, UnsafeRedirect, explain
from hwcrawl.outcome import UsageError
from hwcrawl.site import Site


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("faß.test", "xn--fa-hia.test"),
        ("Bücher.test:8080", "xn--bcher-kva.test:8080"),
        ("भारत.test", "xn--h2brj9c.test"),
        ("نامه\u200cای.test", "xn--mgba3gch31f060k.test"),
        ("my_host.test", "my_host.test"),
        ("[::1]:8080", "[::1]:8080"),
    ],
)
def test_host_names_are_sent_by_idna_2008(typed, sent):
    site = Site(address(f"{typed}/a"), 1)
    assert Request(site.url).url == f"https://{sent}/a"
    assert site.contains(f"http://{typed}/b")
    assert site.contains(f"http://{sent}/b")


@pytest.mark.parametrize(
    "url",
    [
        "https://ann:sesame@example.org/",
        "ann:sesame@example.org",
        "ftp://ann:sesame@example.org",
        "https://ann:sesame/x@example.org/",
        "https://ann:x@sesame#@example.org/",
        "https://ann:[sesame]@example.org/",
        "https://sesame@example.org/",
    ],
)
def test_a_refused_password_is_in_no_message(url, tmp_path):
    (tmp_path / "urls").write_text(url)
    for attempt in (
        lambda: check_arguments("harvest", {"url": url}),
        lambda: check_arguments("harvest", {"url": "example.org", "allow": url}),
        lambda: read_addresses(tmp_path / "urls"),
    ):
        with pytest.raises(UsageError) as refusal:
            attempt()
        assert "sesame" not in str(refusal.value)


def test_a_password_in_a_link_is_in_no_message():
    url = "https://ann:sesame@example.org/"
    for failure in OffSite(url), RobotsRefused(url), UnsafeRedirect(url), OSError():
        assert "example.org" in explain(failure, url)
        assert "sesame" not in explain(failure, url)


def test_an_at_sign_in_a_query_is_no_login():
    url = "http://example.org:8080/?mail=ann@example.org"
    assert Site(address(url), 1).url == url


@pytest.mark.parametrize(
    ("disposition", "name"),
    [
        (b"attachment; filename=\"EUR.pdf\"; filename*=UTF-8''%E5%A0%B1%E5%91%8A.pdf", "報告.pdf"),
        (b"attachment; FILENAME*=iso-8859-1'de'M%FCller.pdf; filename=Muller.pdf", "Müller.pdf"),
        ('attachment; filename="रिपोर्ट.pdf"'.encode(), "रिपोर्ट.pdf"),
        ('attachment; filename="Müller.pdf"'.encode("latin-1"), "Müller.pdf"),
        (b'attachment; filename="%E0%B8%97%E0%B8%B5%E0%B9%88.pdf"', "ที่.pdf"),
        (b"attachment; filename*=UTF-8''..%2F..%5Ca%20b%E2%80%AE.pdf", "a_b_.pdf"),
        (b"attachment", "from_address.pdf"),
    ],
)
def test_a_file_keeps_its_name(disposition, name):
    headers = {"Content-Type": "application/pdf", "Content-Disposition": disposition}
    assert file_name(Response("http://a.test/from%20address.aspx", headers=headers)) == name
