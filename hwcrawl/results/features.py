"""Describing a would-be list by numbers, for the model in `list_choice` to weigh.

The features answer four questions. Is this the page's content, and not a menu? Is each member one
record, and neither a field nor a group of records? Is every record found, and found at its start?
Did the list answer the probes? A threshold here only says where a feature switches on: how much
that matters is fitted. After any change, fit the model again.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import log, log1p
from statistics import fmean, median

from hwcrawl.results.candidates import may_stand_alone
from hwcrawl.results.content import kind_of_text
from hwcrawl.results.fragments import split_label
from hwcrawl.results.list_candidate import MOSTLY_LINKED, ListCandidate, Member
from hwcrawl.results.page import HEADINGS
from hwcrawl.results.shapes import ALIKE, MeanShape
from hwcrawl.results.tables import header_above, heads_the_rest
from hwcrawl.results.xpaths import compiled
from hwcrawl.urls import looks_like_file

Features = dict[str, float]

_TITLE = ".//*[self::h1 or self::h2 or self::h3 or self::h4]/a"
_IN_TITLED_RECORD = compiled(
    f"not({_TITLE}) and boolean(ancestor::*[position() < 6]"
    f"[self::article or self::li or contains(@class, 'post')][count({_TITLE}) = 1]"
    f"[following-sibling::*[1]/{_TITLE} or preceding-sibling::*[1]/{_TITLE}])"
)
_HOLDS_LIST = compiled(
    "boolean(descendant-or-self::*[count(tr[td[2]][.//a]) > 1 or count(li[.//a]) > 1"
    " or div[*[2]][.//a][@class = following-sibling::div[1]/@class] or count(tr[td[3]]) > 2])"
)
_FULL_RECORD = 150
"""The mass of a few fields. To weigh more is no further sign of being a record."""


def features_of(candidate: ListCandidate) -> Features:
    groups = (_as_content, _as_records, _as_groups, _as_runs, _as_whole, _as_answer)
    return {name: float(value) for group in groups for name, value in group(candidate).items()}


def _as_content(candidate: ListCandidate) -> Features:
    members, longest = candidate.members, candidate.longest
    page_mass = sum(page.mass[page.page.root] for page in candidate.shown if not page.is_empty)
    share = sum(member.mass for member in members) / (page_mass or 1)
    urls = [url for member in members[:20] for _, url in member.links[:3]]
    in_page = [(each.element, page) for page, found in candidate.lists.items() for each in found]
    return {
        "size of member": log1p(min(median(member.mass for member in members), _FULL_RECORD)),
        "share of page": share,
        "small share of page": -log(min(share + 0.005, 0.3) / 0.3),
        "length": log1p(min(longest, 30)),
        "one member": longest == 1 and not candidate.is_table,
        "one unnamed member": longest == 1 and not may_stand_alone(members[0].element),
        "two members": longest == 2,
        "aside": fmean(element in page.aside for element, page in in_page),
        "holds search box": any(element in page.around_search_box for element, page in in_page),
        "dated": fmean(map(_is_dated, members)),
        "numbered": fmean(member.has_digits for member in members),
        "links to files": bool(urls) and fmean(map(looks_like_file, urls)) > 0.3,
        "only links": fmean(not member.unlinked for member in members),
        "message": longest < 5 and any(member.is_message for member in members[:3]),
    }


def _is_dated(member: Member) -> bool:
    return member.dates > 0 or any(block.is_dated for block in member.item.headings)


def _as_records(candidate: ListCandidate) -> Features:
    """Whether the members are built alike, and are more than the fields of something else."""
    members, first = candidate.members, candidate.members[0].element
    shapes = [member.shape for member in members]
    usual = MeanShape(shapes)
    by_shape = {shape: usual.likeness(shape, included=True) for shape in set(shapes)}
    likeness = [by_shape[shape] for shape in shapes]
    usual_mass = median(member.mass for member in members) or 1
    texts = median(len(member.texts) for member in members)
    is_bare = texts < 2
    repeats = 1 - len({tuple(member.texts) for member in members}) / len(members)
    opened_alike = _shared_openings(members) if texts < 3 else 0
    in_titled = fmean(_IN_TITLED_RECORD(member.element) for member in _some(members))
    return {
        "alike": median(likeness) - 1,
        "unlike members": fmean(each < 0.65 for each in likeness),
        "any unlike member": min(likeness) < 0.6 * median(likeness),
        "uneven": fmean(not 0.4 < member.mass / usual_mass < 2.5 for member in members),
        "all have own links": candidate.linked > MOSTLY_LINKED,
        "some lack own links": 0.15 < candidate.linked < 1,
        "texts": log1p(min(texts, 8)),
        "many texts": log1p(max(texts - 12, 0)),
        "bare": is_bare,
        "bare without link": is_bare and candidate.linked < MOSTLY_LINKED,
        "same text": repeats * is_bare,
        "under header": candidate.is_table or _has_plain_header(candidate),
        "cell": first.tag == "td",
        "row or item": first.tag in ("tr", "li", "article"),
        "inline": members[0].item.block.is_line,
        "named record": may_stand_alone(first),
        "labelled fields": max(fmean(map(_is_labelled, members)), opened_alike),
        "in titled record": in_titled * (first.tag != "tr"),
    }


def _some(members: Sequence[Member]) -> Sequence[Member]:
    return members[:: len(members) // 10 + 1]


def _has_plain_header(candidate: ListCandidate) -> bool:
    rows = [member.element for member in max(candidate.lists.values(), key=len)[:20]]
    width = len(rows[0])
    return width > 1 and bool(header_above(rows[0], width) or heads_the_rest(rows))


def _is_labelled(member: Member) -> bool:
    """Whether this is one line of a form, or of a record's own page: "Year:" and a value."""
    element = member.element
    is_pair = element.tag == "tr" and len(element) == 2 and element[0].tag == "th"
    if is_pair and not member.trailers:
        return True
    if len(member.texts) > 2:
        return False
    has_label = all(split_label(member.item.block.text)) or element.tag == "dt"
    return (has_label and not member.links) or element.find(".//label") is not None


