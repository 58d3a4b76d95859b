"""Writes a file whole or not at all, and beside one that must not be replaced."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO


@contextmanager
def replacing(target: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place, owner and permissions of `target` once it is whole."""
    draft = target.with_name(f".{target.name}.part")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
                if sys.platform != "win32":
                    with suppress(PermissionError):
                        os.chown(draft, target.stat().st_uid, target.stat().st_gid)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def partial_names(name: str) -> Iterator[str]:
    """Where an unfinished run may write in place of the file `name`, in the order to try.

    >>> names = partial_names("out/pages.warc.gz")
    >>> next(names), next(names)
    ('out/pages.partial.warc.gz', 'out/pages.partial-2.warc.gz')
    """
    stem, ending = os.path.splitext(name)  # noqa: PTH122 (the name may be a remote address)
    if ending in (".gz", ".bz2", ".xz"):
        stem, inner = os.path.splitext(stem)  # noqa: PTH122
        ending = inner + ending
    yield f"{stem}.partial{ending}"
    for number in count(2):
        yield f"{stem}.partial-{number}{ending}"
