#!/bin/bash
# Swish-e's CGI over 1,000 WordNet nouns.
source "$(dirname "$0")/lib.sh"
need swish-e libcgi-pm-perl lighttpd

build() {
    unpack wordnet-base
    records wordnet 1000 '/nouns/{id}.html'
    mkdir -p www/nouns
    load <<'PYTHON'
from html import escape

for row in rows:
    title, text = escape(row["title"], quote=False), escape(row["text"], quote=False)
    with open(f"www/nouns/{row['id']}.html", "w") as page:
        page.write(f"<html><head><title>{title}</title></head><body><p>{text}</p></body></html>\n")
PYTHON
    printf '%s\n' 'IndexDir www/nouns' 'IndexFile www/index.swish-e' 'DefaultContents HTML*' \
        'StoreDescription HTML* <body> 2000' 'MetaNames swishtitle swishdocpath' \
        'ReplaceRules remove www' >swish.conf
    swish-e -v 0 -c swish.conf
    install <(sed "s,'.swishcgi.conf','./.swishcgi.conf'," /usr/lib/swish-e/swish.cgi) www/swish.cgi
    echo 'return {on_intranet => 1};' >www/.swishcgi.conf # No logo from another host.
}
prepare
web_server "$STATE/www" <<<'cgi.assign = (".cgi" => "")'
