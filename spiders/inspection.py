"""What hwcrawl understands of a site."""

from __future__ import annotations

from typing import Any

from hwcrawl.arguments import PROBE_BUDGET
from hwcrawl.report.account import Account
from hwcrawl.report.words import account_lines

from .base import SiteSpider


class InspectSpider(SiteSpider):
    """Prints what a few dozen requests show, and writes it as a site file."""

    name = "inspect"
    job = "hwcrawl.jobs.inspection.Inspection"

    def __init__(self, name: str | None = None, **given: Any) -> None:
        super().__init__(name, **{"budget": PROBE_BUDGET, **given})
        if not self.arguments.report:  # The folder is the harvest's, and so is the report in it.
            self.report_folder /= "inspection"

    def _send(self, signal: object, **details: object) -> None:
        if isinstance(account := details.get("account"), Account):
            print("\n".join(account_lines(account)), end="\n\n", flush=True)
        super()._send(signal, **details)
