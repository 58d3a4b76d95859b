"""The one driver, as a spider's steps use it."""

import random

import pytest
from scrapy import Request

from hwcrawl.outcome import Status, Stop
from hwcrawl.tasks import TaskRunner, Unanswered, fetch, together


def play(main, width, seed=0):
    """Answers each request with its address, in a shuffled order. Gives the most in flight."""
    runner, dice, pending, most = TaskRunner(main, width), random.Random(seed), [], 0
    while pending := pending + runner.next_requests():
        most = max(most, len(pending))
        request = pending.pop(dice.randrange(len(pending)))
        is_dead = "dead" in request.url
        runner.hand_over(request, Unanswered(Status.FAILED, "dead") if is_dead else request.url)
    runner.close()
    return runner.stop, most


async def visit(replies, *paths):
    for path in paths:
        replies.append(await fetch(Request(f"http://example.test/{path}")))


@pytest.mark.parametrize("width", [1, 3, 50])
@pytest.mark.parametrize("seed", range(3))
def test_nested_groups_finish_in_order_and_within_the_width(width, seed):
    replies = []

    async def group(number):
        tasks = (visit(replies, *[f"{number}/{n}"] * n) for n in range(4))
        await together(lambda: next(tasks, None))

    async def main():
        groups = map(group, range(5))
        await together(lambda: next(groups, None))
        await visit(replies, "end")

    assert play(main(), width, seed) == (None, min(width, 15))
    assert len(replies) == 5 * 6 + 1 and replies[-1].endswith("end")


def test_a_source_is_asked_again_after_each_reply():
    replies, queue = [], []

    async def finder():
        await visit(replies, "list")
        queue.append(visit(replies, "found"))
        await visit(replies, "next")

    async def main():
        queue.append(finder())
        await together(lambda: queue.pop() if queue else None)

    assert play(main(), 2) == (None, 2)


def test_after_a_stop_the_replies_in_flight_are_still_handed_over():
    replies = []

    async def main():
        tasks = iter([visit(replies, "a", "a2"), visit(replies, "dead")])
        await together(lambda: next(tasks, None))

    stop, _ = play(main(), 2)
    assert (stop.reason, replies) == ("dead", ["http://example.test/a"])


def test_a_source_that_stops_lets_running_tasks_finish():
    replies = []
    tasks = [visit(replies, "a", "b")]

    def source():
        if not tasks:
            raise Stop(Status.BUDGET, "limit")
        return tasks.pop()

    async def main():
        await together(source)

    stop, _ = play(main(), 4)
    assert (stop.status, len(replies)) == (Status.BUDGET, 2)
