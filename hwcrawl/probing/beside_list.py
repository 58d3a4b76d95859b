"""Finds out, by two or three probes, whether a form is worth more than the list beside it."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from urllib.parse import urlsplit

from scrapy.http import HtmlResponse, TextResponse

from hwcrawl.forms import Field, Role
from hwcrawl.probing.columns import is_measure, likely_columns, likeness
from hwcrawl.probing.filters import ChoiceFilter, TextFilter
from hwcrawl.probing.prober import NONSENSE, Probe, Prober
from hwcrawl.probing.seed import text_boxes
from hwcrawl.proof.facts import Narrower, ScopeCheck, Widening
from hwcrawl.query import Match
from hwcrawl.results import Row
from hwcrawl.sources.browser.need import has_scripts, texts_of
from hwcrawl.sources.context import Context
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.list_source import ListSource, ShownList
from hwcrawl.sources.source import Source
from hwcrawl.sources.visits import Barred
from hwcrawl.tasks import Unanswered
from hwcrawl.urls import resolve, without_session

_GONE = (404, 405, 410, 501)
_WORDS_ASKED = 3
"""Enough to bring a row to the first page, and few enough to stop before a cut-off word."""
_CELLS_ASKED = 3
"""A box that is sent to the list's own address may search only some of its columns."""
_NARROW_PROBES = 3
_ROWS_LOOKED_FOR = 50


class FormBesideList(Enum):
    USEFUL = auto()
    UNRELATED = auto()
    """It searches something else, or adds nothing to the list."""
    DEAD = auto()
    """It gives no answers, so nothing shows what it might have added to the list."""


class ListAndForms:
    """The sources that a page offers, of which the last may be its own list."""

    def __init__(self, context: Context, sources: Sequence[Source]) -> None:
        last = sources[-1]
        self._shown = last.shown if isinstance(last, ListSource) else None
        self._may_render = context.arguments.render == "auto"
        self._related: list[Source] = []

    async def is_worth_surveying(self, prober: Prober, fields: Sequence[Field]) -> bool:
        source = prober.source
        if not (self._shown and source.search.has_form) or source.is_rendered:
            return True
        try:
            finding = await _try_form(prober, fields, self._shown, may_render=self._may_render)
        except (Unanswered, Barred):  # A site may close its search to us, and leave its list open.
            finding = FormBesideList.DEAD
        if finding is not FormBesideList.UNRELATED:
            self._related.append(source)
        return finding is FormBesideList.USEFUL

    def doubts_of(self, chosen: Source) -> list[ScopeCheck]:
        """A form that could not be used may reach more records than the list shows."""
        unused = self._related if isinstance(chosen, ListSource) else []
        first_fields = [field for form in unused for field in form.search.filters[:1]]
        return [ScopeCheck(Narrower.CONTROL, f.label, Widening.UNTRIED) for f in first_fields]


async def _try_form(
    prober: Prober, fields: Sequence[Field], shown: ShownList, *, may_render: bool
) -> FormBesideList:
    """The probes are mostly those that a survey of the form would start with anyway."""
    search, boxes = prober.source.search, text_boxes(fields)
    is_sent_elsewhere = urlsplit(search.action).path != urlsplit(shown.page.response.url).path
    if is_sent_elsewhere and prober.source.url != without_session(shown.page.url):
        return await _try_linked_form(prober, boxes, shown)
    is_suspect = not search.is_main or (is_sent_elsewhere and not shown.may_be_teaser)
    if boxes and search.is_lone_box and is_suspect:
        cells = 1 if is_sent_elsewhere else _CELLS_ASKED
        return await _try_box(prober, boxes[0], shown.reading.rows, cells)
    blank = await prober.probe()
    if _is_gone(blank):
        # Some sites answer 404 for "no match", so ask for something that is there.
        known = [await _ask_for(prober, box, shown.reading.rows) for box in boxes[:1]]
        answers = known or await _narrow_probes(prober, fields)
        return FormBesideList.DEAD if all(map(_is_gone, answers)) else FormBesideList.USEFUL
    may_work_in_browser = may_render and has_scripts(shown.page.response)
    if may_work_in_browser or not _shows_the_same(blank, shown):
        return FormBesideList.USEFUL
    answers = await _narrow_probes(prober, fields)
    is_ignored = answers and all(_shows_the_same(each, shown) or _is_gone(each) for each in answers)
    if not is_ignored:
        return FormBesideList.USEFUL
    # Its blank search is the list. A list of options may still have been narrowing that.
    are_all_empty = all(f.role is Role.TEXT and not f.default.get(f.name) for f in search.filters)
    return FormBesideList.UNRELATED if are_all_empty else FormBesideList.DEAD


