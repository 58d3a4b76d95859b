"""A small API for tests. A subclass says how it is paged."""

import json
import re
from urllib.parse import parse_qsl

from hwcrawl.outcome import Status
from tests.crawl.harness import crawl

TOWNS = ("Ayr", "Bath", "Cork", "Derby", "Ely", "Frome", "Goole")


class Refused(Exception):
    pass


class Api:
    count = 437
    content_type = "application/json"

    def __init__(self, answer=None, **attributes):
        vars(self).update(attributes)
        self.rows = [
            {
                "id": 3 * n + 7,
                "ref": f"R{n * 7919 % 10007}",
                "town": TOWNS[n * n % 13 % 7],
                "year": 1990 + n * 5 % 31,
            }
            for n in range(self.count)
        ]
        self.answer = answer or self.answer
        self.requests, self.has_counted = [], False

    def __call__(self, environ, start_response):
        body = environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"] or 0)).decode()
        self.query = dict(parse_qsl(environ["QUERY_STRING"], True))
        self.body = json.loads(body) if body.startswith("{") else dict(parse_qsl(body, True))
        self.environ, self.headers, status = environ, {"Content-Type": self.content_type}, 200
        self.requests.append(f"{environ['PATH_INFO']}?{environ['QUERY_STRING']} {body}")
        try:
            reply = self.answer(self)
        except (Refused, KeyError, ValueError) as refusal:
            reply, status = {"error": str(refusal)}, 400
        start_response(f"{status} Status", list(self.headers.items()))
        text = reply if isinstance(reply, str | bytes) else json.dumps(reply)
        self.has_counted |= bool(
            re.search(rf"(?<!id\": )\b{self.count}\b", f"{text} {self.headers}")
        )
        return [text if isinstance(text, bytes) else text.encode()]

    def number(self, name, default=0):
        return int(self.query.get(name, self.body.get(name, default)))

    def cut(self, start, size, rows=None):
        return (self.rows if rows is None else rows)[max(start, 0) :][:size]


def harvest(api, state, path="/api", *, rows=None, column="ref", **given):
    """Check that each record comes once, and that this is proved if the API counts them."""
    outcome = crawl(api, state, path, **given)
    wanted = sorted(row["ref"] for row in rows or api.rows)
    assert outcome.column(column) == wanted, (outcome.summary, api.requests[:20])
    expected = [Status.COMPLETE] + [Status.EXHAUSTED] * (not api.has_counted)
    assert outcome.summary.status in expected, outcome.summary.reason
    return outcome
