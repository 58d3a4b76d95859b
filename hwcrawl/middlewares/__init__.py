"""Downloader middlewares: scope, robots.txt, pace and budget. `hwcrawl.addon` installs them."""
