"""Accepts the terms that stand before a form, for a user who has said so."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Response, TextResponse

from hwcrawl.forms import Control, Form, form_words, read_forms
from hwcrawl.languages import phrases
from hwcrawl.results.walls import agrees
from hwcrawl.safety import address_acts, is_safe_link
from hwcrawl.sources.referrer import follow
from hwcrawl.urls import resolve

_ONWARD = phrases("onward")


def acceptance(response: Response) -> Request | None:
    """What a visitor sends to agree, if that takes no more than ticks and a click."""
    if not isinstance(response, TextResponse):
        return None
    for form in read_forms(response):
        if request := _submission(form):
            return request
    for link in response.xpath("//a[@href]"):
        text = link.xpath("normalize-space()").get("")
        url = resolve(response.url, link.attrib["href"])
        if agrees(text) and is_safe_link(url, text, link.attrib):
            return follow(response.url, url)
    return None


def _submission(form: Form) -> Request | None:
    inputs = [control for control in form.controls if control.is_input]
    if any(control.kind not in ("checkbox", "radio") and control.name for control in inputs):
        return None
    ticks = {control.name: control.value for control in inputs if _is_agreement(control)}
    buttons = [button for button in form.buttons if agrees(button.label)]
    if ticks:
        buttons += [button for button in form.buttons if _ONWARD.starts(button.label)]
    if not buttons or address_acts(form.action_of(buttons[0])):
        return None
    # A box that comes ticked may sign the user up for something else.
    cleared: dict[str, list[str]] = {c.name: [] for c in inputs if c.kind == "checkbox" and c.name}
    return form.request({**cleared, **ticks}, button=buttons[0], strict=False)


def _is_agreement(control: Control) -> bool:
    return agrees(control.label) and not form_words.MAILING.within(control.name, control.label)
