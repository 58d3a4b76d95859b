"""The main job."""

from .base import SiteSpider


class HarvestSpider(SiteSpider):
    """Gets every record behind a search form."""

    name = "harvest"
    job = "hwcrawl.jobs.harvest.Harvest"
