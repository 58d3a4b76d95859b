#!/bin/bash
# Namazu's CGI over 2,000 entries of the Jargon File. It refuses a word with more than 200 hits.
source "$(dirname "$0")/lib.sh"
need namazu2 namazu2-index-tools lighttpd

build() {
    unpack dict-jargon
    records jargon 2000 '/jargon/{id}.html'
    mkdir -p www/jargon index
    load <<'PYTHON'
from html import escape

for row in rows:
    title, text = escape(row["title"], quote=False), escape(row["text"], quote=False)
    with open(f"www/jargon/{row['id']}.html", "w", encoding="ascii", errors="xmlcharrefreplace") as page:
        page.write(f"<html><head><title>{title}</title></head><body><p>{text}</p></body></html>\n")
PYTHON
    LC_ALL=C mknmz --quiet --output-dir=index "$STATE/www/jargon"
    printf '%s\n' "Index $STATE/index" "Replace $STATE/www/ /" 'MaxHit 200' 'Logging off' 'Lang C' >namazurc
}
prepare
web_server "$STATE/www" <<CONF
alias.url = ("/cgi-bin/namazu.cgi" => "/usr/lib/cgi-bin/namazu.cgi")
cgi.assign = (".cgi" => "")
setenv.add-environment = ("NAMAZURC" => "$STATE/namazurc")
CONF
