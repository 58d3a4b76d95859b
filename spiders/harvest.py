"""The main job."""

from hwcrawl.jobs.harvest import Harvest

from .base import SiteSpider


class HarvestSpider(SiteSpider):
    """Gets every record behind a search form."""

    name = "harvest"
    job = Harvest
