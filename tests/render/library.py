"""A small library behind several kinds of search API, with the front ends in pages/."""

import json
import mimetypes
import re
import subprocess
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from tests.middlewares.wire import Reply, Server

WORDS = ["river", "garden", "winter", "harbour", "lantern", "meadow", "thunder"]
GENRES = ["poetry", "drama", "essay"]
SIZE = 10
PACKAGES = [
    "datatables.net@2",
    "jquery@3",
    "react@18",
    "react-dom@18",
    "tabulator-tables@6",
    "vue@3",
]


def install_packages(folder):
    if not all((folder / "node_modules" / name.partition("@")[0]).exists() for name in PACKAGES):
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, *PACKAGES], check=True)
    return folder / "node_modules"


def books(count):
    return [
        {
            "id": 1000 + n,
            "title": f"A {WORDS[n % 7]} and the {WORDS[n // 7 % 7]} B{1000 + n}",
            "genre": GENRES[n % 3],
            "shelf": f"{GENRES[n % 3]}-{n % 2}",
            "year": 1900 + n % 90,
        }
        for n in range(count)
    ]


class Library(Server):
    """`folders` maps the start of a path to the files served under it."""

    def __init__(self, folders, count=45):
        self.books = books(count)
        self.folders = {**folders, "/": Path(__file__).parent / "pages"}
        super().__init__()

    def find(self, text="", genre="", shelf="", **_):
        if not (text or genre or shelf):
            return self.books
        return [
            book
            for book in self.books
            if text.lower() in book["title"].lower()
            and genre in ("", book["genre"])
            and shelf in ("", book["shelf"])
        ]

    def reply(self, hit):
        url = urlsplit(hit.path)
        if hit.path in self.routes:
            return super().reply(hit)
        self.hits.append(hit)
        if url.path == "/api/slice" and "visitor=v1" not in hit.headers.get("Cookie", ""):
            return Reply(403)
        if view := getattr(self, "view_" + url.path.rpartition("/")[2], None):
            body = hit.body.decode()
            given = json.loads(body) if body[:1] == "{" else dict(parse_qsl(body or url.query))
            content = view(given)
            if isinstance(content, str):
                return Reply(200, {"Content-Type": "text/html"}, content.encode())
            headers = {"Content-Type": "application/json", "Access-Control-Allow-Origin": "*"}
            return Reply(200, headers, json.dumps(content).encode())
        start = next(start for start in self.folders if url.path.startswith(start))
        file = self.folders[start] / url.path.removeprefix(start)
        file = file / "index.html" if file.is_dir() else file
        if not file.is_file():
            return Reply(404)
        return Reply(200, {"Content-Type": mimetypes.guess_type(file)[0]}, file.read_bytes())

    def view_datatables(self, given):
        found, start = self.find(given.get("search[value]", "")), int(given["start"])
        return {
            "draw": int(given["draw"]),
            "recordsTotal": len(self.books),
            "recordsFiltered": len(found),
            "data": [
                [_link(book), book["genre"], book["year"]]
                for book in found[start : start + int(given["length"])]
            ],
        }

    def view_pages(self, given):
        found = self.find(**given["filter"])
        return {"items": _page(found, given["page"]), "total": len(found)}

    def view_numbered(self, given):
        keys = (name for name in given if name.endswith("[key]"))
        filters = {given[name]: given[name.replace("[key]", "[value]")] for name in keys}
        return self.view_pages({"filter": filters, "page": given["page"]})

    def view_slice(self, given):
        return self.find(**given)[int(given["_start"]) : int(given["_end"])]

    def view_book(self, given):
        return self.books[int(given["id"]) - 1000]

    def view_all(self, _):
        return self.books

    def view_shelves(self, given):
        return sorted({book["shelf"] for book in self.find(**given)})

    def view_cursor(self, given):
        after = int(given.get("after", "c0")[1:])
        found = [book for book in self.find(**given) if book["id"] > after]
        return {"hits": found[:SIZE], "more": f"c{found[SIZE - 1]['id']}" if found[SIZE:] else None}

    def view_capped(self, given):
        years = range(int(given.get("low", 0)), int(given.get("high", 9999)) + 1)
        found = [book for book in self.find(**given) if book["year"] in years]
        return {"rows": found[:30][int(given["offset"]) :][:SIZE], "total": len(found)}

    def view_filtered(self, given):
        """Takes its filters as one expression."""
        clauses = re.findall(r"(genre|low|high):(\w+)", given.get("filter", ""))
        return self.view_capped(
            {"text": given.get("q", ""), "offset": given["offset"], **dict(clauses)}
        )

    def view_html(self, given):
        found = self.find(**given)
        pager = " ".join(f"<span>{n + 1}</span>" for n in range(-(-len(found) // SIZE)))
        return f"{_table(found, given['page'])}<div class='pager'>{pager}</div>"

    def view_results(self, given):
        found, page = self.find(**given), int(given.get("page", 1))
        more = f"<a href='?text={given.get('text', '')}&page={page + 1}'>Next</a>"
        return f"<title>Results</title>{_table(found, page)}{more * (page * SIZE < len(found))}"


def _page(found, number):
    return found[(int(number) - 1) * SIZE :][:SIZE]


def _link(book):
    return f"<a href='/book/{book['id']}'>{book['title']}</a>"


def _table(found, number):
    rows = "".join(f"<tr><td>{_link(b)}<td>{b['genre']}" for b in _page(found, number))
    return f"<p>{len(found)} results</p><table><tr><th>Title<th>Genre{rows}</table>"
