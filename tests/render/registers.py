"""A register behind a plain form, whose pager or controls work only through a script."""

import json
from datetime import date, datetime, timedelta
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.middlewares.wire import Reply, Server
from tests.render.library import GENRES, books

SIZE = 10


class Register(Server):
    """The form lists ten books, and a subclass says how to get more."""

    method, cap, script = "get", 10**6, ""

    def __init__(self, count=93):
        self.books = books(count)
        super().__init__()

    def controls(self, given):
        options = "".join(f"<option{' selected' * (g == given.get('genre'))}>{g}" for g in GENRES)
        return f"<label>Genre <select name=genre><option value=''>All{options}</select></label>"

    def matches(self, given):
        return [book for book in self.books if given.get("genre", book["genre"]) == book["genre"]]

    def rows(self, given, start):
        return "".join(
            f"<tr><td>B{book['id']}<td>{book['title']}<td>{book['genre']}<td>{book.get('day', '')}"
            for book in self.matches(given)[: self.cap][start : start + SIZE]
        )

    def table(self, given, start=0):
        head = "<thead><tr><th>Code<th>Title<th>Genre<th>Added</thead>"
        return f"<table>{head}<tbody id=rows>{self.rows(given, start)}</tbody></table>"

    def results(self, given):
        count = len(self.matches(given))
        return f"<p>{count} books found</p>{self.table(given)}{self.pager(given, count)}"

    def pager(self, given, count):
        return ""

    def page(self, given, results=""):
        form = f"<form action=/find method={self.method}>{self.controls(given)}"
        return (
            f"<!doctype html><title>Books</title><main>{form}<button>Search</button></form>"
            f"{results}</main><script>{self.script}</script>"
        )

    def reply(self, hit):
        self.hits.append(hit)
        url = urlsplit(hit.path)
        given = dict(parse_qsl(hit.body.decode() or url.query))
        if url.path == "/":
            body = self.page({})
        elif url.path == "/find":
            found = self.results(given) if self.matches(given) else "<p>No books found.</p>"
            body = self.page(given, found)
        elif url.path == "/more":
            body = self.more(given)
        else:
            return Reply(404)
        kind = "text/xml" if body.startswith("<?xml") else "text/html"
        return Reply(200, {"Content-Type": f"{kind}; charset=utf-8"}, body.encode())


class LoadMore(Register):
    """No count, and a button whose reply is JSON round the next rows."""

    script = """let skip = 0;
        document.querySelector('.btn')?.addEventListener('click', async event => {
          const reply = await (await fetch(`/more${location.search}&skip=${skip += 10}`)).json();
          rows.insertAdjacentHTML('beforeend', reply.html);
          event.target.hidden = reply.done;
        });"""

    def results(self, given):
        return self.table(given) + "<button class=btn>Show more</button>"

    def more(self, given):
        start = int(given["skip"])
        done = start + SIZE >= len(self.matches(given))
        return json.dumps({"html": self.rows(given, start), "done": done})


class RenamedLoadMore(LoadMore):
    """Its later pages take the filter under another name."""

    script = LoadMore.script.replace("location.search", "location.search.replace('genre', 'g')")

    def more(self, given):
        genre = {"genre": given["g"]} if "g" in given else {}
        return super().more({"skip": given["skip"], **genre})


class WrittenPager(Register):
    """As in PrimeFaces: a script writes the pager, which posts the form and gets rows in XML."""

    method = "post"
    script = """const pager = document.querySelector('.ui-paginator');
        function draw(at) {
          const state = (at + 1) * 10 >= pager.dataset.rows ? 'ui-state-disabled' : '';
          pager.innerHTML = `<a href=# class="ui-paginator-next ${state}"
            aria-label="Next Page"><span>N</span></a>`;
          pager.firstChild.onclick = async event => {
            event.preventDefault();
            const body = new URLSearchParams(new FormData(document.forms[0]));
            body.set('grid_first', (at + 1) * 10);
            const text = await (await fetch('/more', {method: 'POST', body})).text();
            rows.innerHTML = text.match(/CDATA.(.*)]]/)[1];
            draw(at + 1);
          };
        }
        if (pager) draw(0);"""

    def pager(self, given, count):
        return f"<div class=ui-paginator data-rows={count}></div>"

    def more(self, given):
        rows = self.rows(given, int(given["grid_first"]))
        return f"<?xml version='1.0'?><update><![CDATA[{rows}]]></update>"