async def _try_linked_form(
    prober: Prober, boxes: Sequence[Field], shown: ShownList
) -> FormBesideList:
    """A form on another page must list the same rows in the same way, as a site search does not."""
    rows = shown.reading.rows
    probe = await (_ask_for(prober, boxes[0], rows) if boxes else prober.probe())
    listed = shown.reader.layout.read(probe.page.response).rows if probe.page else ()
    volatile = shown.reader.layout.volatile
    is_the_same = {row.look(volatile) for row in rows} & {row.look(volatile) for row in listed}
    return FormBesideList.USEFUL if is_the_same else FormBesideList.UNRELATED


async def _try_box(prober: Prober, box: Field, rows: Sequence[Row], cells: int) -> FormBesideList:
    """A lone box must show that it finds the list's rows, since it may be the site's search."""
    for text in _texts_to_ask(box, rows)[:cells]:
        known = await prober.probe(FormValues({box.name: text}, (text,)))
        if _mentions(known, rows):
            return FormBesideList.USEFUL
    if not prober.source.search.is_main:
        return FormBesideList.UNRELATED
    blank = await prober.probe()
    if _mentions(blank, rows):
        return FormBesideList.USEFUL
    return FormBesideList.UNRELATED if known.rows or blank.rows else FormBesideList.DEAD


async def _ask_for(prober: Prober, box: Field, rows: Sequence[Row]) -> Probe:
    text = _texts_to_ask(box, rows)[0]
    return await prober.probe(FormValues({box.name: text}, (text,)))


def _texts_to_ask(box: Field, rows: Sequence[Row]) -> list[str]:
    """The starts of the first row's cells, first those that the box most likely searches."""
    cells = rows[0].cells
    columns = [name for name in likely_columns(box, rows[:1]) if not is_measure(rows, name)]
    is_named = columns and not box.is_keywords and likeness(columns[0], box.label, box.name)
    if not is_named:
        columns.sort(key=lambda name: -sum(map(str.isalpha, cells[name])))
    return [" ".join(cells[name].split()[:_WORDS_ASKED]) for name in columns] or [""]


async def _narrow_probes(prober: Prober, fields: Sequence[Field]) -> list[Probe]:
    """Searches that cannot list everything. Stops at the first that differs from the blank one."""
    nonsense = [TextFilter.of(box, Match.EQUAL).fill(NONSENSE) for box in text_boxes(fields)]
    lists = [field for field in fields if field.role is Role.CHOICE and len(field.options) > 1]
    options = [ChoiceFilter.of(f).fill(f.options[end].value) for f in lists for end in (-1, 0)]
    blank, probes = await prober.probe(), []
    for values in [*nonsense[:1], *options][:_NARROW_PROBES]:
        probes.append(await prober.probe(values, nonsense=NONSENSE in values.typed))
        if not probes[-1].repeats(blank):
            break
    return probes


def _is_gone(probe: Probe) -> bool:
    return probe.page is None or probe.page.response.status in _GONE


def _shows_the_same(probe: Probe, shown: ShownList) -> bool:
    """Whether the reply is the list's page again. One that says anything new has run the search."""
    page = probe.page and probe.page.response
    return isinstance(page, HtmlResponse) and texts_of(page) == texts_of(shown.page.response)


def _mentions(probe: Probe, rows: Sequence[Row]) -> bool:
    """Whether a reply holds one of the rows, in whatever markup."""
    page = probe.page and probe.page.response
    if not isinstance(page, TextResponse) or page.status >= 400:
        return False
    text, links = page.text, set()
    if isinstance(page, HtmlResponse):
        text = " ".join("".join(texts_of(page)).split())
        links = {resolve(page.url, href) for href in page.xpath("//a/@href").getall()}

    def is_shown(row: Row) -> bool:
        texts = [cell for name, cell in row.cells.items() if cell and not name.endswith(" url")]
        # One cell alone may be an echo of what was typed.
        return row.url in links or (len(texts) > 1 and all(cell in text for cell in texts))

    return any(map(is_shown, rows[:_ROWS_LOOKED_FOR]))
