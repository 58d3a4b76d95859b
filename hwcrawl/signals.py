"""Scrapy signals that a site's run and the feeds send."""

site_progressed = object()
"""Sent with `progress`, a `Progress`, after each reply."""

site_ended = object()
"""Sent with `summary`, a `Summary`, once for each site and before `spider_closed`."""

feed_noted = object()
"""Sent with `note`, a sentence for the summary, and `source`: its site's address, or None."""

feed_failed = object()
"""Sent with `source`, the address of the site whose feed was not written, or None for all."""
