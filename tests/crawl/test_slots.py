import json
from urllib.parse import parse_qs, urlsplit

from scrapy import Request
from scrapy.http import JsonRequest

from hwcrawl.sources.slots import slots_of, with_slots


def turned(request):
    return with_slots(
        request, {s: 7 if s[-1] == "page" else v for s, v in slots_of(request).items()}
    )


def test_json_inside_a_parameter_has_slots():
    request = turned(Request('http://a.test/graphql?variables={"page":1,"q":"é"}'))
    assert parse_qs(urlsplit(request.url).query) == {"variables": ['{"page":7,"q":"é"}']}


def test_a_query_string_inside_json_has_slots():
    request = turned(JsonRequest("http://a.test/", data=[{"params": "query=a%20b&page=0"}]))
    assert json.loads(request.body) == [{"params": "query=a%20b&page=7"}]
