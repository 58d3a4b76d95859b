"""How a generated site shows its records."""

import re
from collections import Counter
from hashlib import sha256
from html import escape
from urllib.parse import quote_plus

from tests.generated.design import Dice


class Rows:
    def __init__(self, design, words):
        self._design, self._words = design, words
        dice = Dice(f"{design.seed} rows")
        self._ref_format = dice.choice(["FB-{:05}", "{}", "R{}/A", "07-{:06}"])
        self._link_format = dice.choice(["/business/{}", "/entry.php?id={}", "/b/{}.html"])
        self._link_is_apart = dice.chance(0.25)
        self._shows_state = design.default_filter and dice.chance(0.7)
        self._shows_area = dice.chance(0.8)
        self._shows_seats = "seats" in design.controls or dice.chance(0.3)
        self._views = Counter()

    def html(self, records, start, typed, tick, featured=None):
        """`start` is the first record's place in its list, and `tick` the site's clock."""
        design, words = self._design, self._words
        cells = [self._cells(r, place, typed, tick) for place, r in enumerate(records, start + 1)]
        rows = [self._row(each) for each in cells]
        if design.intruder == "advert":
            pitch = (
                f'{words["advert"]}: <a href="https://ads.example/c?{tick}">{words["pitch"]}</a>'
            )
            rows.insert(min(3, len(rows)), self._banner(pitch, len(cells[0])))
        elif design.intruder == "advert like a record":
            pitch = f'<a rel="sponsored" href="https://ads.example/c?{tick}">{words["pitch"]}</a>'
            advert = dict.fromkeys(cells[0], "") | {
                words["name"]: pitch,
                words["kind"]: words["advert"],
            }
            rows.insert(min(2, len(rows)), self._row(advert, "sponsored"))
        elif featured:
            rows.insert(0, self._row(self._cells(featured, None, typed, tick), "featured"))
        if design.layout == "table":
            head = "".join(f"<th>{name}</th>" for name in cells[0])
            return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
        tag = "ul" if design.layout == "list" else "div"
        return f'<{tag} class="entries">{"".join(rows)}</{tag}>'

    def _cells(self, record, place, typed, tick):
        design, words = self._design, self._words
        name, link = escape(record.name), self._link(record, place, typed, tick)
        cells = {"#": str(place or "")} if design.unstable_cell == "row number" else {}
        if design.shows_ref:
            cells[words["ref"]] = self._ref_format.format(record.number)
        is_linked = link and not self._link_is_apart
        cells[words["name"]] = f'<a href="{link}">{name}</a>' if is_linked else name
        cells[words["kind"]] = record.kind or ""
        if self._shows_area:
            cells[words["area"]] = record.area
        day_format = "%Y" if design.time_is == "year" else words["day"]
        cells[words[design.time_is]] = record.day.strftime(day_format) if record.day else ""
        if self._shows_seats:
            cells[words["seats"]] = str(record.seats)
        if self._shows_state:
            cells[words["state"]] = words["states"].split("|")[not record.is_live]
        cells |= self._unstable(record, typed, tick)
        if link and self._link_is_apart:
            cells[""] = f'<a href="{link}">{words["details"]}</a>'
        return cells

    def _unstable(self, record, typed, tick):
        kind, words = self._design.unstable_cell, self._words
        if kind == "views":
            self._views[record] += 1
            return {words["views"]: str(record.seats * 17 % 900 + self._views[record])}
        if kind == "clock":
            return {words["seen"]: words["ago"].format(2 + (record.number + tick) % 57)}
        if kind == "highlight":
            found = re.search(re.escape(typed), record.name, re.IGNORECASE) if typed else None
            if not found:
                return {words["match"]: ""}
            before, after = record.name[: found.start()][-4:], record.name[found.end() :][:4]
            marked = f"{escape(before)}<mark>{escape(found[0])}</mark>{escape(after)}"
            return {words["match"]: f"…{marked}…"}
        return {}

    def _link(self, record, place, typed, tick):
        kind, plain = self._design.link, self._link_format.format(record.number)
        if kind == "position":
            return f"/hit?search={tick}&amp;n={place or 0}"
        further = {
            "signed": f"signature={sha256(f'{plain} {tick}'.encode()).hexdigest()[:32]}",
            "search id": f"ctx={4000 + tick}",
            "echo": f"hl={quote_plus(typed)}&amp;pos={place or 0}",
        }.get(kind)
        return f"{plain}{'&amp;' if '?' in plain else '?'}{further}" if further else kind and plain

    def _row(self, cells, mark=""):
        layout, words = self._design.layout, self._words
        if layout == "table":
            return (
                f'<tr class="{mark}">{"".join(f"<td>{cell}</td>" for cell in cells.values())}</tr>'
            )
        rest = {name: cell for name, cell in cells.items() if cell and name != words["name"]}
        title, action = cells[words["name"]], rest.pop("", "")
        badge = f'<span class="badge">{words["featured"]}</span>' * (mark == "featured")
        if layout == "list":
            spans = " · ".join(
                f'<span class="c{list(cells).index(name)}">{cell}</span>'
                for name, cell in rest.items()
            )
            return (
                f'<li class="entry {mark}">{badge}<strong>{title}</strong><br>{spans} {action}</li>'
            )
        if layout == "cards":
            body = "".join(f"<p><b>{name}:</b> {cell}</p>" for name, cell in rest.items())
        else:
            body = f"<dl>{''.join(f'<dt>{n}</dt><dd>{cell}</dd>' for n, cell in rest.items())}</dl>"
        return f'<article class="entry {mark}">{badge}<h3>{title}</h3>{body}{action}</article>'

    def _banner(self, text, width):
        return {
            "table": f'<tr class="promo"><td colspan="{width}">{text}</td></tr>',
            "list": f'<li class="promo">{text}</li>',
        }.get(self._design.layout, f'<div class="promo">{text}</div>')
