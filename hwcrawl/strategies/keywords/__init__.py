"""Getting the records behind a keyword box: our planner, and the published strategies."""

from hwcrawl.strategies.keywords.planner import KeywordPlanner

__all__ = ["KeywordPlanner"]