class Callbacks(Register):
    """As in DevExpress: each link calls a script, whose command and reply are in its own format."""

    script = """async function OnPager(command) {
          const body = new URLSearchParams(new FormData(document.forms[0]));
          body.set('__CALLBACKPARAM', `c0:GB|${command.length}|${command};`);
          grid.innerHTML = eval(await (await fetch('/more', {method: 'POST', body})).text()).html;
        }"""

    def results(self, given):
        return f"<div id=grid>{self.grid(given, 0)}</div>"

    def grid(self, given, at):
        links = (
            f"<b>[{n + 1}]</b>" if n == at else f"<a onclick=\"OnPager('PN{n}')\">{n + 1}</a>"
            for n in range(-(-len(self.matches(given)) // SIZE))
        )
        return f"{self.table(given, at * SIZE)}<div class=dxpLite>{' '.join(links)}</div>"

    def more(self, given):
        at = int(given["__CALLBACKPARAM"].rpartition("PN")[2][:-1])
        return f"/*DX*/({{'html': {json.dumps(self.grid(given, at))}}})"


class InertButton(Register):
    """Everything is on one page, under a button that does nothing."""

    def results(self, given):
        found = "".join(self.rows(given, n) for n in range(0, len(self.books), SIZE))
        table = self.table({}, len(self.books)).replace("</tbody>", found + "</tbody>")
        return f"<p>{len(self.matches(given))} books found</p>{table}<a href=#>Next</a>"


class Capped(Register):
    """Pages by links, as far as the thirtieth match."""

    cap = 30

    def results(self, given):
        start, count = int(given.get("start", 0)), len(self.matches(given))
        link = f"<a href='/find?{escape(urlencode(given | {'start': start + SIZE}))}'>Next</a>"
        has_next = start + SIZE < min(count, self.cap)
        return f"<p>{count} books found</p>{self.table(given, start)}{link * has_next}"


class CopiedDates(Capped):
    """The server reads only hidden copies of the dates, which a script makes in another format."""

    script = """document.forms[0].onsubmit = ({target: form}) => ['from', 'to'].forEach(end => {
          const [, d, m, y] = form[end].value.match(/^(\\d\\d)\\.(\\d\\d)\\.(\\d{4})$/) || [];
          form['iso_' + end].value = y ? `${y}-${m}-${d}` : '';
        });"""

    def __init__(self):
        super().__init__()
        for n, book in enumerate(self.books):
            book["day"] = f"{date(2020, 1, 1) + timedelta(n * 37 % 400):%d.%m.%Y}"

    def controls(self, given):
        return "".join(
            f"<label>Date {end} <input name={end}></label><input type=hidden name=iso_{end}>"
            for end in ("from", "to")
        )

    def matches(self, given):
        low, high = given.get("iso_from", "0"), given.get("iso_to", "9")
        days = (f"{datetime.strptime(book['day'], '%d.%m.%Y'):%Y-%m-%d}" for book in self.books)
        return [book for book, day in zip(self.books, days, strict=True) if low <= day <= high]


class DrawnMenu(Capped):
    """The genre is chosen from a menu that a script draws, and is sent as a code."""

    cap = 40
    script = f"""const menu = document.querySelector('[role=combobox]');
        menu.onmousedown = () => {json.dumps(GENRES)}.forEach((genre, code) => {{
          const option = document.body.appendChild(document.createElement('div'));
          Object.assign(option, {{role: 'option', textContent: genre, onclick: () => {{
            [menu.textContent, document.forms[0].kind.value] = [genre, code + 1];
            document.querySelectorAll('[role=option]').forEach(each => each.remove());
          }}}});
        }});"""

    def controls(self, given):
        return "<div role=combobox aria-label=Genre>All genres</div><input type=hidden name=kind>"

    def matches(self, given):
        kind = given.get("kind", "")
        return super().matches({"genre": GENRES[int(kind) - 1]} if kind in ("1", "2", "3") else {})
