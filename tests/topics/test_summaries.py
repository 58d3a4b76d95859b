from collections import Counter
from math import log
from types import SimpleNamespace

import pytest
from hwcrawl.pipelines.summaries import SummaryPipeline

from hwcrawl.cli import main
from hwcrawl.outcome import UsageError
from hwcrawl.topics.select import select
from hwcrawl.topics.summary import ContentSummary, Summariser


def summarise(*texts):
    summariser = Summariser()
    for text in texts:
        summariser.add(text)
    return summariser.summary().frequency


def test_english_words_follow_the_assignment_and_others_keep_their_letters():
    assert summarise("The naïve [sic] B2B") == {"the": 1, "na": 1, "ve": 1, "b": 1}
    assert summarise("Der Bär [1] und 2 Öfen") == {"der": 1, "bär": 1, "und": 1, "öfen": 1}


def test_every_document_counts_once_whenever_the_language_is_settled():
    assert summarise(*["the the end"] * 120) == {"the": 120, "end": 120}


def test_records_are_summarised_by_site_without_our_keys_or_links(tmp_path):
    pipeline = SummaryPipeline(SimpleNamespace(report_folder=tmp_path), english=None)
    for source, name in ("a.test", "oak"), ("b.test/x", "elm"), ("b.test/y", "ash"):
        item = {"name": name, "map url": "http://m", "_id": "r", "_source": f"http://{source}"}
        assert pipeline.process_item(dict(item)) == item
    pipeline.close_spider()
    assert (tmp_path / "Root-a.test.txt").read_text() == "oak#1#-1\n"
    assert {path.read_text() for path in tmp_path.glob("Root-b*")} == {"elm#1#-1\n", "ash#1#-1\n"}


def test_the_courses_own_summary_format_is_read(tmp_path):
    (path := tmp_path / "s.txt").write_text("c##2.0#-1.0\r\n\r\neating protein#0.0#1.0\r\n")
    assert ContentSummary.read(path) == ContentSummary(Counter({"c#": 2}), {"eating protein": 1})


@pytest.fixture
def reports(tmp_path):
    (tmp_path / "Root-zoo.txt").write_text("cat#100#-1\nfood#50#-1\n")
    (tmp_path / "Root-shop.txt").write_text("food#50#-1\n")
    return tmp_path


def test_cori_by_hand(reports):
    rare, common = log(2.5) / log(3), log(1.25) / log(3)
    zoo = 0.4 + 0.6 * (100 / 375 * rare + 50 / 325 * common) / 2
    shop = 0.4 + 0.6 * (50 / 175 * common) / 2
    assert select("Cat food", [reports, reports]) == [
        (reports / "Root-zoo.txt", pytest.approx(zoo)),
        (reports / "Root-shop.txt", pytest.approx(shop)),
    ]


def test_the_select_command(reports, capsys):
    assert main(["select", "food", str(reports)]) == 0
    assert [line.split("\t")[1] for line in capsys.readouterr().out.splitlines()] == ["shop", "zoo"]


def test_select_refuses_bad_input(reports):
    with pytest.raises(UsageError, match="has no words"):
        select("?", [reports])
    with pytest.raises(UsageError, match="not a folder with a content summary"):
        select("cat", [reports / "absent"])
    (reports / "Root-bad.txt").write_text("cat#1#-1\ncat 2\n")
    with pytest.raises(UsageError, match=r"Root-bad\.txt, line 2"):
        select("cat", [reports])
