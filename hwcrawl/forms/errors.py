"""What can go wrong with a form, and how large one may be."""

MAX_DEPTH = 1_000
MAX_ELEMENTS = 250_000
MAX_CONTROLS = 20_000
MAX_OPTIONS = 100_000


class FormError(ValueError):
    """The form cannot be filled in or sent as asked."""


class FormLimitError(FormError):
    """The page is far larger than any real form needs."""

    def __init__(self, limit: int, what: str) -> None:
        super().__init__(f"the page has more than {limit:,} {what}, so its forms were not read")
