#!/bin/bash
# hledger-web, with a transaction for the size of each of 1,200 Debian packages.
source "$(dirname "$0")/lib.sh"
need hledger-web

build() {
    records packages 1200
    load <<'PYTHON'
from datetime import date, timedelta
with open("truth.jsonl", "w") as truth, open("mirror.journal", "w") as journal:
    for row in rows:
        row |= {"key": row["name"], "date": str(date(2020, 1, 1) + timedelta(row["id"]))}
        print(json.dumps(row), file=truth)
        entry = "{date} {name}\n  used:{section}  {size} B\n  free\n"
        print(entry.format_map(row), file=journal)
PYTHON
}
prepare
exec hledger-web --serve --file mirror.journal --host 127.0.0.1 --port "$PORT"
