"""Each published protocol, as its documentation describes it."""

import json
import re

import pytest
from scrapy import Request

from hwcrawl.outcome import Status
from hwcrawl.sources.api.protocols.graphql import GraphQL
from tests.sources.apis import Api, Refused, harvest


def socrata(api):
    if api.query.get("$select") == "count(*)":
        return [{"count": str(api.count)}]
    start = api.number("$offset")
    rows = api.rows if api.query.get("$order") == ":id" or not start else api.rows[::-1]
    return api.cut(start, api.number("$limit", 1000), rows)


def arcgis(api, takes_offset=True):
    if api.query.get("f") != "json" or not api.environ["PATH_INFO"].endswith("/query"):
        api.headers["Content-Type"] = "text/html"
        return "<html><p>Layer 0</p></html>"
    after = re.search(r"id > (\d+)", api.query["where"])
    rows = [row for row in api.rows if not after or row["id"] > int(after[1])]
    if api.query.get("returnCountOnly") == "true":
        return {"count": len(rows)}
    if not takes_offset and api.query.keys() & {"resultOffset", "resultRecordCount"}:
        return {"error": {"code": 400, "message": "Pagination is not supported."}}
    start, size = api.number("resultOffset"), min(api.number("resultRecordCount", 500), 500)
    features = [
        {"attributes": row, "geometry": {"x": 1, "y": 2}} for row in api.cut(start, size, rows)
    ]
    more = {"exceededTransferLimit": True} if start + size < len(rows) else {}
    return {"fields": [{"name": "id", "type": "esriFieldTypeOID"}], "features": features, **more}


def ckan_table(api):
    start, size = api.number("offset"), api.number("limit", 100)
    links = {"next": f"/api/3/action/datastore_search?resource_id=r&offset={start + size}"}
    result = {"fields": [{"id": "ref"}], "records": api.cut(start, size), "_links": links}
    return {"success": True, "result": result | {"total": api.count}}


def ckan_catalogue(api):
    rows = api.cut(api.number("start"), min(api.number("rows", 10), 1000))
    return {"success": True, "result": {"count": api.count, "facets": {}, "results": rows}}


def odata(api):
    start, top = api.number("$skip"), api.number("$top", api.count)
    reply = {"@odata.context": "$metadata#Cases", "value": api.cut(start, min(top, 400))}
    if top > 400 and start + 400 < api.count:
        reply["@odata.nextLink"] = f"Cases?$skip={start + 400}&$top={top - 400}"
    return reply | ({"@odata.count": api.count} if api.query.get("$count") == "true" else {})


def early_odata(api):
    counted = {"__count": str(api.count)} if api.query.get("$inlinecount") == "allpages" else {}
    return {"d": {"results": api.cut(api.number("$skip"), api.number("$top", 100)), **counted}}


def ogc(api):
    if not api.environ["PATH_INFO"].endswith("/items"):
        return {"id": "cases", "links": [{"rel": "items", "href": "items"}]}
    start, size = api.number("token"), min(api.number("limit", 10), 500)
    links = [{"rel": "next", "href": f"?limit={size}&token={start + size}"}] * (
        start + size < api.count
    )
    features = [{"type": "Feature", "id": r["id"], "properties": r} for r in api.cut(start, size)]
    return {"numberMatched": api.count, "features": features, "links": links}


def solr(api):
    docs = api.cut(api.number("start"), api.number("rows", 10)) if api.query.get("q") else []
    return {"responseHeader": {"status": 0}, "response": {"numFound": api.count, "docs": docs}}


