"""Read a page's forms, and send one as a browser does.

The rules are the HTML standard's, and Chromium's where the two differ. No script is run, and
nothing is validated: `required` and `pattern` are the site's to enforce.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.http import Response, TextResponse

from hwcrawl.forms.controls import SUBMIT_KINDS, Control, option_value, read_control
from hwcrawl.forms.dom import Node, parse
from hwcrawl.forms.encoding import encode_body, pick_charset, urlencode
from hwcrawl.forms.entries import Values, entry_list
from hwcrawl.forms.errors import FormError
from hwcrawl.forms.labels import attach_labels
from hwcrawl.forms.prune import FORM_TAG
from hwcrawl.scripts import IS_PARTIAL, PAGE_KEY, in_form, postback_values
from hwcrawl.urls import resolve


class _Default(Enum):
    BUTTON = "the button that Enter presses"


DEFAULT = _Default.BUTTON

_HTML = "http://www.w3.org/1999/xhtml"
_read: WeakKeyDictionary[Response, list[Form]] = WeakKeyDictionary()


@dataclass(eq=False, slots=True)
class Form:
    """One `<form>`, as it stood when its page arrived."""

    node: Node = field(repr=False)
    index: int
    page_url: str
    base_url: str = field(repr=False)
    page_codec: str = field(repr=False)
    controls: list[Control] = field(default_factory=list, repr=False)
    page_text: str = field(default="", repr=False)

    @property
    def action(self) -> str:
        return self.action_of(None)

    @property
    def method(self) -> str:
        return self.method_of(None)

    @property
    def buttons(self) -> list[Control]:
        """Whatever can be pressed to submit the form."""
        return [c for c in self.controls if c.kind in SUBMIT_KINDS and not c.disabled]

    @property
    def hidden(self) -> dict[str, str]:
        return {c.name: c.value for c in self.controls if c.kind == "hidden" and c.name}

    def button(self, name: str, value: str | None = None) -> Control:
        for button in self.buttons:
            if button.name == name and value in (None, button.value or button.label, button.value):
                return button
        wanted = name if value is None else f"{name}={value}"
        raise FormError(f"the form has no submit button {wanted!r}")

    def action_of(self, button: Control | None) -> str:
        """Where `button` sends the form; empty if the page gives no valid address."""
        action = self._setting("action", button).strip()
        return resolve(self.base_url if action else self.page_url, action, self.page_codec)

    def method_of(self, button: Control | None) -> str:
        method = self._setting("method", button).upper()
        return method if method in ("POST", "DIALOG") else "GET"

    def request(
        self,
        values: Values | None = None,
        *,
        button: Control | _Default | None = DEFAULT,
        omit: Collection[str] = (),
        strict: bool = True,
    ) -> Request:
        """What a browser sends once `values` are entered and `button` is pressed.

        With `button=None` the form is sent as a script sends it. The controls named in `omit` are
        left out. With `strict=False`, names and options that the form lacks are sent all the same.
        """
        if button is DEFAULT:
            button = next((c for c in self.controls if c.kind in ("submit", "image")), None)
        action, method = self.action_of(button), self.method_of(button)
        if method == "DIALOG" or not action.startswith(("http://", "https://")):
            target = "a dialog" if method == "DIALOG" else repr(self._setting("action", button))
            raise FormError(f"the form is not sent to a web address, but to {target}")
        charset = pick_charset(self.node.get("accept-charset"), self.page_codec)
        scripted = button.sends if button else {}
        if is_partial := IS_PARTIAL in scripted:
            scripted = in_form(scripted, self.node.get("id"), self.hidden)
        entries = entry_list(self.controls, values or {}, button, charset.name, strict)
        entries = [e for e in entries if e.name not in omit and e.name not in scripted]
        entries += entry_list([], scripted, None, charset.name, strict=False)
        headers = _provenance(self.page_url, action, method)
        if method == "GET":
            url = f"{action.partition('?')[0]}?{urlencode(entries, charset)}"
            return Request(url, headers=headers)
        enctype = self._setting("enctype", button).lower()
        headers["Content-Type"], body = encode_body(entries, enctype, charset)
        if enctype == "text/plain" and self.method != "POST":
            # Chromium goes by the form's method here, even where the button overrides it.
            body = urlencode(entries, charset).encode()
        request = Request(action, method="POST", headers=headers, body=body)
        if is_partial:
            request.headers["Faces-Request"] = "partial/ajax"
            request.meta[PAGE_KEY] = self.page_url, self.page_text
        return request

    def send_by_script(self, sends: Mapping[str, str], values: Values | None = None) -> Request:
        """What a script sends that adds `sends` to the form, and presses no button."""
        return self.request(values, button=Control(Node("a"), "script", "", sends=sends))

    def postback(self, target: str, argument: str = "", values: Values | None = None) -> Request:
        """What ASP.NET's `__doPostBack(target, argument)` sends."""
        return self.send_by_script(postback_values(target, argument), values)

    def _setting(self, attribute: str, button: Control | None) -> str:
        if button and f"form{attribute}" in button.node:
            return button.node.get(f"form{attribute}")
        return self.node.get(attribute)


