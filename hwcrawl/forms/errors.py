"""What can go wrong with a form."""


class FormError(ValueError):
    """The form cannot be filled in or sent as asked."""


class FormLimitError(FormError):
    """The page is far larger than any real form needs."""
