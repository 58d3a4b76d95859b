"""What a text database is about."""

from hwcrawl.jobs.qprober import QProber

from .base import SiteSpider


class QProberSpider(SiteSpider):
    """Classifies a database by topic, and samples it for its content summaries."""

    name = "qprober"
    job = QProber
