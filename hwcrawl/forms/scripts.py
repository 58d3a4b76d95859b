"""Links and buttons that submit their form through a framework's script.

ASP.NET and JSF write these calls in a fixed shape, so they can be read without running them.
"""

import re

from hwcrawl.forms.dom import Node

_TEXT = r"""\\?['"]([^'"\\]*)\\?['"]"""
_POSTBACK = re.compile(rf"(?:__doPostBack|WebForm_PostBackOptions)\(\s*{_TEXT}\s*,\s*{_TEXT}")
_MOJARRA = re.compile(r"jsfcljs\([^{]{0,300}\{([^}]{0,2000})\}")
_MYFACES = re.compile(rf"[sS]ubmitForm\(\s*{_TEXT}\s*,\s*{_TEXT}")


def postback_values(target: str, argument: str) -> dict[str, str]:
    return {"__EVENTTARGET": target, "__EVENTARGUMENT": argument}


def script_values(node: Node) -> dict[str, str]:
    """What using `node` adds to its form before submitting it; empty if it does not."""
    script = node.describe("href", "onclick", "onchange")
    if call := _POSTBACK.search(script):
        return postback_values(*call.groups())
    if call := _MOJARRA.search(script):
        return dict(re.findall(rf"{_TEXT}\s*:\s*{_TEXT}", call[1]))
    if call := _MYFACES.search(script):
        return {f"{call[1]}:_idcl": call[2]}
    return {}
