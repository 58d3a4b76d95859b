"""Local feed files, which are always either the old file or the whole new one.

A run writes to a nameless file, so a killed one leaves nothing behind. At the close, that is copied
beside the target and renamed over it. The copy's name is fixed, so leftovers cannot pile up.
"""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FileFeedStorage
from scrapy.utils.misc import build_from_crawler, load_object

from hwcrawl.drafts import replacing
from hwcrawl.feeds.exporter import Appendable, Countable, Row, Unreadable
from hwcrawl.feeds.merge import merged, require_key
from hwcrawl.outcome import UsageError

DESCRIPTORS = ("/dev/std", "/dev/fd/", "/proc/")
"""Such a path may lead to a regular file, but whoever opened it wants a stream."""


class LocalStorage(FileFeedStorage):
    def __init__(self, crawler: Crawler, uri: str, feed_options: dict[str, Any]) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._crawler = crawler
        self._options = feed_options
        given = Path(self.path).expanduser()
        self._is_stream = str(given).startswith(DESCRIPTORS) or (
            os.path.exists(given) and not given.is_file() and not given.is_dir()  # noqa: PTH110
        )
        self._target = given if self._is_stream else Path(os.path.realpath(given))

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any]) -> Self:
        return cls(crawler, uri, feed_options)

    @property
    def has_data(self) -> bool:
        return not self._is_stream and self._target.is_file() and self._target.stat().st_size > 0

    def check(self, sure_names: Collection[str]) -> None:
        """Raise UsageError now if storing would fail later. This changes nothing on disk.

        `sure_names` are the columns that the run is known to have.
        """
        try:
            self._check_access()
        except OSError as error:
            raise UsageError(f"cannot write {self.path}: {error.strerror or error}") from None
        try:
            self._exporter(BytesIO())
        except (LookupError, TypeError, ValueError) as error:
            raise UsageError(f"{self.path} has a wrong feed option: {error}") from None
        if self._appends:
            with self._appending() as old:
                require_key({name for row in old for name in row}, sure_names)

    def would_lose_rows(self, rows: int) -> bool:
        """Whether storing so many rows would replace more."""
        if self.write_mode != "wb" or not self.has_data:
            return False
        if self._options.get("postprocessing"):
            return True
        return may_hold_more(self._target, rows, self._exporter(BytesIO()))

    def open(self, spider: Spider) -> IO[bytes]:
        if self._is_stream:
            return self._target.open("ab")
        self._target.parent.mkdir(parents=True, exist_ok=True)
        return TemporaryFile(dir=self._target.parent)

    def store(self, file: IO[bytes]) -> None:
        with file:
            if self._is_stream:
                return
            file.seek(0)
            with _locked(self._target.parent), replacing(self._target) as draft:
                if self.write_mode == "xb" and self._target.exists():
                    raise FileExistsError(self.path)
                if self._appends:
                    self._merge(file, draft)
                else:
                    shutil.copyfileobj(file, draft)

    @property
    def _appends(self) -> bool:
        return self.write_mode == "ab" and self.has_data

    def _check_access(self) -> None:
        if self._target.is_dir():
            raise OSError("it is a folder")
        if self._target.exists() and not os.access(self._target, os.W_OK):
            raise OSError("it is read-only")
        if self._target.exists() and self.write_mode == "xb":
            raise OSError("it exists, and the feed's mode is 'create'")
        if Path(f"{self._target}-wal").exists():
            raise OSError("another program has this database open")
        if not self._is_stream:
            folder = next(parent for parent in self._target.parents if parent.exists())
            TemporaryFile(dir=folder).close()

    def _merge(self, new: IO[bytes], draft: IO[bytes]) -> None:
        exporter = self._exporter(draft)
        with self._appending() as old:
            exporter.start_exporting()
            for row in merged(old, exporter.read(new)):
                exporter.export_item(row)
            exporter.finish_exporting()

    @contextmanager
    def _appending(self) -> Iterator[Iterator[Row]]:
        """The target's rows. Whatever goes wrong with them is explained as a UsageError."""
        reader = self._exporter(BytesIO())
        try:
            if not isinstance(reader, Appendable) or self._options.get("postprocessing"):
                raise Unreadable("this format cannot be read back to leave out repeats")
            with self._target.open("rb") as file:
                yield reader.read(file)
        except (OSError, ValueError) as error:
            cause = (
                f"it is not in {self._options['encoding']}"
                if isinstance(error, UnicodeError)
                else error
            )
            raise UsageError(
                f"cannot append to {self.path}: {cause}. Name another file, or replace it with -O"
            ) from None

    def _exporter(self, file: IO[bytes]) -> Any:
        options = self._options
        return build_from_crawler(
            load_object(self._crawler.settings.getwithbase("FEED_EXPORTERS")[options["format"]]),
            self._crawler,
            file,
            encoding=options["encoding"],
            indent=options["indent"],
            **options["item_export_kwargs"],
        )


def may_hold_more(path: Path, rows: int, reader: object) -> bool:
    """Whether the file has more rows than this, or `reader`, an exporter, cannot count them."""
    # Each format has its own errors for a file that is damaged or of another kind.
    with suppress(Exception), path.open("rb") as file:
        if isinstance(reader, Countable):
            return reader.count(file) > rows
        if isinstance(reader, Appendable):
            return sum(1 for _ in reader.read(file)) > rows
    return True


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep two runs from storing at once. Locking the folder leaves no lock file behind."""
    if sys.platform == "win32":
        yield  # There, the open draft cannot be unlinked, so the second run fails instead.
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems have no such locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
