#!/bin/bash
# kiwix-serve's full-text search over a ZIM file of 2,000 entries from the Jargon File.
source "$(dirname "$0")/lib.sh"
need kiwix-tools zim-tools

build() {
    unpack dict-jargon adwaita-icon-theme
    records jargon 2000 '/jargon/{id}.html'
    mkdir pages
    cp debian/usr/share/icons/Adwaita/48x48/places/folder.png pages
    load <<'PYTHON'
from html import escape
from pathlib import Path
page = '<html><head><meta charset="utf-8"><title>{0}</title></head><body><p>{1}</p></body></html>'
Path("pages/index.html").write_text(page.format("The Jargon File", "Search the entries."))
for row in rows:
    Path(f"pages/{row['id']}.html").write_text(page.format(escape(row["title"]), escape(row["text"])))
PYTHON
    zimwriterfs --welcome index.html --illustration folder.png --language eng --title Jargon \
        --description 'The Jargon File' --creator Jargon --publisher hwcrawl --name jargon pages jargon.zim
}
prepare
exec kiwix-serve --address 127.0.0.1 --port "$PORT" jargon.zim
