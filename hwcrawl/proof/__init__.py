"""Typed evidence, and the one function that turns it into a status and a coverage.

`facts` are what a run can establish, `rules` say what follows from them, `coverage` bounds what is
missing, and `wording` puts it all into sentences.
"""

from hwcrawl.proof.verdict import Verdict, prove

__all__ = ["Verdict", "prove"]
