"""Finding the values that a form's attributes take. `discovery.discover` is the way in.

As in the paper, a record is also called a *tuple*. The default planner's constants, where no other
reason is given, were tuned by counting requests on New York's flights and Debian's package index
(`benchmarks/domains.py`).
"""
