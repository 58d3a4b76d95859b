"""Scrapy signals that a site's run sends."""

site_progressed = object()
"""Sent with `progress`, a `Progress`, after each reply."""

site_ended = object()
"""Sent with `summary`, a `Summary`, once for each site and before `spider_closed`."""
