"""Give hwcrawl the address of a search form, and it returns the database behind it."""
