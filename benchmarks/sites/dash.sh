#!/bin/bash
# A Dash DataTable of 1,500 airports, paged and filtered by a callback on the server.
source "$(dirname "$0")/lib.sh"

build() {
    pypi dash==3.2.0
    vendor airportsdata==20260905
    records airports 1500
    cat >register.py <<'PYTHON'
import json, math, re
from dash import Dash, Input, Output, dash_table, html

LABELS = {"icao": "ICAO code", "name": "Name", "city": "City", "country": "Country"}
rows = [{name: row[name] for name in LABELS} for row in map(json.loads, open("truth.jsonl"))]
app = Dash(title="Airports")
app.layout = [
    html.H1("Airports"),
    dash_table.DataTable(
        id="airports", columns=[{"id": name, "name": label} for name, label in LABELS.items()],
        page_action="custom", page_current=0, page_size=25, filter_action="custom", filter_query="",
    ),
]

@app.callback(
    Output("airports", "data"), Output("airports", "page_count"), Input("airports", "page_current"),
    Input("airports", "page_size"), Input("airports", "filter_query"),
)
def page(number, size, query):
    terms = re.findall(r'\{(\w+)\} \S+ "?(.*?)"?(?: && |$)', query)
    matches = [row for row in rows if all(text in (row[name] or "") for name, text in terms)]
    return matches[number * size : (number + 1) * size], math.ceil(len(matches) / size)

server = app.server
PYTHON
}
prepare
wsgi_server register:server
