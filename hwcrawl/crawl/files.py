"""Saves the files that records link to, each once."""

from __future__ import annotations

import unicodedata
from email.message import Message
from email.utils import collapse_rfc2231_value
from hashlib import sha256
from mimetypes import guess_extension
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from scrapy.http import HtmlResponse, Response

from hwcrawl.drafts import replacing
from hwcrawl.outcome import Status, Stop
from hwcrawl.results import wall
from hwcrawl.store.ledger import Ledger
from hwcrawl.tasks import Unanswered

_LONGEST_STEM = 50  # At four bytes a character, a name still fits every file system.
_LONGEST_SUFFIX = 10


def is_file(response: Response) -> bool:
    """Whether a browser would save this reply, or show it as a document, and not as a page."""
    headers = _headers(response)
    is_page = isinstance(response, HtmlResponse) or "json" in headers.get_content_subtype()
    return not is_page or headers.get_content_disposition() == "attachment"


class Files:
    """A folder of files, and the ledger's notes of where each came from."""

    def __init__(self, folder: Path, ledger: Ledger) -> None:
        self._folder = folder
        self._ledger = ledger

    def entry(self, url: str) -> dict[str, Any] | None:
        """What a record says of this file, if it is in the folder."""
        entry: dict[str, Any] | None = self._ledger.note(f"file {url}")
        return entry if entry and (self._folder / entry["file"]).is_file() else None

    def save(self, url: str, response: Response) -> None:
        """Raises `Unanswered` if a page came in the file's place."""
        if not is_file(response):
            found = wall(response)
            reason = found.reason if found else "the site sent a web page"
            raise Unanswered(Status.FAILED, f"In place of the file, {reason}.")
        digest = sha256(response.body).hexdigest()
        path = self._folder / f"{digest[:12]}-{file_name(response)}"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(response.body)
        except OSError as error:
            reason = f"Cannot save files in {self._folder}: {error.strerror}."
            raise Stop(Status.FAILED, f"{reason} Mend that and run again.") from None
        entry = {"url": url, "file": path.name, "sha256": digest, "bytes": len(response.body)}
        self._ledger.set_note(f"file {url}", entry)


def _headers(response: Response) -> Message:
    message = Message()
    for name in "Content-Type", "Content-Disposition":
        value = response.headers.get(name) or b""
        try:
            message[name] = value.decode()
        except UnicodeDecodeError:  # HTTP's own encoding, which older servers keep to.
            message[name] = value.decode("latin-1")
    return message


def file_name(response: Response) -> str:
    """The site's name for the file, with nothing in it that a path or a shell would act on."""
    headers = _headers(response)
    given = _given_name(headers)
    name = unicodedata.normalize("NFC", given or unquote(urlsplit(response.url).path))
    path = PurePosixPath(name.replace("\\", "/"))
    suffix = path.suffix[:_LONGEST_SUFFIX]
    if not given and headers.get_content_type() != "application/octet-stream":
        suffix = guess_extension(headers.get_content_type()) or suffix  # Not `getfile.aspx`.
    return "".join(map(_harmless, path.stem[:_LONGEST_STEM] + suffix)).strip(".") or "file"


def _given_name(headers: Message) -> str:
    """`filename*` wins over `filename`, wherever it stands (RFC 6266, section 4.3)."""
    for key, value in headers.get_params([], header="Content-Disposition"):
        # The parser gives a starred parameter as its charset, language and text.
        is_starred = key == "filename" and isinstance(value, tuple)
        if is_starred and (name := collapse_rfc2231_value(value)):
            return name
    return unquote(headers.get_filename() or "")  # Browsers decode percent signs here too.


def _harmless(character: str) -> str:
    """Letters, digits and marks stay: many scripts write their vowels as marks."""
    is_kept = character in ".-" or unicodedata.category(character)[0] in "LMN"
    return character if is_kept else "_"
