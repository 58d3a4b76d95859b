"""Planners that get every record behind a form.

`facts` holds what the answers have shown (`listing`, `held`, `limits`, `filters`). `walk` splits
the scope until each part can be read (`reading`, `checks`), by the attribute that `costs` favours:
a range (`sweep`), values and prefixes (`tree`) or keywords (`boxes`). `verdict` gives the account.
"""

from collections.abc import Iterable

from hwcrawl.outcome import UsageError
from hwcrawl.query import EVERYTHING, Interface, Query
from hwcrawl.strategies.harvest.planner import HarvestPlanner
from hwcrawl.strategies.harvest.prospecting import Prospecting, needs_values
from hwcrawl.strategies.harvest.published import ALGORITHMS, PublishedPlanner
from hwcrawl.strategies.planner import Planner

STRATEGIES = tuple(ALGORITHMS)


def plan(
    interface: Interface,
    *,
    scope: Query = EVERYTHING,
    seed: int = 0,
    strategy: str | None = None,
    seed_words: Iterable[str] = (),
) -> Planner:
    """A planner for the records that match `scope`: our own, or one of `STRATEGIES`."""
    if strategy is None:
        planner = HarvestPlanner(interface, scope, seed, tuple(seed_words))
        is_blind = needs_values(interface) and not scope
        return Prospecting(planner, interface, seed) if is_blind else planner
    if strategy in ALGORITHMS:
        return PublishedPlanner(ALGORITHMS[strategy], interface, scope)
    raise UsageError(f"There is no strategy {strategy!r}. Choose from: {', '.join(STRATEGIES)}.")
