"""Planners that get every record behind a form.

`observations` holds what the answers have shown. `walk` splits the scope until each part can be
read (`reading`), by the attribute that `costs` favours: a range (`sweep`, `keyset`), values and
prefixes (`term_split`) or keywords (`keyword_searches`). `cross_check` and `spot_checks` look for
a cap that the site does not mention, and `evidence` hands the outcome to the proof.

The words used here:

    scope    the query for all that is wanted: everything, or the user's `where`
    part     a query inside the scope, with the records held so far that match it
    cap      the most matches that the site lists for one query; a query with more *overflows*
    tick     one step of a range: a day, a cent, a unit
    window   a run of ticks that one query asks for
    floor    the fewest requests possible: the records divided by the page size

A constant that is called *tuned* was chosen by counting requests on New York's flights and Debian's
package index (`benchmarks/harvest_planners.py`). Such constants affect cost, and never the proof.
"""

from collections.abc import Iterable

from hwcrawl.outcome import UsageError
from hwcrawl.query import EVERYTHING, Interface, Query
from hwcrawl.strategies.harvest.discovery_first import DiscoveryFirst, needs_values
from hwcrawl.strategies.harvest.planner import HarvestPlanner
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
    may_split: bool = True,
) -> Planner:
    """A planner for the records that match `scope`: our own, or one of `STRATEGIES`.

    Without `may_split`, ours only reads and checks the scope's own listing, and ends at a cap.
    """
    if strategy is None:
        planner = HarvestPlanner(interface, scope, seed, tuple(seed_words), may_split)
        lacks_values = may_split and needs_values(interface) and not scope
        return DiscoveryFirst(planner, interface, seed) if lacks_values else planner
    if strategy in ALGORITHMS:
        return PublishedPlanner(ALGORITHMS[strategy], interface, scope)
    raise UsageError(f"There is no strategy {strategy!r}. Choose from: {', '.join(STRATEGIES)}.")
