"""Applies a JSF partial response to the page that asked for it, as the browser's script does."""

from __future__ import annotations

from lxml import etree, html
from scrapy import Request
from scrapy.http import HtmlResponse, Response

from hwcrawl.scripts import PAGE_KEY
from hwcrawl.sources.referrer import follow
from hwcrawl.urls import resolve

_STATE_FIELDS = "//input[contains(@name, '.faces.')][contains($name, @name)]"


def whole_page(request: Request, reply: Response) -> Response | Request:
    """The page as `reply` leaves it, or the request that it redirects to."""
    if PAGE_KEY not in request.meta or b"<partial-response" not in reply.body[:500]:
        return reply
    url, text = request.meta[PAGE_KEY]
    status = reply.status
    try:
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
        changes = etree.fromstring(reply.body.strip(), parser)
    except etree.XMLSyntaxError:
        status, text = 502, "The reply was cut short."
    else:
        if (redirect := changes.find(".//redirect")) is not None and (
            target := resolve(url, redirect.get("url", ""))
        ):
            return follow(url, target)
        if (error := changes.find(".//error")) is not None:  # It comes with status 200.
            status, text = 500, etree.tostring(error, encoding="unicode")
        else:
            text = _updated(text, {u.get("id", ""): u.text or "" for u in changes.iter("update")})
    headers = reply.headers.copy()
    headers["Content-Type"] = "text/html; charset=utf-8"
    return HtmlResponse(url, status, headers, text.encode(), request=reply.request)


def _updated(text: str, updates: dict[str, str]) -> str:
    whole = [new for name, new in updates.items() if name.endswith((".ViewRoot", ".ViewBody"))]
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    page = html.document_fromstring(f"{(whole or [text])[0]}<!---->".encode(), parser)
    for name, new in updates.items():
        if ".faces." in name:  # The view state, or the window's id: every form gets it.
            for field in page.xpath(_STATE_FIELDS, name=name):
                field.set("value", new)
        elif (old := page.get_element_by_id(name, None)) is not None:
            old.clear(keep_tail=True)
            old.extend(html.fragment_fromstring(new, create_parent=True, parser=parser))
            old.drop_tag()
    return html.tostring(page, encoding="unicode")
