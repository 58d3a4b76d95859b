"""A query in, pages out."""
