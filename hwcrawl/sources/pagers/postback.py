"""Paging by ASP.NET's `__doPostBack`."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import FormError, read_forms
from hwcrawl.results import Postback, Reading
from hwcrawl.sources.pagers.base import Pager


class PostbackPager(Pager):
    description = "by postback"

    def next_request(self, response: Response, reading: Reading) -> Request | None:
        if not isinstance(postback := reading.next, Postback):
            return None
        if not (forms := read_forms(response)):
            raise FormError("the form that leads to the next page was not found")
        form = next((form for form in forms if "__VIEWSTATE" in form.hidden), forms[0])
        return form.postback(postback.target, postback.argument)
