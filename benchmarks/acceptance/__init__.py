"""Accepted or rejected? The result reader beside the querying-capability paper's classifiers."""
