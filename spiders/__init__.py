"""Each spider's steps at a site, to be read from top to bottom."""