def elasticsearch(api, sorts=True):
    if api.number("from") + api.number("size", 10) > 1000 or ("sort" in api.body and not sorts):
        raise Refused("Result window is too large")
    keyed = [
        {"_id": f"h{n}", "_score": 1, "_source": row, "sort": [n // 3]}
        for n, row in enumerate(api.rows)
    ]
    later = [hit for hit in keyed if hit["sort"] > api.body.get("search_after", [-1])]
    is_counted = api.body.get("track_total_hits") or api.count < 1000
    total = (
        {"value": api.count, "relation": "eq"} if is_counted else {"value": 1000, "relation": "gte"}
    )
    hits = api.cut(api.number("from"), api.number("size", 10), later)
    return {"timed_out": False, "_shards": {"total": 3}, "hits": {"total": total, "hits": hits}}


def oai(api):
    content = '<error code="badVerb"/>'
    if "resumptionToken" in api.query and len(api.query) != getattr(api, "arguments", 2):
        content = '<error code="badArgument"/>'
    elif api.query.get("verb") == "ListRecords":
        start = int(api.query.get("resumptionToken", "t0")[1:])
        records = "".join(
            f"<record><header><identifier>oai:{row['id']}</identifier></header>"
            f'<metadata><dc xmlns="urn:dc"><ref>{row["ref"]}</ref></dc></metadata></record>'
            for row in api.cut(start, 499)
        )
        token = f"t{start + 499}" * (start + 499 < api.count)
        resumption = f'<resumptionToken cursor="{start + 7}">{token}</resumptionToken>'
        content = f"<ListRecords>{records}{resumption}</ListRecords>"
    content = f"<responseDate>2020-01-02T03:04:05Z</responseDate>{content}"
    return f'<?xml version="1.0"?><OAI-PMH>{content}</OAI-PMH>'


@pytest.mark.parametrize(
    ("answer", "path"),
    [
        (socrata, "/resource/ab12-cd34.json"),
        (arcgis, "/rest/services/Cases/FeatureServer/0"),
        (
            lambda api: arcgis(api, takes_offset=False),
            "/rest/services/Cases/MapServer/3/query?f=html",
        ),
        (ckan_table, "/api/3/action/datastore_search?resource_id=r&limit=5"),
        (ckan_catalogue, "/api/3/action/package_search"),
        (odata, "/svc/Cases?$top=10"),
        (early_odata, "/svc/Cases"),
        (ogc, "/collections/cases"),
        (solr, "/solr/cases/select"),
        (elasticsearch, "/cases/_search"),
    ],
)
def test_a_protocol_gives_every_record_and_proves_a_round_total(tmp_path, answer, path):
    assert harvest(Api(answer, count=1500), tmp_path, path).summary.requests <= 12


@pytest.mark.parametrize("count", [100, 999])  # The last page of 999 has a single record.
def test_oai_pmh_is_complete_at_its_empty_token(tmp_path, count):
    outcome = harvest(Api(oai, count=count), tmp_path, "/oai", column="metadata.dc.ref")
    assert outcome.summary.status is Status.COMPLETE
    assert "responseDate" not in outcome.items[0]


def test_an_oai_repository_that_wants_its_format_with_each_token_gets_it(tmp_path):
    harvest(Api(oai, count=999, arguments=3), tmp_path, "/oai", column="metadata.dc.ref")


def test_a_server_that_departs_from_its_protocol_is_paged_by_convention(tmp_path):
    harvest(Api(lambda api: elasticsearch(api, sorts=False)), tmp_path, "/cases/_search")


def test_odata_without_its_count_is_still_paged_past_top(tmp_path):
    def uncounted(api):
        if "$count" in api.query:
            raise Refused("Count is not allowed")
        return odata(api)

    harvest(Api(uncounted, count=937), tmp_path, "/svc/Cases?$top=450")


@pytest.mark.parametrize(
    ("query", "sent", "variables"),
    [
        (
            '{ cases(q: "limit: 3", limit: 7, offset: 0) { id notes(limit: 2) { id } } }',
            'query ($limit: Int!, $offset: Int!) { cases(q: "limit: 3", limit: $limit,'
            " offset: $offset) { id notes(limit: 2) { id } } }",
            {"limit": 7, "offset": 0},
        ),
        (
            "query L($q: String) { cases(q: $q, first: 5) { pageInfo { endCursor } } }",
            "query L($q: String, $first: Int!, $after: String)"
            " { cases(after: $after, q: $q, first: $first) { pageInfo { endCursor } } }",
            {"first": 5, "after": None},
        ),
        ("query L($c: String) { cases(first: $n, after: $c) { id } }", None, {"c": None}),
    ],
)
def test_paging_in_a_graphql_query_becomes_variables(query, sent, variables):
    request = Request("http://a.test/graphql", method="POST", body=json.dumps({"query": query}))
    body = json.loads(GraphQL().prepared(request).body)
    assert body == {"query": sent or query, "variables": variables}
