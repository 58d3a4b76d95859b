#!/bin/bash
# Mercurial's hgweb, with a changeset for each of 1,100 commits to GNU coreutils and findutils.
source "$(dirname "$0")/lib.sh"
need mercurial
export HGRCPATH='' HGENCODING=utf-8

build() {
    unpack coreutils findutils
    records changelog 1100
    load <<'PYTHON'
from mercurial import context, hg, ui
repo = hg.repository(ui.ui.load(), b"commits", create=True)
with repo.lock(), repo.transaction(b"load"), open("truth.jsonl", "w") as truth:
    for row in sorted(rows, key=lambda row: row["date"]):
        message = "{title}\n\n{text}".format_map(row).encode()
        user, date = row["author"].encode(), f"{row['date']} 12:00 +0000".encode()
        commit = context.memctx(repo, [repo[b"tip"].node(), None], message, [], None, user, date)
        path = "/rev/" + repo.commitctx(commit).hex()[:12]
        print(json.dumps({**row, "url_path": path}), file=truth)
PYTHON
}
prepare
exec hg serve --repository commits --address 127.0.0.1 --port "$PORT" --name commits
