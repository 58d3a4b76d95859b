"""Querying capability."""

from .base import SiteSpider


class CapabilitySpider(SiteSpider):
    """Finds which queries a form accepts."""

    name = "capability"
    job = "hwcrawl.jobs.capability.Capability"
