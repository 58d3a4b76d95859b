"""Which query to ask next. Nothing here knows HTML or Scrapy, and nothing does I/O."""
