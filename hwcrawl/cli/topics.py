"""`hwcrawl learn` and `hwcrawl select`."""

from __future__ import annotations

from argparse import Namespace

from hwcrawl.cli.exits import Exit
from hwcrawl.outcome import UsageError
from hwcrawl.topics import select as selection
from hwcrawl.topics.hierarchy import ROOT, write_hierarchy


def learn(options: Namespace) -> Exit:
    from hwcrawl.topics import learn as learning  # scikit-learn is slow to import.

    if any(options.probes.glob("*.txt")):
        raise UsageError(f"{options.probes} already has .txt files; name a new folder")
    root = learning.learn(learning.read_examples(options.documents))
    try:
        write_hierarchy(root, options.probes)
    except OSError as error:
        raise UsageError(f"Cannot write to {options.probes}: {error.strerror}") from None
    _, *categories = root.walk()
    probes = sum(len(category.probes) for category in categories)
    print(f"Saved {probes} probes for {len(categories)} categories to {options.probes}")
    return Exit.OK


def select(options: Namespace) -> Exit:
    for path, score in selection.select(options.query, options.folders):
        print(f"{score:.6f}\t{path.stem.removeprefix(f'{ROOT}-')}\t{path}")
    return Exit.OK
