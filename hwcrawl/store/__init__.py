"""The ledger of a run, and the identity of its records."""
