"""From a page to its forms, from a form to its fields, and from values to a request.

`form` reads and sends any form as a browser does. `search` picks out the ones that search, by way
of `candidates` (a button with its controls), `fields` (what they mean) and `verdict` (whether it
is safe, and a search at all).
"""

from hwcrawl.forms.controls import Control, Option
from hwcrawl.forms.entries import Values
from hwcrawl.forms.errors import FormError, FormLimitError
from hwcrawl.forms.form import DEFAULT, Form, form_request, read_forms
from hwcrawl.forms.form_words import Kind
from hwcrawl.forms.leads import leads, page_links
from hwcrawl.forms.model import Bound, Field, Hints, Op, Operator, Role, Subject, ValueType
from hwcrawl.forms.screening import Untouched, screen
from hwcrawl.forms.search import Refusal, Search, find_searches, refusals

__all__ = [
    "DEFAULT",
    "Bound",
    "Control",
    "Field",
    "Form",
    "FormError",
    "FormLimitError",
    "Hints",
    "Kind",
    "Op",
    "Operator",
    "Option",
    "Refusal",
    "Role",
    "Search",
    "Subject",
    "Untouched",
    "ValueType",
    "Values",
    "find_searches",
    "form_request",
    "leads",
    "page_links",
    "read_forms",
    "refusals",
    "screen",
]