def _shared_openings(members: Sequence[Member]) -> float:
    """How many members open with one of several texts that come again, as labels do."""
    openings = Counter(member.texts[0] for member in members if not member.links)
    repeated = [count for count in openings.values() if count > 1]
    return sum(repeated) / len(members) if len(repeated) > 1 else 0


def _as_groups(candidate: ListCandidate) -> Features:
    """Whether each member holds several records.

    A case may link to its "Opinion" and its "Dissent", but a day links to cases by their names.
    """
    members, shape = candidate.members, candidate.link_shape
    uses = Counter(caption for member in members for caption in set(member.captions))
    like, titled, heads = [], [], []
    for member in members:
        pairs = zip(member.links, member.captions, strict=True)
        own = [(url, caption) for (its_shape, url), caption in pairs if its_shape == shape]
        like.append(len(dict(own)))
        # One record may be in each of the samples.
        names = {url for url, text in own if uses[text] <= len(candidate.lists) and len(text) > 3}
        titled.append(len(names))
        trailers = zip(member.item.trailers, member.trailers, strict=True)
        kinds = Counter(block.kind for block, content in trailers if shape in dict(content.links))
        heads.append(not member.item.block.links and max(kinds.values(), default=0) > 1)
    return {
        "several like links": fmean(count > 1 for count in like),
        "many like links": fmean(count > 2 for count in like),
        "holds titled links": fmean(count > 1 for count in titled),
        "any holds three titled links": max(titled) > 2,
        "several dates": fmean(member.dates > 2 for member in members),
        "holds a list": fmean(map(_holds_list, _some(members))),
        "heads like records": fmean(heads),
        "any heads like records": any(heads),
        "nested": candidate.is_nested,
    }


def _holds_list(member: Member) -> bool:
    blocks = (member.item.block, *member.item.trailers)
    return any(_HOLDS_LIST(element) for block in blocks for element in block.elements)


def _as_runs(candidate: ListCandidate) -> Features:
    """Whether members that run over several siblings begin as records do."""
    members = candidate.members
    with_trailers = fmean(bool(member.trailers) for member in members)
    are_runs = with_trailers > 0.5
    trailer_mass = sum(each.mass for member in members for each in member.trailers)
    are_dates = fmean(kind_of_text(member.item.block.text) == "date" for member in members[:10])
    return {
        "text in trailers": trailer_mass / candidate.mass,
        "some have trailers": 0 < with_trailers < 0.5,
        "opens with a date": are_dates * are_runs,
        "opens with a label": are_runs and "starts-with(normalize" in candidate.selector,
        "opens with a title": are_runs and members[0].element.tag in (*HEADINGS, "dt"),
    }


def _as_whole(candidate: ListCandidate) -> Features:
    """Whether anything like a member, or anything at all, is left among the members."""
    members = candidate.members
    usual = MeanShape(member.shape for member in members[:30])
    tag = members[0].item.block.tag
    sums: Counter[str] = Counter()
    for page, found in candidate.lists.items():
        headings = {block for member in found for block in member.item.headings}
        attached = [*headings, *(block for member in found for block in member.item.trailers)]
        strays = candidate.strays[page]
        alike = {
            block
            for block in (*attached, *(stray.block for stray in strays))
            if block.tag == tag and usual.likeness(page.content(block).shape) > ALIKE
        }
        sums["swallowed"] += len(alike.intersection(attached))
        sums["headings"] += round(sum(page.content(block).mass for block in headings))
        for block, records_before in strays:
            content = page.content(block)
            is_header = not (records_before or content.has_digits)
            sums["passed over"] += block in alike and not is_header
            sums["between"] += round(content.mass) * (0 < records_before < len(found))
        offered = page.addresses.get(candidate.link_shape, set())
        sums["offered"] += len(offered)
        sums["left"] += len(offered - {url for member in found for _, url in member.links})
    parents = {member.element.getparent() for member in members}
    is_alone = len(parents) > 0.9 * len(members) and len(members) > len(candidate.lists)
    return {
        "swallows its like": min(sums["swallowed"] / len(members), 1),
        "swallows any": sums["swallowed"] > 0,
        "passes over its like": sums["passed over"] > 0,
        "text left between": min(sums["between"] / candidate.mass, 1),
        "text in headings": min(sums["headings"] / candidate.mass, 1),
        "share of like links": -sums["left"] / (sums["offered"] or 1),
        "picked by link": "@href" in candidate.selector,
        "picked by content": "[.//" in candidate.selector,
        "one to a parent": is_alone,
    }


def _as_answer(candidate: ListCandidate) -> Features:
    shown = candidate.shown
    answers = [page for page in shown if not (page.is_form or page.sample.nonsense)]
    counting = [page for page in shown if page.announced and not page.is_empty]
    answers_queries = candidate.is_confirmed and not candidate.is_restless
    was_asked = len(candidate.lists) > 1 and any(page.sample.typed for page in answers)
    return {
        "missing from answers": bool(answers) and not any(map(shown.get, answers)),
        "agrees with count": fmean(
            [len(shown[page]) in page.announced for page in counting] or [0]
        ),
        "on the no-match page": any(found for page, found in shown.items() if page.is_empty),
        "confirmed": answers_queries,
        "ignores queries": was_asked and not answers_queries,
    }
