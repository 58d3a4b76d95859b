"""A state folder of format 1 opens whole."""

from contextlib import closing

import pytest

from hwcrawl.crawl.run import SiteRun
from hwcrawl.proof.facts import AmbiguousRepeats, ListMoved, UnreadRows
from hwcrawl.store.ledger import Ledger, now
from tests.awkward.court import assert_complete
from tests.crawl.harness import crawl
from tests.store.format1 import write_format_1


def test_an_unfinished_run_resumes(tmp_path):
    site, _ = write_format_1(tmp_path)
    outcome = crawl(site, tmp_path)
    assert_complete(outcome, site)
    assert outcome.items[0]["_id"] == "rb2b3f9a712676812"
    asked = (visit.fields for visit in site.visits)
    unfiltered = [f.get("page") for f in asked if not (f.get("party") or f.get("court"))]
    assert unfiltered == ["3", "2"]  # The last page, and then a check that the list stood still.


@pytest.mark.parametrize(
    ("notes", "facts"),
    [
        ({"half read": None}, []),
        ({"half read": 'http://a.test/?q="é"'}, [UnreadRows('http://a.test/?q="é"')]),
        ({"shifted": True}, [ListMoved()]),
        ({"twins across pages": True}, [AmbiguousRepeats()]),
        ({"twins across pages": True, "twins": True}, []),
        ({"promoted": True, "twins": True}, [AmbiguousRepeats()]),
    ],
)
def test_noted_doubts_become_facts(tmp_path, notes, facts):
    _, path = write_format_1(tmp_path, notes)
    for _ in "migrated", "opened again":
        with closing(Ledger(path)) as ledger:
            assert ledger.facts() == facts
            for fact in facts:
                ledger.add_fact(fact)
            assert ledger.facts() == facts
            assert ledger.record_count() == 6


def test_a_finished_run_is_judged_anew(tmp_path, monkeypatch):
    """Its `complete` is false: the last record was never fetched."""
    monkeypatch.setattr(SiteRun, "_asked", lambda _: "the same")
    verdict = {"status": "complete", "reason": "Old.", "coverage": [1, 1], "missing": []}
    site, _ = write_format_1(tmp_path, {"finished": {"at": now(), "asked": "the same", **verdict}})
    outcome = crawl(site, tmp_path)
    assert_complete(outcome, site)
    assert all(visit.fields for visit in site.visits), "the stored form was fetched again"
