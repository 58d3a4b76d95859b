"""Paging by a form's button, or by a script that sends the form."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import FormError, read_forms
from hwcrawl.results import Press, Reading
from hwcrawl.sources.pagers.base import Pager


class ButtonPager(Pager):
    description = "by a form's button"

    def next_request(self, response: Response, reading: Reading) -> Request | None:
        if not isinstance(press := reading.next, Press):
            return None
        forms = read_forms(response)
        if press.form_index >= len(forms):
            raise FormError("the form that leads to the next page was not found")
        form = forms[press.form_index]
        if press.sends:
            return form.send_by_script(dict(press.sends))
        is_button = not press.name or any(button.name == press.name for button in form.buttons)
        if is_button:
            return form.request(button=form.button(press.name, press.value or None))
        return form.request({press.name: press.value}, button=None, strict=False)
