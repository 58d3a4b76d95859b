#!/bin/bash
# A Grid.js table of 2,000 ISO 3166-2 subdivisions. The rows come as arrays in a script, and are
# searched and paged in the browser.
source "$(dirname "$0")/lib.sh"
command -v npm >/dev/null || need npm
need lighttpd

build() {
    npm install --prefix . --silent --ignore-scripts --no-audit --no-fund gridjs@6.0.6
    unpack iso-codes
    records subdivisions 2000
    mkdir www
    cp node_modules/gridjs/dist/{gridjs.umd.js,theme/mermaid.min.css} www
    load >www/places.js <<'PYTHON'
print("const places =", json.dumps([[r["code"], r["name"], r["type"], r["country"]] for r in rows]))
PYTHON
    cat >www/index.html <<'HTML'
<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Subdivisions</title>
<link rel="stylesheet" href="mermaid.min.css">
<script src="gridjs.umd.js"></script><script src="places.js"></script>
<h1>Subdivisions</h1>
<div id="places"></div>
<script>
new gridjs.Grid({
  columns: ["Code", "Name", "Type", "Country"], data: places,
  search: true, sort: true, pagination: {limit: 25},
}).render(document.getElementById("places"));
</script>
HTML
}
prepare
web_server "$STATE/www" <<<'index-file.names = ("index.html")'
