#!/bin/bash
# Calibre-Web with anonymous browsing, and 1,500 Debian packages as its books.
source "$(dirname "$0")/lib.sh"
need libmagic1
export CALIBRE_DBPATH=$STATE

build() {
    pypi calibreweb==0.6.27
    unpack calibre # For the schema of a library.
    records packages 1500 '/book/{id}'
    mkdir library
    load <<'PYTHON'
import sqlite3, uuid

with sqlite3.connect("library/metadata.db") as db:
    db.create_function("title_sort", 1, str)
    db.create_function("uuid4", 0, lambda: str(uuid.uuid4()))
    db.executescript(open("debian/usr/share/calibre/metadata_sqlite.sql").read())
    db.execute("INSERT INTO library_id (uuid) VALUES (uuid4())")
    for row in rows:
        db.execute("INSERT INTO books (id, title, author_sort) VALUES (:id, :title, :maintainer)", row)
        db.execute("INSERT OR IGNORE INTO authors (name, sort) VALUES (:maintainer, :maintainer)", row)
        db.execute("INSERT OR IGNORE INTO tags (name) VALUES (:section)", row)
        for kind, field in ("author", "maintainer"), ("tag", "section"):
            link = f"INSERT INTO books_{kind}s_link (book, {kind})"
            db.execute(f"{link} SELECT :id, id FROM {kind}s WHERE name = :{field}", row)
PYTHON
    rm -r debian
    venv/bin/cps -d || true # A dry run, which writes the default settings.
    load <<'PYTHON'
import os, sqlite3

with sqlite3.connect("app.db") as db:
    library = os.path.abspath("library")
    db.execute("UPDATE settings SET config_anonbrowse = 1, config_calibre_dir = ?", [library])
PYTHON
}
prepare
load <<'PYTHON'
import os, sqlite3

with sqlite3.connect("app.db") as db:
    db.execute("UPDATE settings SET config_port = ?", [os.environ["PORT"]])
PYTHON
exec venv/bin/cps -i 127.0.0.1
