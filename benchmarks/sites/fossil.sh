#!/bin/bash
# Fossil's document search over 2,000 WordNet nouns. It shows the best 100 matches, on one page.
source "$(dirname "$0")/lib.sh"
need fossil
export FOSSIL_HOME=$STATE USER=curator

build() {
    unpack wordnet-base
    records wordnet 2000 '/doc/trunk/nouns/{id}.md'
    fossil init --project-name 'WordNet nouns' nouns.fossil >/dev/null
    mkdir -p checkout/nouns
    load <<'PYTHON'
for row in rows:
    with open(f"checkout/nouns/{row['id']}.md", "w") as page:
        page.write("# {title}\n\n{text}\n".format_map(row))
PYTHON
    (cd checkout && fossil open --force ../nouns.fossil && fossil add nouns &&
        fossil commit --no-warnings -m 'Add the nouns') >/dev/null
    fossil sql -R nouns.fossil "REPLACE INTO config (name, value, mtime) VALUES
        ('doc-glob', '*.md', now()), ('doc-branch', 'trunk', now()),
        ('backoffice-disable', 1, now()), ('auto-hyperlink', 0, now())"
    fossil user capabilities nobody hjor -R nouns.fossil
    fossil fts-config enable d -R nouns.fossil
    fossil fts-config index on -R nouns.fossil
}
prepare
exec fossil server --nojail --port "127.0.0.1:$PORT" nouns.fossil
