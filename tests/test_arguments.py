import pytest

from hwcrawl.addresses import address, read_addresses
from hwcrawl.arguments import check_arguments
from hwcrawl.outcome import UsageError
from hwcrawl.where import Condition, conditions

URL = "https://example.org/search"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"url": URL, "limt": "5"}, "Did you mean 'limit'. It takes: url, urls, budget"),
        ({"url": URL, "budget": "many"}, "Wrong budget 'many': use a whole number, 1 or more"),
        ({"url": URL, "strategy": "best"}, "use one of: default, sheng, drilldown"),
        ({"url": URL, "details": ""}, "it needs a value"),
        ({"url": URL, "where": "origin"}, "name=value"),
        ({"url": URL, "where": "a=1&a=2"}, "a is given twice"),
        ({"url": URL, "site": "absent.toml"}, "no such file"),
        ({"url": "file:///etc/hosts"}, "only http and https"),
        ({"url": "https://example.org:port/"}, "Wrong url"),
        ({"url": "two words"}, "not a web address"),
        ({}, "Give either url"),
    ],
)
def test_a_wrong_argument_is_refused_with_its_cause(given, message):
    with pytest.raises(UsageError, match=message):
        check_arguments("harvest", given)


def test_arguments_are_parsed():
    given = {"url": f" {URL} ", "details": "Yes", "limit": 5, "allow": "a.test, http://B.test:81/x"}
    arguments = check_arguments("harvest", given)
    assert (arguments.url, arguments.details, arguments.limit) == (URL, True, 5)
    assert (arguments.allow, arguments.budget) == (("a.test", "b.test:81"), 10_000)


def test_an_address_without_a_scheme_is_https():
    assert address("example.org:8443/a") == "https://example.org:8443/a"


def test_where_keeps_ampersands_and_plus_signs_in_values():
    parsed = conditions("firm=AT&T&Language = C++&year=1990..&q=a%26b%3D")
    assert dict(parsed) == {"firm": "AT&T", "Language": "C++", "year": "1990..", "q": "a&b="}
    assert [Condition("n", text).ends for text in ("1..2", "..2", "7")] == [
        ("1", "2"),
        ("", "2"),
        ("7", "7"),
    ]


def test_a_file_of_addresses_as_people_save_it(tmp_path):
    path = tmp_path / "sites.txt"
    path.write_text(f'# courts\r\n"{URL}",\r\n\r\n  a.test/#top  # old\r\n{URL}\r\n', "utf-8-sig")
    assert read_addresses(path) == [URL, "https://a.test/#top"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"url\n{URL}".encode(), "line 1: 'url': write one address a line"),
        (f"{URL}\n{URL},{URL}".encode(), "line 2"),
        (URL.encode("utf-16"), "save it as UTF-8"),
        (b"# none yet", "holds no address"),
    ],
)
def test_a_wrong_file_of_addresses_names_the_line(tmp_path, content, message):
    (tmp_path / "sites.txt").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        read_addresses(tmp_path / "sites.txt")
