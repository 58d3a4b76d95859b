#!/bin/bash
# Fava, with a transaction for each of 1,000 Debian packages. Any visitor may edit the ledger.
source "$(dirname "$0")/lib.sh"

build() {
    pypi fava==1.30.7
    records packages 1000
    sed -i -E 's/^\{"key": [0-9]+(.*"name": ("[^"]+"))/{"key": \2\1/' truth.jsonl
    load >original.beancount <<'PYTHON'
from datetime import date, timedelta

print('option "title" "Mirror"\nplugin "beancount.plugins.auto_accounts"')
for row in rows:
    day, summary = date(2020, 1, 1) + timedelta(row["id"]), row["title"].partition(": ")[2]
    print(day, "*", json.dumps(row["name"]), json.dumps(summary, ensure_ascii=False))
    print(f"  Expenses:{row['architecture'].title()}  {row['size']} BYTE\n  Assets:Disk")
PYTHON
}
prepare
cp original.beancount mirror.beancount
exec venv/bin/fava --host 127.0.0.1 --port "$PORT" mirror.beancount
