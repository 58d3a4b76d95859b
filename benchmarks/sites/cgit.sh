#!/bin/bash
# cgit, with a commit for each of 2,000 entries in the ChangeLogs of GNU grep, sed, tar and Wget.
source "$(dirname "$0")/lib.sh"
need cgit git lighttpd

build() {
    unpack grep sed tar wget
    records changelog 2000
    git init --quiet --bare --initial-branch master commits.git
    load <<'PYTHON'
import subprocess
from datetime import datetime
rows.sort(key=lambda row: row["date"])
stream = b""
for row in rows:
    time = int(datetime.fromisoformat(row["date"] + "T12:00Z").timestamp())
    header = f"commit refs/heads/master\ncommitter {row['author']} <a@example.invalid> {time} +0000"
    message = "{title}\n\n{text}".format_map(row).encode()
    stream += b"%s\ndata %d\n%s\n" % (header.encode(), len(message), message)
git = ["git", "-C", "commits.git"]
subprocess.run([*git, "fast-import", "--quiet"], input=stream, check=True)
hashes = subprocess.check_output([*git, "rev-list", "--reverse", "master"], text=True).split()
with open("truth.jsonl", "w") as truth:
    for row, name in zip(rows, hashes, strict=True):
        path = f"/cgit/commits/commit/?id={name}"
        print(json.dumps({**row, "url_path": path}), file=truth)
PYTHON
    printf '%s\n' repo.url=commits "repo.path=$STATE/commits.git" >cgitrc
}
prepare
web_server /usr/share/cgit <<CONF
alias.url = ("/cgit/" => "/usr/lib/cgit/cgit.cgi/")
cgi.assign = (".cgi" => "")
setenv.add-environment = ("CGIT_CONFIG" => "$STATE/cgitrc")
CONF
