#!/bin/bash
# Roundup's classic tracker, with an issue for each of 3,000 Debian packages.
source "$(dirname "$0")/lib.sh"

build() {
    pypi roundup==2.4.0
    flock "$APT_LOCK" apt-get update -qq
    records packages 3000 '/tracker/issue{id}'
    venv/bin/roundup-admin -i tracker install classic sqlite \
        tracker_web=http://127.0.0.1/tracker/,mail_domain=example.invalid,mail_host=localhost,mail_debug=mail.log
    venv/bin/roundup-admin -i tracker initialise "$(head -c 18 /dev/urandom | base64)"
    load venv/bin/python <<'PYTHON'
import roundup.instance

db = roundup.instance.open("tracker").open("admin")
db.tx_Source = "cli"
sections = {name: db.keyword.create(name=name) for name in sorted({r["section"] for r in rows})}
priorities, statuses = db.priority.list(), db.status.list()
for row in rows:
    db.issue.create(
        title=row["title"],
        keyword=[sections[row["section"]]],
        priority=priorities[len(row["name"]) % len(priorities)],
        status=statuses[row["size"] // 4 % len(statuses)],
    )
db.commit()
PYTHON
}
prepare

# Roundup writes absolute links, from an address in its configuration.
sed -i "s|^web = .*|web = http://127.0.0.1:$PORT/tracker/|" tracker/config.ini
cat >server.py <<'PYTHON'
from roundup.cgi.wsgi_handler import RequestDispatcher

application = RequestDispatcher("tracker")
PYTHON
wsgi_server --url-prefix=/tracker server:application
