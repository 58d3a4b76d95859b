"""A generated site's form and sibling links: their markup, and how the server reads them."""

from dataclasses import replace
from datetime import date, datetime
from html import escape

from tests.generated.database import Search
from tests.generated.design import Dice

NAMINGS = [
    "q type area from to min_seats max_seats sort per_page status page letter year",
    "name category district date_from date_to seats_from seats_to order limit scope p initial y",
    "txtName ddlKind ddlArea txtStart txtEnd txtMin txtMax ddlSort ddlSize rbState pg az yr",
    "f1 f2 f3 f4 f5 f6 f7 o n f8 s l j",
]
ROLES = "name kind area from to least most sort size state page letter year"
LIVE_BY_DEFAULT = ("radio", "checkbox", "preselected", "second button", "show also link")


class Refused(Exception):
    """Holds the key of the message that the site shows."""


class Form:
    """Values go by their roles here, and by the site's own names on the wire."""

    def __init__(self, design, words, database):
        self._design, self._words, self._database = design, words, database
        dice = Dice(f"{design.seed} form")
        self.names = dict(zip(ROLES.split(), dice.choice(NAMINGS).split(), strict=True))
        self._style = dice.choice(["wrapped", "for", "table"])
        self._has_date_inputs = design.time_is == "date" and dice.chance(0.4)
        self._has_coded_options = dice.chance(0.5)
        self._ignores_bad_values = dice.chance(0.3)
        days = sorted(record.day for record in database.records if record.day)
        self._usual_start = days[len(days) // 2].replace(month=1, day=1)
        self.sibling_role = {"letters": "letter", "years": "year", "tabs": "kind"}.get(
            design.siblings
        )
        self.siblings = {
            "letters": list("ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
            "years": [str(year) for year in range(days[-1].year, days[0].year - 1, -1)],
            "tabs": database.kinds,
        }.get(design.siblings, [])

    def values(self, parameters):
        return {role: parameters[name] for role, name in self.names.items() if name in parameters}

    def parameters(self, values):
        return {self.names[role]: value for role, value in values.items()}

    def defaults(self):
        """What the form's own page lists, and what its controls show at first."""
        kind = self._design.default_filter
        if kind in ("filled box", "assumed box"):
            return {"from": self._written(self._usual_start)}
        return {"state": "live"} if kind and kind not in ("checkbox", "second button") else {}

    def search(self, values):
        design, given = self._design, {k: v.strip() for k, v in values.items() if v.strip()}
        roles = {"time": ("from", "to"), "seats": ("least", "most")}
        offered = {role for control in design.controls for role in roles.get(control, [control])}
        asked = {role: value for role, value in given.items() if role in offered}
        if design.refuses_blank and not asked:
            raise Refused("blank")
        start = self._parsed(asked.get("from"), self._first_day)
        search = Search(
            asked.get("name"),
            self._option(asked.get("kind"), self._database.kinds),
            self._option(asked.get("area"), self._database.areas),
            (
                start or (self._usual_start if design.default_filter == "assumed box" else None),
                self._parsed(asked.get("to"), self._last_day),
            ),
            (self._parsed(asked.get("least"), int), self._parsed(asked.get("most"), int)),
            is_live=self._state(given.get("state")),
            order=given["sort"]
            if design.has_sort and given.get("sort") in ("name", "newest")
            else None,
        )
        return self.within_sibling(search, self.sibling(values))

    def sibling(self, values):
        """The one that is open; None for all."""
        chosen = values.get(self.sibling_role)
        if not self.siblings or (chosen == "all" and self._design.has_all_link):
            return None
        return chosen if chosen in self.siblings else self.siblings[0]

    def within_sibling(self, search, sibling):
        if not sibling:
            return search
        if self.sibling_role == "year":
            return replace(search, days=(date(int(sibling), 1, 1), date(int(sibling), 12, 31)))
        return replace(search, **{self.sibling_role: sibling})

    def _state(self, value):
        kind = self._design.default_filter
        if kind == "hidden for good":
            return True
        if kind not in LIVE_BY_DEFAULT:
            return None
        if kind == "preselected":
            return {"live": True, "closed": False}.get(value)
        return None if value in ("all", self._words["search_old"]) else True

    def _option(self, value, options):
        coded = {str(code): option for code, option in enumerate(options, 11)}
        return coded.get(value, value) if self._has_coded_options else value

    def _parsed(self, text, parse):
        try:
            return parse(text) if text else None
        except (ValueError, OverflowError):
            if self._ignores_bad_values:
                return None
            raise Refused("invalid") from None

    def _first_day(self, text):
        if self._design.time_is == "year":
            return date(min(9999, max(1, int(text))), 1, 1)
        return datetime.strptime(text, self._day_format).date()

    def _last_day(self, text):
        day = self._first_day(text)
        return day.replace(month=12, day=31) if self._design.time_is == "year" else day

    @property
    def _day_format(self):
        return "%Y-%m-%d" if self._has_date_inputs else self._words["day"]

    def _written(self, day):
        return str(day.year) if self._design.time_is == "year" else day.strftime(self._day_format)

    def html(self, action, values):
        design, words = self._design, self._words
        if not design.controls:
            return ""
        rows = [row for control in design.controls for row in self._controls(control, values)]
        if design.has_sort:
            orders = {"name": words["name"], "newest": words[design.time_is]}
            rows.append(self._select("sort", words["sort"], orders, values))
        if design.larger_pages:
            sizes = {str(n): str(n) for n in (design.page_size, 2 * design.page_size, 120)}
            rows.append(self._select("size", words["per_page"], sizes, values))
        if design.default_filter == "preselected":
            live, closed = words["states"].split("|")
            states = {"": words["all"], "live": live, "closed": closed}
            rows.append(self._select("state", words["state"], states, values))
        body = f"<table>{''.join(rows)}</table>" if self._style == "table" else "".join(rows)
        button = f'<button type="submit">{words["search"]}</button>'
        if design.default_filter == "second button":
            button += (
                f' <input type="submit" name="{self.names["state"]}" value="{words["search_old"]}">'
            )
        return (
            f'<form action="{action}" method="{design.method}">{body}{self._scope(values)}'
            f"<p>{button}</p></form>"
        )

    def _controls(self, control, values):
        words, database = self._words, self._database
        if control == "name":
            return [self._box("name", words["name"], values)]
        if control in ("kind", "area"):
            listed = database.kinds if control == "kind" else database.areas
            options = {
                str(code) if self._has_coded_options else option: option
                for code, option in enumerate(listed, 11)
            }
            return [self._select(control, words[control], {"": words["any"]} | options, values)]
        noun, roles, extra = words["seats"], ("least", "most"), 'type="number"'
        if control == "time":
            noun, roles, extra = words[self._design.time_is], ("from", "to"), 'size="4"'
        if control == "time" and self._design.time_is == "date":
            hint = words["day"].replace("%d", "dd").replace("%m", "mm").replace("%Y", "yyyy")
            extra = 'type="date"' if self._has_date_inputs else f'placeholder="{hint}"'
        ends = zip(roles, (words["from"], words["to"]), strict=True)
        return [self._box(role, label.format(noun), values, extra) for role, label in ends]

    def _scope(self, values):
        kind, name, words = self._design.default_filter, self.names["state"], self._words
        is_lifted = values.get("state") == "all"
        if kind == "radio":
            return "".join(
                f'<label><input type="radio" name="{name}" value="{value}"'
                f"{' checked' * (is_lifted == (value == 'all'))}> {words[label]}</label>"
                for value, label in (("live", "only_live"), ("all", "with_old"))
            )
        if kind == "checkbox":
            box = f'<input type="checkbox" name="{name}" value="all"{" checked" * is_lifted}>'
            return f"<label>{box} {words['with_old']}</label>"
        if kind in ("show also link", "hidden for good"):
            value = "all" if is_lifted and kind == "show also link" else "live"
            note = f"<p>{words['only_live']}</p>" * (kind == "hidden for good")
            return hidden({name: value}) + note
        if self.siblings and not self._design.siblings_in_path:
            return hidden({self.names[self.sibling_role]: self.sibling(values) or "all"})
        return ""

    def _box(self, role, label, values, extra='type="text"'):
        name, value = self.names[role], escape(values.get(role, ""))
        return self._labelled(
            name, label, f'<input {extra} id="{name}" name="{name}" value="{value}">'
        )

    def _select(self, role, label, options, values):
        name = self.names[role]
        items = "".join(
            f'<option value="{value}"{" selected" * (value == values.get(role))}>{text}</option>'
            for value, text in options.items()
        )
        return self._labelled(name, label, f'<select id="{name}" name="{name}">{items}</select>')

    def _labelled(self, name, label, control):
        return {
            "wrapped": f"<p><label>{label} {control}</label></p>",
            "for": f'<div class="field"><label for="{name}">{label}</label>{control}</div>',
            "table": f"<tr><td>{label}:</td><td>{control}</td></tr>",
        }[self._style]


def hidden(parameters):
    return "".join(
        f'<input type="hidden" name="{name}" value="{escape(str(value))}">'
        for name, value in parameters.items()
    )
