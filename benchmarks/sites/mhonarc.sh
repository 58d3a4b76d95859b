#!/bin/bash
# A MHonArc mail archive, with a message for each of 1,100 commits to GNU coreutils and findutils.
source "$(dirname "$0")/lib.sh"
need mhonarc lighttpd

build() {
    unpack coreutils findutils
    records changelog 1100
    load <<'PYTHON'
from datetime import datetime
from email.headerregistry import Address
from email.message import EmailMessage
from mailbox import mbox

folder = mbox("commits.mbox")
with open("truth.jsonl", "w") as truth:
    for number, row in enumerate(rows):
        message = EmailMessage()
        message["From"] = Address(row["author"], "author", "example.invalid")
        message["Subject"] = row["title"]
        message["Date"] = datetime.fromisoformat(row["date"] + "T12:00Z")
        message["Message-ID"] = f"<{row['id']}@example.invalid>"
        message.set_content(row["text"] or row["title"])
        folder.add(message)
        print(json.dumps({**row, "url_path": f"/msg{number:05}.html"}), file=truth)
folder.close()
PYTHON
    mkdir www
    mhonarc -quiet -multipg -idxsize 50 -outdir www commits.mbox
}
prepare
web_server "$STATE/www" </dev/null
