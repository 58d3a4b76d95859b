"""Learns a site by experiment: what lists records, and what each control does."""