def read_forms(response: Response) -> list[Form]:
    """The page's forms in document order, then those in <noscript>. A page is parsed only once."""
    if not isinstance(response, TextResponse) or not FORM_TAG.search(response.text):
        return []
    if response not in _read:
        _read[response] = _read_document(parse(response.text), response.url, response.encoding)
        for form in _read[response]:
            form.page_text = response.text
    return list(_read[response])


def form_request(response: Response, values: Values | None = None, *, form: int = 0) -> Request:
    """The request that a browser sends when a form's default button is pressed.

    `form` counts the page's forms from 0. In `values`, a list fills text boxes of one name in
    order; for checkboxes and selects it is the exact set chosen.
    """
    forms = read_forms(response)
    if not -len(forms) <= form < len(forms):
        raise FormError(f"there is no form {form} at {response.url}, which has {len(forms)}")
    return forms[form].request(values)


def _provenance(page_url: str, action: str, method: str) -> dict[str, str]:
    """The Referer and Origin of a browser's default policy; sites check them against forgery."""
    page, target = urlsplit(page_url), urlsplit(action)
    host = page.netloc.rpartition("@")[2]
    if page.scheme == "https" and target.scheme == "http":
        return {"Origin": "null"} if method == "POST" else {}
    origin = f"{page.scheme}://{host}"
    is_home = page[:2] == target[:2]
    headers = {
        "Referer": page._replace(netloc=host, fragment="").geturl() if is_home else f"{origin}/"
    }
    return headers | ({"Origin": origin} if method == "POST" else {})


def _read_document(document: Node, url: str, codec: str) -> list[Form]:
    bases = (node for node in document.find("base") if node.namespace == _HTML and "href" in node)
    base_url = resolve(url, next((node.get("href") for node in bases), ""), codec) or url
    forms = _forms_in(document, 0, url, base_url, codec)
    # These come last, so that the others keep the numbers that a browser with scripts gives them.
    fallbacks = (node.raw_text() for node in document.find("noscript"))
    if html := "</form>".join(filter(FORM_TAG.search, fallbacks)):
        forms += _forms_in(parse(html), len(forms), url, base_url, codec)
    return forms


def _forms_in(document: Node, first: int, url: str, base_url: str, codec: str) -> list[Form]:
    nodes = [n for n in document.walk() if isinstance(n, Node) and n.namespace == _HTML]
    ids = {node.get("id"): node for node in reversed(nodes) if node.get("id")}
    elements = [node for node in nodes if node.name == "form"]
    forms = {node: Form(node, i, url, base_url, codec) for i, node in enumerate(elements, first)}
    controls = {control.node: control for control in _controls(nodes, ids)}
    attach_labels(document, controls, ids)
    for node, control in controls.items():
        owner = ids.get(node.get("form")) if "form" in node else node.form or node.closest("form")
        if owner in forms:
            forms[owner].controls.append(control)
    for form in forms.values():
        _settle_radios(form.controls)
    return list(forms.values())


def _controls(nodes: list[Node], ids: Mapping[str, Node]) -> Iterator[Control]:
    fenced: set[Node] = set()  # In a disabled fieldset, but not in its first legend.
    datalists = {
        node: tuple(map(option_value, node.find("option")))
        for node in nodes
        if node.name == "datalist"
    }
    for node in nodes:
        if node in fenced or (node.name == "fieldset" and "disabled" in node):
            children = [child for child in node.children if isinstance(child, Node)]
            legends = [] if node in fenced else [c for c in children if c.name == "legend"][:1]
            fenced.update(child for child in children if child not in legends)
        if node.name in ("input", "select", "textarea", "button", "a") and (
            control := read_control(node, node in fenced)
        ):
            control.suggestions = datalists.get(ids.get(node.get("list"), node), ())
            yield control


def _settle_radios(controls: list[Control]) -> None:
    """Of the radio buttons of one name that are marked as checked, the last one is."""
    taken: set[str] = set()
    for control in reversed(controls):
        if control.kind == "radio" and control.checked:
            control.checked = control.name not in taken
            taken.add(control.name)
