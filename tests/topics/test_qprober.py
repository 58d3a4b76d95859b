"""One small database, worked by hand.

    Root     Animals: fur 5, "wet nose" 3       = 8    specificity 8/10 = 0.8
             Plants: leaf 2                     = 2                2/10 = 0.2
    Animals  Cats: purr 3                       = 3          0.8 * 3/4 = 0.6
             Dogs: bark 1                       = 1          0.8 * 1/4 = 0.2

The top four for "fur" leave out document 4, and no probe matches document 9.
"""

import json

import pytest
from hwcrawl.spiders.qprober import QProber

from hwcrawl.arguments import check_arguments
from hwcrawl.outcome import Status, UsageError
from hwcrawl.sandbox.site import serve
from tests.cli.commands import FULL_SPEED, run
from tests.crawl.harness import crawl
from tests.keywords.library import Library

TEXTS = [
    "the fur can purr",
    "the fur, the Fur [hidden] purr",
    "the fur and nose so wet",
    "the fur with wet nose",
    "the fur unsampled",
    "the wet black nose",
    "the leaf and bark",
    "the wet leaf",
    "the purr x86",
    "the nose unmatched",
    *(f"the filler number{n} telling different stories{n}" for n in range(15)),
]
COVERAGE = {"Root/Animals": 8, "Root/Animals/Cats": 3, "Root/Animals/Dogs": 1, "Root/Plants": 2}
SPECIFICITY = {
    "Root": 1,
    "Root/Animals": 0.8,
    "Root/Animals/Cats": 0.6,
    "Root/Animals/Dogs": 0.2,
    "Root/Plants": 0.2,
}
ROOT_SUMMARY = """\
and#2#-1
bark#1#1
black#1#-1
can#1#-1
fur#4#5
leaf#2#2
nose#3#-1
paper#8#-1
purr#3#3
so#1#-1
the#8#-1
wet#4#-1
wet nose#0#3
with#1#-1
x#1#-1
"""
ANIMALS_SUMMARY = """\
and#1#-1
bark#1#1
can#1#-1
fur#2#-1
leaf#1#-1
paper#4#-1
purr#3#3
the#4#-1
x#1#-1
"""


@pytest.fixture
def probes(tmp_path):
    folder = tmp_path / "probes"
    folder.mkdir()
    (folder / "root.txt").write_text("Animals fur\nAnimals wet nose\nPlants leaf\n")
    (folder / "animals.txt").write_text("Cats purr\nDogs bark\n")
    return folder


def test_the_command_gives_the_values_worked_by_hand(tmp_path, probes):
    options = "--probes", "probes", "--tec", "3", "--report", "report", "-O", "topic.json"
    with serve(Library(TEXTS)) as root:
        done = run("hwcrawl", "qprober", root + "search", *options, *FULL_SPEED, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "topic.json").read_text()) == [
        {
            "url": root + "search",
            "categories": ["Root/Animals/Cats"],
            "coverage": COVERAGE,
            "specificity": pytest.approx(SPECIFICITY),
            "_source": root + "search",
        }
    ]
    assert {path.name: path.read_text() for path in (tmp_path / "report").glob("*.txt")} == {
        "Root-127.0.0.1.txt": ROOT_SUMMARY,
        "Animals-127.0.0.1.txt": ANIMALS_SUMMARY,
    }


@pytest.mark.parametrize("all_of", ["space", "AND", "+", None])
@pytest.mark.parametrize("counts", [True, False])
def test_any_way_of_saying_and_with_or_without_counts(tmp_path, probes, all_of, counts):
    library = Library(TEXTS, all_of, counts)
    library.page_size = 4
    outcome = crawl(library, tmp_path, job=QProber, probes=probes, tec=3)
    assert outcome.items[0]["coverage"] == COVERAGE
    assert ("cannot say AND" in outcome.summary.reason) == (all_of is None)


def test_other_thresholds_are_answered_from_the_stored_pages(tmp_path, probes):
    def categories(**thresholds):
        outcome = crawl(Library(TEXTS), tmp_path, job=QProber, probes=probes, **thresholds)
        (item,) = outcome.items
        assert outcome.summary.status is Status.COMPLETE
        return item["categories"], outcome.summary.requests

    everything = ["Root/Animals/Cats", "Root/Animals/Dogs", "Root/Plants"]
    assert categories(tec=1, tes=0.2)[0] == everything
    assert categories(tec=4) == (["Root/Animals"], 0)
    assert categories(tec=1, tes=0.61) == (["Root/Animals"], 0)
    assert categories() == (["Root"], 0)


def test_a_budget_spent_on_the_sample_keeps_the_classification(tmp_path, probes):
    whole = crawl(Library(TEXTS), tmp_path / "a", job=QProber, probes=probes, tec=3)
    budget = whole.summary.requests - 2
    cut = crawl(Library(TEXTS), tmp_path / "b", job=QProber, probes=probes, tec=3, budget=budget)
    assert cut.summary.status is Status.BUDGET
    assert cut.items[0]["categories"] == ["Root/Animals/Cats"]


@pytest.mark.parametrize("wrong", ["tes=1.1", "tes=-0.1", "tes=nan", "tes=x", "tec=0", "tec=1.5"])
def test_wrong_thresholds_are_refused(wrong):
    name, value = wrong.split("=")
    with pytest.raises(UsageError, match=f"Wrong {name}"):
        check_arguments("qprober", {"url": "http://example.test/", name: value})
