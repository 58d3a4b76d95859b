"""Small sites as WSGI applications, from a function that gives each address's page."""

from itertools import count

LOGIN = (
    '<form action="/session" method="post"><input name="user"><input type="password" name="pw">'
    "<button>Log in</button></form>"
)
CONTACT = (
    '<form action="/send" method="post"><input type="email" name="email">'
    '<textarea name="message"></textarea><button>Send message</button></form>'
)
CATALOGUE = (
    '<main><form action="/results"><label>Title <input name="title"></label>'
    '<label>Author <input name="author"></label><button>Search</button></form></main>'
)
_tokens = count()


def box(action="/find"):
    """A header box, with a new token each time."""
    return (
        f'<header><form action="{action}"><input type="hidden" name="t" value="{next(_tokens)}">'
        '<input type="search" name="q"><button>Search</button></form></header>'
    )


def links(*addresses):
    return "".join(f'<a href="{address}">Page</a>' for address in addresses)


class Site:
    """`page` gives HTML, None for a dead link, an HTTP status, or ("to", address)."""

    def __init__(self, page):
        self.page = page.get if isinstance(page, dict) else page
        self.visits = []

    def __call__(self, environ, start_response):
        assert environ["REQUEST_METHOD"] == "GET"
        address = "?".join(filter(None, [environ["PATH_INFO"], environ["QUERY_STRING"]]))
        self.visits.append(address)
        page = self.page(address) or 404
        if isinstance(page, tuple):
            start_response("302 Found", [("Location", page[1])])
            return []
        status, html = (page, "Error") if isinstance(page, int) else (200, page)
        start_response(f"{status} Status", [("Content-Type", "text/html; charset=utf-8")])
        return [f"<!doctype html><title>Town</title><body>{html}".encode()]
