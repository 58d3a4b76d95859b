"""Querying capability."""

from hwcrawl.jobs.capability import Capability

from .base import SiteSpider


class CapabilitySpider(SiteSpider):
    """Finds which queries a form accepts."""

    name = "capability"
    job = Capability
