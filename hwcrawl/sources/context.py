"""What every part of one site's run shares."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from hwcrawl.arguments import Arguments
from hwcrawl.items import PagePipelines
from hwcrawl.site import Site
from hwcrawl.sitefile import SiteFile
from hwcrawl.sources.encoding import SiteEncoding
from hwcrawl.store.ledger import Ledger


@dataclass(frozen=True)
class Context:
    site: Site
    arguments: Arguments
    corrections: SiteFile
    ledger: Ledger
    pipelines: PagePipelines = field(default_factory=PagePipelines)
    suspects: list[str] = field(default_factory=list)
    """The keys of the empty result pages fetched since the last that showed matches."""

    @cached_property
    def encoding(self) -> SiteEncoding:
        return SiteEncoding(self.ledger, self.corrections.encoding)
