"""QProber's classification (Gravano, Ipeirotis and Sahami 2003, Figure 4).

The number of matches for a category's probes estimates how many of the database's documents
belong to it, without downloading any. The confusion-matrix adjustment is left out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from hwcrawl.strategies.planner import Steps
from hwcrawl.topics.hierarchy import Category, Probe
from hwcrawl.topics.probing import Probed


@dataclass(frozen=True, slots=True)
class Thresholds:
    specificity: float
    coverage: int


@dataclass(slots=True)
class CategoryScore:
    """A category, with its coverage and specificity in one database."""

    category: Category
    path: str
    coverage: int | None = None
    """None for the root, which has no probes."""
    specificity: float = 1.0
    visited: bool = True
    """Whether it passed both thresholds, so that its children are probed."""
    probed: dict[Probe, Probed] = field(default_factory=dict)
    """The probes sent from here, which are those of its children."""
    children: list[CategoryScore] = field(default_factory=list)

    def walk(self) -> Iterator[CategoryScore]:
        yield self
        for child in self.children:
            yield from child.walk()

    def categories(self) -> list[str]:
        """The paths at which the descent ends."""
        below = [path for child in self.children if child.visited for path in child.categories()]
        return below or [self.path]

    def probed_from_here_down(self) -> dict[Probe, Probed]:
        return {probe: found for node in self.walk() for probe, found in node.probed.items()}


Send = Callable[[Probe], Steps[Probed]]


def classify(node: CategoryScore, send: Send, thresholds: Thresholds) -> Steps[None]:
    """Fill in `node` and the nodes below it. A run that stops early leaves what it learned."""
    coverages = []
    for child in node.category.children:
        for probe in child.probes:
            node.probed[probe] = yield from send(probe)
        coverages.append(sum(node.probed[probe].matches or 0 for probe in child.probes))
    for child, coverage in zip(node.category.children, coverages, strict=True):
        specificity = node.specificity * coverage / (sum(coverages) or 1)
        # Rounding keeps a product such as 0.75 * 4 / 5 from falling just short of 0.6.
        is_specific = round(specificity, 12) >= thresholds.specificity
        passes = is_specific and coverage >= thresholds.coverage
        path = f"{node.path}/{child.name}"
        node.children.append(CategoryScore(child, path, coverage, specificity, visited=passes))
    for below in node.children:
        if below.visited:
            yield from classify(below, send, thresholds)
