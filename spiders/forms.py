"""A site's query forms."""

from .base import SiteSpider


class FormsSpider(SiteSpider):
    """Crawls a site for its query forms, and ranks them. It sends no query."""

    name = "forms"
    job = "hwcrawl.jobs.forms.Forms"
