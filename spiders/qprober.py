"""What a text database is about."""

from .base import SiteSpider


class QProberSpider(SiteSpider):
    """Classifies a database by topic, and samples it for its content summaries."""

    name = "qprober"
    job = "hwcrawl.jobs.qprober.QProber"
