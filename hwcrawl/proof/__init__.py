"""Typed evidence, and the one function that turns it into a status and a coverage."""
