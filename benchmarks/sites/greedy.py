"""Count the requests of a simple greedy crawl of a running site: greedy.py TRUTH SEARCH.

SEARCH is the address of a result page, with `{word}` and, if the site pages, either `{page}` (from
1) or `{offset}` in it. The crawl asks for the commonest unasked word in the records found so far,
reads each of its pages, and stops at 99% of the records in TRUTH, a site's truth.jsonl.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from html import unescape
from itertools import count
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import parse_qsl, quote, unquote, urljoin, urlsplit
from urllib.request import urlopen

GOAL = 0.99
Address = tuple[str, frozenset[tuple[str, str]]]


def words_of(record: dict[str, str]) -> list[str]:
    text = f"{record['title']} {record.get('text', '')}".lower()
    return list(dict.fromkeys(re.findall(r"[^\W_]+", text)))


class Site:
    def __init__(self, truth: Path, search: str, page_size: int) -> None:
        records = [json.loads(line) for line in truth.read_bytes().splitlines()]
        self._names = {name for name, _ in parse_qsl(urlsplit(records[0]["url_path"]).query)}
        self._search, self._page_size = search, page_size
        self.words = {self._address(record["url_path"]): words_of(record) for record in records}

    def pages(self, word: str) -> Iterator[list[Address]]:
        """The records on each page of a search, up to the first that is not full or not new."""
        seen: set[Address] = set()
        for number in count():
            url = self._search.format(
                word=quote(word), page=number + 1, offset=number * self._page_size
            )
            yield (listed := self._listed(url))
            is_last = len(listed) < self._page_size or seen.issuperset(listed)
            if is_last or not re.search("{page}|{offset}", self._search):
                return
            seen.update(listed)

    def _listed(self, url: str) -> list[Address]:
        try:
            with urlopen(url) as response:
                page = response.read().decode(errors="replace")
        except HTTPError as refusal:
            if refusal.code >= 500:
                raise
            return []
        links = re.findall(r"""href=["']([^"']+)""", page)
        addresses = (self._address(urljoin(url, unescape(link))) for link in links)
        return [address for address in dict.fromkeys(addresses) if address in self.words]

    def _address(self, url: str) -> Address:
        parts = urlsplit(url)
        pairs = (pair for pair in parse_qsl(parts.query) if pair[0] in self._names)
        return unquote(parts.path), frozenset(pairs)


def crawl(site: Site) -> tuple[int, int]:
    """The requests sent and the records found. The first record supplies the first words."""
    unasked = Counter(next(iter(site.words.values())))
    asked: set[str] = set()
    found: set[Address] = set()
    requests = 0
    while unasked:
        asked.add(word := max(unasked, key=unasked.__getitem__))
        del unasked[word]
        for listed in site.pages(word):
            requests += 1
            for record in listed:
                if record not in found:
                    found.add(record)
                    unasked.update(each for each in site.words[record] if each not in asked)
            if len(found) >= GOAL * len(site.words):
                return requests, len(found)
    return requests, len(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth", type=Path)
    parser.add_argument("search")
    parser.add_argument("--page-size", type=int, default=10)
    arguments = parser.parse_args()
    site = Site(arguments.truth, arguments.search, arguments.page_size)
    requests, found = crawl(site)
    print(f"{requests:,} requests found {found:,} of {len(site.words):,} records")


if __name__ == "__main__":
    main()
