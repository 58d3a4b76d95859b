"""Atomic queries: `scrapy crawl capability` on 50 generated forms, over HTTP.

    python -m benchmarks.capability [SEED]

Level-wise search runs over HTTP too where it needs few submissions. Elsewhere its submissions are
counted, not sent: every rejected set and every atom, with no allowance for refused values.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.capability_forms import RULES, Atoms, Form, Registry, generate
from hwcrawl.sandbox.site import serve

MOST_SENT_LEVELWISE = 130
MANY = 500


def crawl(forms: Sequence[Form], strategy: str) -> list[tuple[Atoms, int]]:
    """For each form, the atomic queries found and the submissions that the server saw."""
    registry = Registry(forms)
    with serve(registry) as root, TemporaryDirectory() as name:
        folder, urls = Path(name), [f"{root}{n}/" for n in range(len(forms))]
        (folder / "urls").write_text("\n".join(urls))
        arguments = {"urls": folder / "urls", "state": folder, "strategy": strategy}
        subprocess.run(
            [
                *(sys.executable, "-m", "scrapy", "crawl", "capability"),
                *(f"-a{name}={value}" for name, value in arguments.items()),
                *("-sDOWNLOAD_DELAY=0", "-sAUTOTHROTTLE_ENABLED=0", f"-O{folder / 'items.json'}"),
            ],
            capture_output=True,
            check=False,
        )
        items = json.loads((folder / "items.json").read_text())
    found = {item["url"]: frozenset(map(frozenset, item["atomic_queries"])) for item in items}
    return [(found.get(url, frozenset()), registry.submissions[n]) for n, url in enumerate(urls)]


def levelwise_submissions(form: Form) -> int:
    sets = np.arange(1 << len(form.names))
    rejected = np.ones(len(sets), bool)
    for atom in form.atoms:
        bits = sum(1 << form.names.index(name) for name in atom)
        rejected &= sets & bits != bits
    return int(rejected.sum()) + len(form.atoms)


def accuracy(forms: Sequence[Form], found: Sequence[Atoms]) -> str:
    """Averaged over forms, as in the paper. Finding nothing scores 0 on both."""
    pairs = [(form.atomic_queries, atoms) for form, atoms in zip(forms, found, strict=True)]
    precision = np.mean([len(true & atoms) / max(len(atoms), 1) for true, atoms in pairs])
    recall = np.mean([len(true & atoms) / len(true) for true, atoms in pairs])
    return f"{len(forms)} forms, precision {precision:.1%}, recall {recall:.1%}"


def main() -> None:
    forms = generate(*map(int, sys.argv[1:2]))
    ours = crawl(forms, "default")
    theirs = {form: levelwise_submissions(form) for form in forms}
    small = [form for form in forms if theirs[form] <= MOST_SENT_LEVELWISE]
    sent = crawl(small, "levelwise")
    theirs |= {form: submissions for form, (_, submissions) in zip(small, sent, strict=True)}

    print("Submissions, default / level-wise, by number of attributes; * marks a wrong answer\n")
    sizes = sorted({len(form.names) for form in forms})
    print("| Rule |", *(f"{size} |" for size in sizes), "\n" + "| --- " * (len(sizes) + 1) + "|")
    for rule in RULES:
        cells = (
            f"{submissions} / {theirs[form]:,}{'*' * (atoms != form.atomic_queries)} |"
            for form, (atoms, submissions) in zip(forms, ours, strict=True)
            if form.rule == rule
        )
        print(f"| {rule} |", *cells)
    print("\nDefault:", accuracy(forms, [atoms for atoms, _ in ours]))
    print("Level-wise:", accuracy(small, [atoms for atoms, _ in sent]))
    ratios = {form: mine / theirs[form] for form, (_, mine) in zip(forms, ours, strict=True)}
    for words, is_many in (f"over {MANY}", True), (f"{MANY} or fewer", False):
        worst = max(ratio for form, ratio in ratios.items() if (theirs[form] > MANY) is is_many)
        print(f"Worst ratio where level-wise needs {words}: {worst:.3f}")


if __name__ == "__main__":
    main()
