"""The ways from one page of results to the next, one small class for each."""

from hwcrawl.sources.pagers.base import Pager
from hwcrawl.sources.pagers.button import ButtonPager
from hwcrawl.sources.pagers.link import LinkPager
from hwcrawl.sources.pagers.postback import PostbackPager

HTML_PAGERS: tuple[Pager, ...] = (LinkPager(), ButtonPager(), PostbackPager())

__all__ = ["HTML_PAGERS", "Pager"]
