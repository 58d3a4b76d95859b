"""The steps that spiders share: one site's run, its queries, and what follows each record."""
