"""Print a public data set as a site's truth.jsonl: datasets.py DATASET SIZE [URL_PATH].

Runs in the site's state folder, after its script has unpacked the source into ./debian or
installed it into ./vendor. Records are numbered from 1 in `id`, which is also their `key` unless
the data has a better one. URL_PATH is a format string over a record's fields.
"""

import csv
import gzip
import hashlib
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from email.parser import HeaderParser
from pathlib import Path
from textwrap import shorten
from typing import Any

Row = dict[str, Any]
SHARE = Path("debian/usr/share")
VENDOR = Path("vendor")


def squeeze(text: str) -> str:
    return " ".join(text.split())


def unzipped(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode(errors="replace")


def table(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            yield {name: None if cell in ("", "NA") else cell for name, cell in row.items()}


def packages() -> Iterator[Row]:
    index = subprocess.run(["apt-cache", "dumpavail"], capture_output=True, text=True, check=True)
    for stanza in index.stdout.strip().split("\n\n"):
        fields = HeaderParser().parsestr(stanza)
        if "Size" not in fields:  # Installed, but no longer in the archive.
            continue
        summary = squeeze(fields["Description"].partition("\n")[0])
        yield {
            "name": fields["Package"],
            "slug": re.sub(r"\W+", "-", fields["Package"]),
            "title": f"{fields['Package']}: {summary}",
            "section": fields["Section"],
            "architecture": fields["Architecture"],
            "maintainer": squeeze(fields["Maintainer"].partition("<")[0]).strip('"'),
            "size": int(fields["Size"]),
        }


def changelog() -> Iterator[Row]:
    """The commits in GNU ChangeLogs, without their authors' addresses."""
    entry = re.compile(r"^(\d{4}-\d\d-\d\d) +(.+?) +<.*\n\n\t(\w.*)\n((?:\t.*\n|\n)*)", re.M)
    for path in sorted(SHARE.glob("doc/*/changelog.gz")):
        for date, author, subject, body in entry.findall(unzipped(path)):
            yield {
                "title": squeeze(subject),
                "project": path.parent.name,
                "author": author,
                "date": date,
                "text": re.sub(r"\S+@\S+", "", body).replace("\t", "").strip(),
            }


def jargon() -> Iterator[Row]:
    entry = re.compile(r"^(\S.*)\n(?: \S.*\n)*\n((?:    .*\n|\n)+)", re.M)
    for headword, body in entry.findall(unzipped(SHARE / "dictd/jargon.dict.dz")):
        if headword.isascii() and body.strip():
            yield {"title": squeeze(headword), "text": squeeze(re.sub("[{}]", "", body))}


def wordnet() -> Iterator[Row]:
    for line in (SHARE / "wordnet/data.noun").read_text().splitlines():
        if synset := re.fullmatch(r"\d+ \d+ n \w+ (\S+) .*? \| (.{60,})", line):
            yield {"title": synset[1].replace("_", " "), "text": squeeze(synset[2])}


def fortunes(*patterns: str) -> Iterator[Row]:
    """Quotations that name their source; each file is a topic."""
    for pattern in patterns:
        for path in sorted((SHARE / "games/fortunes").glob(pattern)):
            for fortune in path.read_text(encoding="utf-8").split("\n%\n"):
                quote, _, source = map(squeeze, fortune.partition("\t-- "))
                title = shorten(quote, 60, placeholder="")
                if source and len(quote) > 40 and title and quote.isprintable():
                    yield {"title": title, "text": quote, "source": source, "topic": path.stem}


def planes() -> Iterator[Row]:
    for row in table(VENDOR / "nycflights13/data/planes.csv"):
        yield {"key": row["tailnum"], **row}


def airports(*countries: str) -> Iterator[Row]:
    for row in table(VENDOR / "airportsdata/airports.csv"):
        if row["country"] in countries:
            yield {"key": row["icao"], **row, "elevation": round(float(row["elevation"]))}


def subdivisions() -> Iterator[Row]:
    folder = SHARE / "iso-codes/json"
    countries = json.loads((folder / "iso_3166-1.json").read_bytes())["3166-1"]
    names = {country["alpha_2"]: country["name"] for country in countries}
    for place in json.loads((folder / "iso_3166-2.json").read_bytes())["3166-2"]:
        yield {"key": place["code"], "country": names[place["code"][:2]], **place}


DATASETS: dict[str, Callable[[], Iterator[Row]]] = {
    "packages": packages,
    "changelog": changelog,
    "jargon": jargon,
    "wordnet": wordnet,
    "quotes-de": lambda: fortunes("de/zitate"),
    "quotes-es": lambda: fortunes("es/*.fortunes"),
    "quotes-en": lambda: fortunes(
        *("art", "computers", "education", "food", "humorists", "kids", "law", "linux"),
        *("medicine", "people", "politics", "science", "sports", "wisdom", "work"),
    ),
    "planes": planes,
    "airports": lambda: airports("AR", "BO", "CL", "CO", "EC", "MX", "PE", "PY", "UY", "VE", "BR"),
    "subdivisions": subdivisions,
}


def sample(rows: Iterator[Row], size: int) -> list[Row]:
    """Distinct rows in the order of a hash, which changes little when the source does."""
    by_name = {row.get("key") or row["title"]: row for row in rows}
    if len(by_name) < size:
        sys.exit(f"the source has only {len(by_name)} of the {size} records wanted")
    names = sorted(by_name, key=lambda name: hashlib.sha256(name.encode()).digest())
    return [by_name[name] for name in names[:size]]


def main(dataset: str, size: str, url_path: str = "") -> None:
    for number, row in enumerate(sample(DATASETS[dataset](), int(size)), 1):
        record = {"key": number, "id": number, **row}
        if url_path:
            record["url_path"] = url_path.format_map(record)
        print(json.dumps(record, ensure_ascii=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
