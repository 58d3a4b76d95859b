#!/bin/bash
# A free jqGrid table of 1,500 airports, with a filter toolbar, over a small Express backend that
# speaks jqGrid's default protocol.
source "$(dirname "$0")/lib.sh"
command -v npm >/dev/null || need npm

build() {
    npm install --prefix . --silent --ignore-scripts --no-audit --no-fund \
        free-jqgrid@4.15.5 jquery@3.7.1 jquery-ui-dist@1.13.3 express@4.21.2
    vendor airportsdata==20250909
    records airports 1500
    mkdir www
    cp -r node_modules/{jquery/dist/jquery.min.js,jquery-ui-dist/{jquery-ui.min.css,images}} www
    cp node_modules/free-jqgrid/{js/jquery.jqgrid.min.js,css/ui.jqgrid.min.css} www
    cat >www/index.html <<'HTML'
<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Airports</title>
<link rel="stylesheet" href="jquery-ui.min.css"><link rel="stylesheet" href="ui.jqgrid.min.css">
<script src="jquery.min.js"></script><script src="jquery.jqgrid.min.js"></script>
<table id="airports"></table>
<script>
$("#airports").jqGrid({
  url: "/airports", datatype: "json", caption: "Airports", pager: true, viewrecords: true,
  rowNum: 20, rowList: [20, 50, 100], rownumbers: true,
  colModel: [
    {name: "icao", label: "ICAO"}, {name: "name", label: "Name", width: 300},
    {name: "city", label: "City"}, {name: "country", label: "Country"},
    {name: "elevation", label: "Elevation", search: false},
  ],
}).jqGrid("filterToolbar", {stringResult: false}).jqGrid("navGrid", {search: false});
</script>
HTML
    cat >server.js <<'JS'
const express = require('express')
const rows = require('fs').readFileSync('truth.jsonl', 'utf8').trim().split('\n').map(JSON.parse)
const columns = ['icao', 'name', 'city', 'country', 'elevation']
const text = cell => String(cell ?? '').toLowerCase()
express().use(express.static('www')).get('/airports', ({ query }, response) => {
    const matches = rows.filter(row => columns.every(name => text(row[name]).startsWith(text(query[name]))))
    const { sidx, sord } = query
    if (sidx) matches.sort((a, b) => text(a[sidx]).localeCompare(text(b[sidx])) * (sord == 'desc' ? -1 : 1))
    const size = Math.min(+query.rows || 20, 100), total = Math.ceil(matches.length / size)
    const page = Math.min(+query.page || 1, total || 1)
    response.json({
        page, total, records: matches.length,
        rows: matches.slice((page - 1) * size, page * size)
            .map(row => ({ id: row.id, cell: columns.map(name => row[name]) })),
    })
}).listen(process.env.PORT, '127.0.0.1')
JS
}
prepare
NODE_ENV=production exec node server.js
