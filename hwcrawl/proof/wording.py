"""The sentences that tell a user what was proved, and what could be missing."""

from __future__ import annotations

from collections.abc import Iterator

from hwcrawl.proof import rules
from hwcrawl.proof.facts import (
    AmbiguousRepeats,
    CrossCheck,
    Evidence,
    Gap,
    GapCause,
    Holdings,
    ListMoved,
    Narrower,
    NoFilters,
    OpenItem,
    PagesRechecked,
    RecallEstimate,
    ScopeCheck,
    ScopeListing,
    SiteLimits,
    Split,
    TotalChanged,
    Unfetched,
    UnlistedSightings,
    UnreadRows,
    UnturnedPager,
    Updated,
    Widening,
)
from hwcrawl.proof.rules import ListProof

_COUNTED = "The site counts {records}, and that many distinct ones are held."
_READ = "The results were read to their end: {records}."
_LIST_PROOFS = {
    ListProof.TOTAL_EXACT_BY_DEFINITION: (_COUNTED, "A source of this kind counts every record."),
    ListProof.TOTAL_UNDER_LARGER_TOTAL: (_COUNTED, "A wider query got a larger total."),
    ListProof.TOTAL_CROSS_CHECKED: (_COUNTED, "{checks} found no further record."),
    ListProof.TOTAL_REACHED_BY_SPLIT: (_COUNTED, "Splitting the search found no further record."),
    ListProof.TOTAL_OF_PLAIN_LIST: (_COUNTED, "It is a plain list, with no search to be capped."),
    ListProof.LISTING_UNDER_CAP: (_READ, "The site has shown that it cuts no list so short."),
    ListProof.LISTING_CROSS_CHECKED: (_READ, "{checks} found no further record."),
    ListProof.PARTITION: (
        "Every part was read to its end: {records}.",
        "Each part was under the site's cap.",
    ),
}
_NARROWERS = {
    Narrower.CONTROL: 'The form\'s "{label}"',
    Narrower.BUTTON: 'The button "{label}"',
    Narrower.HIDDEN_VALUE: 'The form\'s hidden value "{label}"',
    Narrower.LINK: 'The link "{label}"',
    Narrower.WILDCARD: 'The wildcard in "{label}"',
}
_WIDENINGS = {
    Widening.HARVESTED: "was used to get further records",
    Widening.ADDS_NOTHING: "adds no record",
    Widening.DISPLAY_ONLY: "changes only the display",
    Widening.UNTOUCHED: "may hide records, and was left alone since it might change something",
    Widening.UNTRIED: "may hide records, and could not be tried",
    Widening.UNSETTLED: "may hide records, as no probe could show that it does not",
    Widening.STILL_FILTERS: "hides records that no query could ask for",
}
_GAPS = {
    GapCause.UNFETCHED_PAGE: "Page {page} of its results could not be fetched.",
    GapCause.REFUSED: "The site refused it.",
    GapCause.OVER_THE_CAP: "It has more matches than the site lists, and cannot be narrowed.",
    GapCause.CUT: "It has more matches than the site lists, and narrower queries may miss some.",
    GapCause.ROWS_MOVED: "Its rows moved between pages, so some were never shown.",
    GapCause.FEWER_THAN_COUNTED: "The site lists fewer matches than it counts.",
    GapCause.BLANK_FIELDS: (
        "It counts records that no narrower query lists, such as those with blank fields."
    ),
    GapCause.UNTRIED_PREFIXES: "The least likely beginnings of a name were not tried.",
}


def of_scope_check(check: ScopeCheck) -> str:
    subject = _NARROWERS[check.kind].format(label=check.label)
    kept_at = f' ("{check.value}")' if check.value else ""
    return f"{subject}{kept_at} {_WIDENINGS[check.outcome]}."


def of_list(evidence: Evidence) -> list[str]:
    """The sentence for the summary, and then any that only the report gives."""
    holdings, proof = evidence.one(Holdings), rules.list_proof(evidence)
    if updated := evidence.one(Updated):
        return [_of_update(updated)]
    if holdings is None:
        # A job with a checklist itself says what it went through.
        unclear = len(evidence.all(OpenItem))
        where = "`missing` in the summary names each, with its cause."
        return [f"{_counted(unclear, 'item')} stayed unclear or unread; {where}"] if unclear else []
    if proof is None:
        return [" ".join([*_of_recall(evidence), _why_list_is_unproved(evidence, holdings)])]
    check = evidence.one(CrossCheck)
    checks = _counted(check.queries if check else 0, "narrower query", "narrower queries")
    records = _counted(holdings.records, "record")
    return [line.format(records=records, checks=checks) for line in _LIST_PROOFS[proof]]


