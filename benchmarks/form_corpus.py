"""The forms labelled by the Formasaurus project (MIT licence), read from its installed package."""

import os
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import lxml.html
from scrapy.http import HtmlResponse

from hwcrawl.forms import Form, read_forms


class Example(NamedTuple):
    site: str
    label: str
    form: Form
    annotation: Any
    """Formasaurus's own record, with the form as lxml reads it."""


def corpus_folder() -> Path:
    return Path(str(files("formasaurus") / "data"))


def examples() -> Iterator[Example]:
    # Formasaurus names sites with tldextract, which must use its bundled list and fetch nothing.
    os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
    from formasaurus.storage import Storage
    from formasaurus.utils import get_domain

    page, forms = None, []
    for annotation in Storage(str(corpus_folder())).iter_annotations(simplify_form_types=True):
        if annotation.key != page:
            page = annotation.key
            forms = _read(annotation.url, (corpus_folder() / page).read_bytes())
        form = _counterpart(annotation, forms)
        yield Example(get_domain(annotation.url), annotation.type_full, form, annotation)


def _read(url: str, body: bytes) -> list[Form]:
    return read_forms(HtmlResponse(url, body=body, encoding="utf-8"))


def _counterpart(annotation: Any, forms: list[Form]) -> Form:
    """Our reading of the labelled form. One that a browser would not see is read on its own."""
    element = annotation.form
    if len(forms) == len(element.xpath("//form")) and not element.xpath("//noscript//form"):
        return forms[annotation.index]
    return _read(annotation.url, lxml.html.tostring(element, encoding="utf-8"))[0]
