"""Attribute domain discovery."""

from hwcrawl.jobs.domains import Domains

from .base import SiteSpider


class DomainsSpider(SiteSpider):
    """Finds the values that each attribute of a form takes."""

    name = "domains"
    job = Domains
