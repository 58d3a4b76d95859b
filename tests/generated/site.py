"""A whole site, built to a design, as a WSGI application."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from html import escape
from math import ceil
from urllib.parse import parse_qsl, quote, urlencode

from tests.generated.database import Database
from tests.generated.design import Dice
from tests.generated.form import Form, Refused, hidden
from tests.generated.rows import Rows
from tests.generated.wording import LANGUAGES

MENU_PATHS = ("/", "/about", "/contact", "/legal")
RECORD_PATHS = ("/business/", "/entry.php", "/b/", "/hit")


class GeneratedSite:
    def __init__(self, design):
        dice = Dice(f"{design.seed} site")
        self.design = design
        self.words = {key: dice.choice(ways) for key, ways in LANGUAGES[design.language].items()}
        self.database = Database(design, self.words)
        self.form = Form(design, self.words, self.database)
        self.start = dice.choice(["/register", "/search.php", "/services/directory"])
        self.log = []
        """Each request, with what it got."""
        self._rows = Rows(design, self.words)
        self._results_path = dice.choice([self.start, self.start, "/results"])
        self._states_span = dice.chance(0.35)
        self._repeats_form = design.lists_at_first or dice.chance(0.8)
        self._first_page_number = dice.choice([1, 1, 1, 0])
        self._count_limit = design.cap or dice.choice([20, 50, 100])
        self._featured, self._poisoned = dice.sample(self.database.records, 2)
        self._error_at, self._error_period = dice.randint(2, 14), dice.randint(7, 19)
        self._turns_before_change = dice.randint(1, 3)
        self._searches = 0

    def __call__(self, environ, start_response):
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)).decode()
        path, query = environ["PATH_INFO"], "&".join(filter(None, (environ["QUERY_STRING"], body)))
        self.log.append(f"{environ['REQUEST_METHOD']} {path}?{query}".rstrip("?"))
        main = self._main(path, dict(parse_qsl(query, keep_blank_values=True)))
        status = "200 OK" if main else "404 Not Found"
        start_response(status, [("Content-Type", "text/html; charset=utf-8")])
        return [self._page(main or "<h2>404</h2>").encode()]

    def _page(self, main):
        words = self.words
        links = zip(MENU_PATHS, words["menu"].split("|"), strict=True)
        menu = "".join(f'<li><a href="{path}">{text}</a></li>' for path, text in links)
        box = (
            f'<form action="/site-search" role="search"><input type="search" name="terms" '
            f'placeholder="{words["site_search"]}"><button>OK</button></form>'
        )
        return (
            f'<!doctype html><html lang="{self.design.language}"><head><meta charset="utf-8">'
            f"<title>{words['title']}</title></head><body><header><nav><ul>{menu}</ul></nav>"
            f"{box * self.design.has_site_search}</header><main><h1>{words['title']}</h1>{main}"
            "</main><footer><p>© 2025 · Tel. 01234 567890</p></footer></body></html>"
        )

    def _main(self, path, parameters):
        values = self.form.values(parameters)
        if self.design.siblings_in_path and path.startswith(f"{self.start}/"):
            values[self.form.sibling_role] = path.removeprefix(f"{self.start}/")
            return self._search(values)
        if path == self.start and not values:
            values = self.form.defaults()
            return self._search(values) if self.design.lists_at_first else self._controls(values)
        if path in (self.start, self._results_path):
            return self._search(values)
        if path == "/site-search":
            news = (f'<li><a href="/about#{n}">Newsletter {n}/2024</a></li>' for n in range(1, 7))
            is_found = parameters.get("terms", "").lower() in "newsletter"
            return f"<ul>{''.join(news)}</ul>" if is_found else f"<p>{self.words['none']}</p>"
        if path in MENU_PATHS or path.startswith(RECORD_PATHS):
            return f'<p><a href="{self.start}">{self.words["title"]}</a></p>'
        return None

    def _controls(self, values):
        design, form = self.design, self.form
        html = form.html(self._path(values), values)
        if form.siblings:
            tabs = dict(zip(form.siblings, form.siblings, strict=True))
            tabs |= {"all": self.words["all"]} if design.has_all_link else {}
            items = (
                f'<li class="active"><span>{text}</span></li>'
                if value == (form.sibling(values) or "all")
                else f"<li>{self._link({form.sibling_role: value}, text)}</li>"
                for value, text in tabs.items()
            )
            html += f'<ul class="tabs">{"".join(items)}</ul>'
        return html

    def _search(self, values):
        self._searches += 1
        try:
            results = self._results(values)
        except Refused as refusal:
            (why,) = refusal.args
            self.log[-1] += f" -> {why}"
            message = f'<p class="message">{self.words[why]}</p>'
            return message if why == "error" else self._controls(values) + message
        if self.design.default_filter == "show also link" and values.get("state") != "all":
            lifted = {role: v for role, v in values.items() if role != "page"} | {"state": "all"}
            results = f"<p>{self._link(lifted, self.words['show_old'])}</p>{results}"
        return self._controls(values) * self._repeats_form + results

    def _results(self, values):
        design, search = self.design, self.form.search(values)
        size, start = self._page_size(values), self._start(values)
        if self._is_down():
            raise Refused("error")
        self._maybe_change(search, start)
        found = self.database.select(search, shuffle=start)
        listed = found[: design.cap]
        if design.cap_is == "refusal" and len(found) > design.cap:
            raise Refused("too_many")
        if start >= len(listed):
            last = max(0, ceil(len(listed) / size) - 1) * size
            start = {"empty": start, "last page": last, "first page": 0}[design.past_the_end]
        if not (shown := listed[start : start + size]):
            raise Refused("none")
        if design.errors == "one page for good" and start and self._poisoned in shown:
            raise Refused("error")
        self.log[-1] += f" -> {start + 1}-{start + len(shown)} of {len(found)}"
        is_cut = design.cap_is == "announced" and len(found) > design.cap
        notice = f"<p>{self.words['cut'].format(design.cap)}</p>" * is_cut
        is_featured = design.intruder == "featured repeat" and self._featured in found
        featured = self._featured if is_featured else None
        rows = self._rows.html(shown, start, search.name or "", len(self.log), featured)
        total = self._total(len(found), start, len(shown))
        return total + notice + rows + self._pager(values, start // size, len(listed), size)

    def _is_down(self):
        since = self._searches - self._error_at
        is_due = {
            "once": since == 0,
            "now and then": since >= 0 and since % self._error_period == 0,
        }
        return is_due.get(self.design.errors, False)

    def _maybe_change(self, search, start):
        """The data changes once, just as a visitor turns a page."""
        if self.design.change and start and (earlier := self.database.select(search)[:start]):
            self._turns_before_change -= 1
            if self._turns_before_change == 0:
                self.database.change(earlier)
                self.log[-1] += f" [{self.design.change}]"

    def _total(self, count, start, shown):
        kind, words = self.design.total, self.words
        if kind == "capped":
            count = min(count, self.design.cap)
        if kind == "about" and count > shown:
            text = words["about"].format(max(10, 10 * round(count * 0.107)))
        elif kind == "more than" and count > self._count_limit:
            text = words["over"].format(self._count_limit)
        elif self._states_span:
            text = words["span"].format(start + 1, start + shown, count)
        else:
            text = words["exact"].format(count)
        return f'<p class="summary">{text}</p>' if kind else ""

    def _page_size(self, values):
        usual, asked = self.design.page_size or 10**6, values.get("size")
        is_offered = self.design.larger_pages and asked in (str(2 * usual), "120")
        return int(asked) if is_offered else usual

    def _start(self, values):
        text, pager = values.get("page", ""), self.design.pager
        try:
            number = int(
                urlsafe_b64decode(text).removeprefix(b"after:") if pager == "cursor" else text
            )
        except ValueError:
            return 0
        if pager in ("offset", "cursor"):
            return max(0, number)
        return max(0, number - self._first_page_number) * self._page_size(values)

    def _pager(self, values, page, count, size):
        kind, words, pages = self.design.pager, self.words, ceil(count / size)

        def to(number):
            cursor = urlsafe_b64encode(b"after:%d" % (number * size)).decode()
            places = {"offset": number * size, "cursor": cursor}
            return values | {"page": places.get(kind, number + self._first_page_number)}

        if pages == 1:
            return ""
        if kind == "button":
            fields = hidden(self.form.parameters(to(page + 1)))
            button = f'<input type="submit" value="{words["next"]}">'
            form = f'<form method="post" action="{self._path(values)}">{fields}{button}</form>'
            return form * (page + 1 < pages)
        parts = []
        if kind != "numbers only" and page:
            parts.append(self._link(to(page - 1), words["previous"]))
        if kind.startswith("numbers"):
            near = range(max(0, page - 3), min(pages, page + 4))
            parts += [f"<b>{n + 1}</b>" if n == page else self._link(to(n), n + 1) for n in near]
        if kind != "numbers only" and page + 1 < pages:
            parts.append(self._link(to(page + 1), words["next"]))
        return f'<div class="pages">{" ".join(parts)}</div>'

    def _path(self, values):
        if self.design.siblings_in_path:
            return f"{self.start}/{quote(self.form.sibling(values) or 'all')}"
        return self._results_path

    def _link(self, values, text):
        in_path = self.form.sibling_role if self.design.siblings_in_path else None
        query = urlencode(self.form.parameters({k: v for k, v in values.items() if k != in_path}))
        address = self._path(values) + (query and f"?{query}")
        return f'<a href="{escape(address)}">{text}</a>'
