"""A paged list with no form as a source."""

from __future__ import annotations

from hwcrawl.sources.form import FormSource


class ListSource(FormSource):
    """It is paged as a form's results are. Its only search is its address, and has no fields."""

    kind = "list"
