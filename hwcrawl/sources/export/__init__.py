"""A download of all matches, or the API behind the results, in place of their many pages.

`offers` finds the links and buttons on a result page that may give such a thing. `columns` learns
to write its rows as the page does, so that a record is the same by either route. `opening` tries
the offers and keeps one that is cheaper than paging, and `source` then answers queries with it.
"""
