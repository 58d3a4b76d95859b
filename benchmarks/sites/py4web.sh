#!/bin/bash
# py4web's Grid over 2,000 ISO 3166-2 subdivisions, in the scaffold's layout. Its search queries
# keep only the first 200 matches.
source "$(dirname "$0")/lib.sh"

build() {
    pypi py4web==1.20260805.0
    unpack iso-codes
    records subdivisions 2000
    sqlite_table original.db place 'id integer PRIMARY KEY' 'code text' 'name text' 'country text' 'type text'
    mkdir -p apps/places
    touch apps/__init__.py
    python3 -m zipfile -e venv/lib/python3*/site-packages/py4web/assets/py4web.app._scaffold.zip scaffold
    mv scaffold/{static,templates} apps/places
    sed -i /cdnjs/d apps/places/templates/layout.html # Only icons.
    echo '[[extend "layout.html"]] [[=grid.render()]]' >apps/places/templates/index.html
    cat >apps/places/__init__.py <<'PYTHON'
import os
from py4web import DAL, Field, action, request
from py4web.utils.grid import Grid

db = DAL("sqlite://places.db", folder=os.environ["STATE"], migrate=False)
place = db.define_table("place", *map(Field, ["code", "name", "country", "type"]))

def capped(query):
    return place.id.belongs(db(query)._select(place.id, limitby=(0, 200)))

@action("index", method=["GET", "POST"])
@action.uses("index.html", db)
def index():
    searches = [
        [field.label, lambda text, field=field: capped(field.contains(text))]
        for field in (place.name, place.country, place.type)
    ]
    everything = place.id > 0
    query = everything if request.query.get("search_string") else capped(everything)
    return {"grid": Grid(query, search_queries=searches)}
PYTHON
}
prepare
cp original.db places.db # Any visitor may edit it.
exec venv/bin/py4web run apps --host 127.0.0.1 --port "$PORT" --watch off --dashboard_mode none --yes
