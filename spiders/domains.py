"""Attribute domain discovery."""

from .base import SiteSpider


class DomainsSpider(SiteSpider):
    """Finds the values that each attribute of a form takes."""

    name = "domains"
    job = "hwcrawl.jobs.domains.Domains"
