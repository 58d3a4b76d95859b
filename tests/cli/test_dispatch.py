from argparse import Namespace
from dataclasses import asdict
from unittest import mock

import pytest

from hwcrawl.cli.dispatch import Dispatcher
from hwcrawl.feeds.extension import source_name
from hwcrawl.outcome import Status, Summary
from tests.feeds.exporting import SOURCE, export, record


@pytest.mark.parametrize(
    ("status", "pairs", "is_replaced"),
    [
        (Status.BLOCKED, [], False),
        (Status.BUDGET, [("limit", "2")], True),
        (Status.COMPLETE, [], True),
    ],
)
def test_an_unfinished_job_does_not_replace_a_fuller_feed(tmp_path, status, pairs, is_replaced):
    export(tmp_path / f"{source_name(SOURCE)}.csv", map(record, range(3)))
    node = mock.Mock()
    node.read_json.return_value = {"sites": [asdict(Summary(SOURCE, status, "Why.", 2, 1))]}
    options = Namespace(into=tmp_path, format="csv", pairs=pairs, settings=[])
    summary = Dispatcher([node], [SOURCE], options)._gather(node, "job", SOURCE)
    assert node.download.called is is_replaced
    assert ("left as it was" in summary.reason) is not is_replaced
