from hwcrawl.store.record_links import SeenLink, learn_link_rule

PAGE = "http://example.test/page?id="
RULE = learn_link_rule([[SeenLink(f"{PAGE}{name}", name, ("e",)) for name in ("ash", "elm")]])


def test_an_echo_in_some_of_a_pages_links_is_dropped():
    urls = [f"{PAGE}yew", f"{PAGE}fir&s[]=oak"]
    assert RULE.without_echoes(urls, ["Oak"], 0) == [f"{PAGE}yew", f"{PAGE}fir"]


def test_a_record_that_is_named_as_the_query_keeps_its_name():
    urls = [f"{PAGE}yew", f"{PAGE}oak", "http://example.test/page?topic=oak"]
    assert RULE.without_echoes(urls, ["oak"], 0) == urls


def test_a_list_that_shows_its_records_with_and_without_an_echo():
    names = "ash", "elm", "ash&s[]=oak", "elm&s[]=oak"
    rule = learn_link_rule([[SeenLink(f"{PAGE}{name}", name, ("oak",)) for name in names]])
    assert rule.address(f"{PAGE}ash&s[]=oak") == f"{PAGE}ash"