def _of_update(updated: Updated) -> str:
    read = f"This update read {_counted(updated.read, 'record')}."
    if updated.carried_over:
        read += f" {updated.carried_over:,} more were not read again, so edits to them do not show."
    if not updated.counts_compared:
        return f"{read} No counts could be compared, so a removal or a back-dated record is missed."
    counts = _counted(updated.counts_compared, "search", "searches")
    return (
        f"{read} The site's counts for {counts} equal the records held,"
        " though a removal and an addition within one could cancel out."
    )


def _of_recall(evidence: Evidence) -> Iterator[str]:
    if not (estimate := evidence.one(RecallEstimate)):
        return
    if estimate.counts_add_up:
        yield "If the site's counts are exact, they leave room for no other value."
    else:
        recall = int(estimate.recall * 1000) / 1000  # Rounded down, so that 99.96% is not 100%.
        yield f"Estimated recall (the share of records whose values are all found) is {recall:.1%}."
        yield "Records not seen may hold others."


def _why_list_is_unproved(evidence: Evidence, holdings: Holdings) -> str:
    listing, limits = evidence.one(ScopeListing), evidence.one(SiteLimits)
    split, gaps, held = evidence.one(Split), evidence.all(Gap), holdings.records
    total = rules.stated_total(listing, limits) if listing and limits else None
    if not holdings.is_finished:
        return "The crawl has not finished."
    if total is not None and total > held:
        records = _counted(total, "record")
        return f"The site counts {records}, but no query listed {total - held:,} of them."
    if not held:
        return "No query listed a record."
    if split and split.is_by_keywords:
        return "Keywords cannot prove that every record was found, and no count confirms it."
    if gaps:
        queries = "one query" if len(gaps) == 1 else f"{len(gaps):,} queries. Take the first"
        why = of_gap(gaps[0])
        return f"Records may be missing from {queries}: {why[0].lower()}{why[1:]}"
    if split:
        return _why_split_is_unproved(split, listing)
    read = f"The results were read to their end: {_counted(held, 'record')}."
    if evidence.one(NoFilters):
        return f"{read} The list cannot be searched, so nothing shows that it was not cut short."
    return f"{read} A cap could hide more, since no narrower queries could check them all."


def _why_split_is_unproved(split: Split, listing: ScopeListing | None) -> str:
    if listing is None:
        return (
            f"The site lists its records only in parts, by {' and '.join(split.attributes)}."
            " Each was read, but a record that is in none of them would be missing unnoticed."
        )
    return (
        f"The site cuts long lists and gives no {'exact count' if listing.total else 'count'}, so"
        f" a record with no value for {' or '.join(split.attributes)}, or with one that the form"
        " does not offer, would be missing unnoticed."
    )


def of_gap(gap: Gap) -> str:
    reason = _GAPS[gap.cause].format(page=gap.pages + 1)
    return f"{reason} Page {gap.pages + 1}: {gap.failure}" if gap.failure else reason


def of_row_doubts(evidence: Evidence) -> list[str]:
    sentences = [_of_row_doubt(doubt) for doubt in rules.row_doubts(evidence)]
    if unfetched := len(evidence.all(Unfetched)):
        pages = _counted(unfetched, "page or file", "pages or files")
        sentences.append(f"{pages} that the records lead to could not be fetched.")
    return sentences


def _of_row_doubt(doubt: rules.RowDoubt) -> str:
    match doubt:
        case UnreadRows(url):
            return f"{url} seems to hold more records than were read."
        case UnturnedPager(url):
            return f"{url} offers further rows through a script, which could not be run."
        case AmbiguousRepeats():
            return "Some rows came twice, and nothing tells a repeat from an identical record."
        case ListMoved():
            return "The data changed during the crawl, so a row may have been passed over."
        case TotalChanged():
            return "The site's counts changed during the crawl, so a row may have been passed over."
        case UnlistedSightings(count):
            return f"Probes showed {_counted(count, 'further record')} that no query listed again."


def of_sound_rows(evidence: Evidence) -> list[str]:
    sentences = ["Every row of the list was read as a record, and each record is held once."]
    if rechecked := sum(fact.pages for fact in evidence.all(PagesRechecked)):
        sentences.append(f"{_counted(rechecked, 'page')} came twice with the same records.")
    return sentences


def _counted(number: int, one: str, several: str = "") -> str:
    return f"1 {one}" if number == 1 else f"{number:,} {several or one + 's'}"
