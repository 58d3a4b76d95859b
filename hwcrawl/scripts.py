"""Links, buttons and lists that send their form through a framework's script.

ASP.NET and JSF write these calls in a fixed shape, so they can be read without running them.
"""

import re
from collections.abc import Mapping

TARGET, ARGUMENT = "__EVENTTARGET", "__EVENTARGUMENT"
IS_PARTIAL = "javax.faces.partial.ajax"
"""Among the values of a JSF request whose reply holds only what changes in the page."""
PAGE_KEY = "hwcrawl_page"
"""In the meta of such a request: that page's address and text."""
MAY_SEND = re.compile(r"postback|cljs|submitform|submitparam|\.ab\(|\.ajax\.request", re.IGNORECASE)

_EXECUTE, _RENDER = "javax.faces.partial.execute", "javax.faces.partial.render"
_TEXT = r"'([^']*)'"
_POSTBACK = re.compile(rf"(?:__doPostBack|PostBackOptions)\(\s*{_TEXT}\s*,\s*{_TEXT}")
_MOJARRA = re.compile(r"(?:cljs|addSubmitParam)\([^{]{0,300}\{([^}]{0,2000})\}")
_MYFACES = re.compile(rf"oam\.?[sS]ubmitForm\(\s*{_TEXT}\s*,\s*{_TEXT}([^)]{{0,2000}})")
_AJAX = re.compile(r"(?:(?:mojarra|myfaces|PrimeFaces)\.ab|\.ajax\.request)\(")
_ARGUMENTS = re.compile(rf"(?:this|{_TEXT}),\s*event" + rf"(?:,\s*(?:0|null|{_TEXT}))?" * 3)
_PAIR = re.compile(rf"(?:{_TEXT}|\b(\w{{1,40}}))\s*:\s*{_TEXT}")
_OPTIONS = {
    "source": ("s", "source"),
    "event": ("e", "event", "javax.faces.behavior.event", "jakarta.faces.behavior.event"),
    "execute": ("p", "process", "execute"),
    "render": ("u", "update", "render"),
    "form": ("f", "formId"),
}
"""What JSF's own script and PrimeFaces call each option."""


def postback_values(target: str, argument: str) -> dict[str, str]:
    return {TARGET: target, ARGUMENT: argument}


def script_values(script: str, element_id: str = "") -> dict[str, str]:
    """What an element's `script` adds to its form as it sends it; empty if it does not."""
    if not MAY_SEND.search(script):
        return {}
    script = re.sub(r"""\\{0,3}['"]""", "'", script)  # A call may be quoted inside another.
    if call := _POSTBACK.search(script):
        return postback_values(*call.groups())
    if call := _MOJARRA.search(script):
        return _pairs(call[1])
    if call := _MYFACES.search(script):
        return {f"{call[1]}:_idcl": call[2], **dict(re.findall(rf"\[{_TEXT},{_TEXT}\]", call[3]))}
    if call := _AJAX.search(script):
        return _ajax_values(script[call.end() :], element_id, "PrimeFaces" in call[0])
    return {}


def in_form(values: Mapping[str, str], form_id: str, hidden: Mapping[str, str]) -> dict[str, str]:
    """A partial request's values, with this form's id and in the names of its version of JSF."""
    prefix = "jakarta." if "jakarta.faces.ViewState" in hidden else "javax."
    return {
        re.sub(r"^javax\.", prefix, name): value.replace("@form", form_id)
        for name, value in values.items()
    }


def _pairs(script: str) -> dict[str, str]:
    return {quoted or bare: value for quoted, bare, value in _PAIR.findall(script)}


def _ajax_values(arguments: str, element_id: str, executes_all: bool) -> dict[str, str]:
    listed = _ARGUMENTS.match(arguments)
    given = dict(zip(_OPTIONS, listed.groups(""), strict=False)) if listed else {}
    extra = _pairs(arguments.partition("}")[0])
    for option, names in _OPTIONS.items():
        for name in extra.keys() & names:
            given[option] = extra.pop(name).strip()
    if not (source := given.get("source") or element_id):
        return {}
    execute = given.get("execute") or ("@all" if executes_all else source)
    values = {IS_PARTIAL: "true", "javax.faces.source": source}
    values[_EXECUTE] = execute if execute in ("@all", source) else f"{source} {execute}"
    values[_RENDER] = given.get("render", "")
    if event := given.get("event"):
        values["javax.faces.behavior.event"] = event
        values["javax.faces.partial.event"] = "change" if "change" in event.lower() else "click"
    else:
        values[source] = source
    return {name: v.replace("@this", source) for name, v in (extra | values).items() if v}
