"""Give hwcrawl the address of a search form, and it returns the database behind it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hwcrawl.forms.capability import is_valid
    from hwcrawl.forms.form import form_request

__all__ = ["form_request", "is_valid"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that the planners and `hwcrawl --help` do not wait for Scrapy.
    if name == "form_request":
        from hwcrawl.forms.form import form_request

        return form_request
    if name == "is_valid":
        from hwcrawl.forms.capability import is_valid

        return is_valid
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
