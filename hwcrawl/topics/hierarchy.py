"""A hierarchy of categories with their probes, and the folder of files that holds one.

Each category with children has a file named after it, starting from `root.txt`. A line names a
child and gives the words of one of its probes:

    Computers avi file
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from hwcrawl.addresses import read_text
from hwcrawl.outcome import UsageError

Probe = tuple[str, ...]
"""Words that a document must all contain."""

ROOT = "Root"
_NAME = re.compile(r"\w[\w.&+-]*")
_NOT_PROBES = ("readme", "license", ".")


@dataclass(frozen=True, slots=True)
class Category:
    name: str
    probes: tuple[Probe, ...] = ()
    """Their matches count towards this category, against its siblings."""
    children: tuple[Category, ...] = ()

    def walk(self) -> Iterator[Category]:
        yield self
        for child in self.children:
            yield from child.walk()


def is_category_name(name: str) -> bool:
    """Whether it can start a line of a probe file, and be part of a file's name."""
    return _NAME.fullmatch(name) is not None


def read_hierarchy(folder: Traversable | None = None) -> Category:
    """The hierarchy in a folder of probe files; by default, the one that comes with hwcrawl."""
    folder = folder or files("hwcrawl.topics") / "probes"
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}")
    unread = {
        name.removesuffix(".txt"): file
        for file in folder.iterdir()
        if (name := file.name.casefold()).endswith(".txt") and not name.startswith(_NOT_PROBES)
    }
    if "root" not in unread:
        raise UsageError(f"{folder} has no root.txt, which lists the top categories' probes")
    root = _read_category(ROOT, (), unread, {"root"})
    for name, file in unread.items():
        raise UsageError(f"{file} is never used: no other file has a category {name!r}")
    return root


def _read_category(
    name: str, probes: tuple[Probe, ...], unread: dict[str, Traversable], taken: set[str]
) -> Category:
    if not (file := unread.pop(name.casefold(), None)):
        return Category(name, probes)
    spellings: dict[str, str] = {}
    found: dict[str, dict[frozenset[str], Probe]] = {}
    for place, child, probe in _lines(file):
        key = child.casefold()
        if key in taken and key not in spellings:
            raise UsageError(f"{place}: {child} is already a category elsewhere in the hierarchy")
        taken.add(key)
        found.setdefault(spellings.setdefault(key, child), {}).setdefault(frozenset(probe), probe)
    if len(found) < 2:
        raise UsageError(f"{file} needs probes for two categories or more; it has {len(found)}")
    children = (
        _read_category(child, tuple(own.values()), unread, taken) for child, own in found.items()
    )
    return Category(name, probes, tuple(children))


def _lines(file: Traversable) -> Iterator[tuple[str, str, Probe]]:
    for number, line in enumerate(read_text(file).splitlines(), 1):
        if not (fields := re.findall(r'[^\s,;"]+', line)) or fields[0].startswith("#"):
            continue
        place, (category, *words) = f"{file}, line {number}", fields
        if not is_category_name(category := category.removesuffix(":")):
            raise UsageError(f"{place}: {category!r} cannot be a category; use letters and digits")
        if "\0" in line:
            raise UsageError(f"{place} has a NUL character; save the file as plain UTF-8 text")
        if not words:
            raise UsageError(f"{place}: {category} has no words; write 'Category word word'")
        yield place, category, tuple(word.lower() for word in words)


def write_hierarchy(root: Category, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for parent in root.walk():
        lines = [" ".join([c.name, *probe]) + "\n" for c in parent.children for probe in c.probes]
        if lines:
            (folder / f"{parent.name.lower()}.txt").write_text("".join(lines), encoding="utf-8")
