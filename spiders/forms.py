"""A site's query forms."""

from hwcrawl.jobs.forms import Forms

from .base import SiteSpider


class FormsSpider(SiteSpider):
    """Crawls a site for its query forms, and ranks them. It sends no query."""

    name = "forms"
    job = Forms
