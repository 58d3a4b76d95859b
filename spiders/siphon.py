"""The documents behind a keyword box."""

from .base import SiteSpider


class SiphonSpider(SiteSpider):
    """Downloads every document that a keyword box can find, and gives its main text."""

    name = "siphon"
    job = "hwcrawl.jobs.siphon.Siphon"
