"""Decides what may be touched on a site, for plain HTTP and for the browser.

No list of dangerous words is long enough, so the burden of proof lies with the request. A link is
followed, a button pressed or a control changed only if two things hold:

1. There is a reason to think that it lists, filters, sorts or shows. Most reasons are structural,
   so that they hold in a language for which we have no words: a link's text is its row's own data;
   it only changes a query value of the list; a list's options are values seen in the results.
   `links`, `rows` and `controls` give these reasons.
2. Nothing says that it acts: no token, confirmation, price or verb of change. `commands` looks for
   those.

Whatever has no reason is left alone. That may cost records, which the run then reports as possibly
missing; it never costs the site anything.
"""

from hwcrawl.safety.commands import (
    address_acts,
    caption_acts,
    is_safe_link,
    is_token,
    parameter_acts,
)
from hwcrawl.safety.controls import (
    Setting,
    caption_of,
    may_change,
    may_click,
    may_press,
    setting_acts,
)
from hwcrawl.safety.links import PageLinks, Reason
from hwcrawl.safety.rows import RowLink, may_open_rows

__all__ = [
    "PageLinks",
    "Reason",
    "RowLink",
    "Setting",
    "address_acts",
    "caption_acts",
    "caption_of",
    "is_safe_link",
    "is_token",
    "may_change",
    "may_click",
    "may_open_rows",
    "may_press",
    "parameter_acts",
    "setting_acts",
]
