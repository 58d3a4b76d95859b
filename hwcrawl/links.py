"""The test of a single link, for other Scrapy projects. `hwcrawl.safety` has the whole policy."""

from hwcrawl.safety import is_safe_link

__all__ = ["is_safe_link"]
