"""A court's register: a list of cases, each with its own page and its files."""

from urllib.parse import parse_qs

FORM = """<form action="/search"><label>Party <input name="party"></label><label>Status
<select name="status"><option value="">Any<option>Open<option>Closed</select></label>
<button>Search</button></form>"""
RULES = b"%PDF-1.4 rules"


def judgment(number):
    return f"%PDF-1.4 judgment {number}".encode()


def case_page(number, status="Open"):
    parties = "".join(
        f"<div><b>Name:</b> {name} {number}<br><b>Role:</b> {role}</div>"
        for name, role in [("Ames", "Claimant"), ("Bell", "Defendant")]
    )
    hearings = "".join(f"<tr><td>2024-03-0{n + 1}<td>Room {n}" for n in range(1 + number % 3))
    return (
        f"<main><h1>Case {number}</h1><dl><dt>Status</dt><dd>{status}</dd></dl>"
        f"<h2>Parties</h2>{parties}"
        f"<h2>Hearings</h2><table><tr><th>Date<th>Place{hearings}</table>"
        f'<a href="/get?id={number}">Judgment (PDF)</a> <a href="/rules.pdf#page=2">Rules</a>'
        '</main><footer><a href="/privacy.pdf">Privacy</a></footer>'
    )


class Court:
    def __init__(self, cases=12):
        self.cases = {n: "Open" if n % 3 else "Closed" for n in range(1, cases + 1)}
        self.replies = {}
        """A status, a type and a body that stand in for an address's own."""
        self.visits = []

    def __call__(self, environ, start_response):
        path, query = environ["PATH_INFO"], environ["QUERY_STRING"]
        address = f"{path}?{query}".rstrip("?")
        self.visits.append(address)
        asked = {name: values[0] for name, values in parse_qs(query).items()}
        status, kind, body = self.replies.get(address) or self.reply(path, asked, bool(query))
        start_response(f"{status} Status", [("Content-Type", kind)])
        return [body if isinstance(body, bytes) else f"<title>Court</title>{body}".encode()]

    def reply(self, path, asked, is_search):
        if path == "/get":
            return 200, "application/pdf", judgment(asked["id"])
        if path == "/rules.pdf":
            return 200, "application/pdf", RULES
        if path.startswith("/case/"):
            return 200, "text/html", case_page(int(path[6:]))
        if path != "/search":
            return 404, "text/html", "Not found"
        return 200, "text/html", self.search(asked) if is_search else self.form

    form = FORM

    def search(self, asked):
        rows = [
            f'<tr><td><a href="/case/{n}">Ames {n} v Bell</a><td>{status}'
            for n, status in self.cases.items()
            if asked.get("party", "").lower() in f"ames {n} v bell"
            and asked.get("status", status) == status
        ]
        table = f"<p>{len(rows)} results</p><table><tr><th>Case<th>Status{''.join(rows)}</table>"
        return self.form + (table if rows else "<p>No results found.</p>")
