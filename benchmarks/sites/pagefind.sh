#!/bin/bash
# Pagefind's default search box over a static site of 1,000 entries of the Jargon File.
source "$(dirname "$0")/lib.sh"
need lighttpd

build() {
    pypi 'pagefind[bin]==1.4.0'
    unpack dict-jargon
    records jargon 1000 '/entries/{id}.html'
    mkdir -p www/entries
    load <<'PYTHON'
from html import escape

for row in rows:
    title, text = escape(row["title"]), escape(row["text"])
    with open("www" + row["url_path"], "w") as page:
        page.write(f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
                   f'<a href="/">Search</a><main data-pagefind-body><h1>{title}</h1><p>{text}</main>')
PYTHON
    cat >www/index.html <<'HTML'
<!doctype html>
<html lang="en"><meta charset="utf-8"><title>The Jargon File</title>
<link rel="stylesheet" href="/pagefind/pagefind-ui.css"><script src="/pagefind/pagefind-ui.js"></script>
<h1>The Jargon File</h1>
<div id="search"></div>
<script>addEventListener("DOMContentLoaded", () => new PagefindUI({element: "#search"}));</script>
HTML
    venv/bin/python -m pagefind --site www
}
prepare
web_server "$STATE/www" <<<'index-file.names = ("index.html")'
