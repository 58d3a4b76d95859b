"""Give hwcrawl the address of a search form, and it returns the database behind it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hwcrawl.api import HarvestError, HarvestResult, harvest
    from hwcrawl.forms.capability import is_valid
    from hwcrawl.forms.form import form_request
    from hwcrawl.outcome import UsageError

__all__ = ["HarvestError", "HarvestResult", "UsageError", "form_request", "harvest", "is_valid"]

_MODULES = {
    "HarvestError": "api",
    "HarvestResult": "api",
    "UsageError": "outcome",
    "form_request": "forms.form",
    "harvest": "api",
    "is_valid": "forms.capability",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that the planners and `hwcrawl --help` do not wait for Scrapy.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    """So that a notebook can complete the names."""
    return sorted({*globals(), *__all__})
