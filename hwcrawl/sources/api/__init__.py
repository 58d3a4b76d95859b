"""A JSON or XML API, or a CSV or Excel file, as a source.

`opening` tells an API from a web page. `discovery` finds its paging and page size by experiment,
with what `conventions` and `protocols` suggest. `fields` turns its parameters into a form's fields,
and `source.ApiSource` then answers searches as any other source does.
"""
