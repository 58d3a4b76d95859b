#!/bin/bash
# A jTable of 1,200 Debian packages under a filter form, as in its own demonstration, over a small
# Express backend. Every action, reading too, is a POST.
source "$(dirname "$0")/lib.sh"
command -v npm >/dev/null || need npm

build() {
    npm install --prefix . --silent --ignore-scripts --no-audit --no-fund \
        jtable@2.6.0 jquery@3.7.1 jquery-ui-dist@1.13.3 express@4.21.2
    records packages 1200
    sed -i -E 's/^\{"key": [0-9]+(.*"name": ("[^"]+"))/{"key": \2\1/' truth.jsonl
    mkdir www
    cp -r node_modules/{jquery/dist/jquery.min.js,jquery-ui-dist/{jquery-ui.min.{css,js},images}} www
    cp -r node_modules/jtable/lib/{jquery.jtable.min.js,themes} www
    cat >www/index.html <<'HTML'
<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Packages</title>
<link rel="stylesheet" href="jquery-ui.min.css">
<link rel="stylesheet" href="themes/lightcolor/blue/jtable.min.css">
<script src="jquery.min.js"></script><script src="jquery-ui.min.js"></script>
<script src="jquery.jtable.min.js"></script>
<form>
  Name: <input type="text" name="name" id="name">
  Architecture: <select id="architecture" name="architecture">
    <option value="">Any</option><option>all</option><option>amd64</option></select>
  <button type="submit" id="load">Load records</button>
</form>
<div id="packages"></div>
<script>
$("#packages").jtable({
  title: "Packages", paging: true, sorting: true, defaultSorting: "name ASC",
  actions: {
    listAction: "/Packages/List", createAction: "/Packages/Create",
    updateAction: "/Packages/Update", deleteAction: "/Packages/Delete",
  },
  fields: {
    id: {key: true, list: false}, name: {title: "Name"}, section: {title: "Section"},
    architecture: {title: "Architecture"}, maintainer: {title: "Maintainer"},
  },
});
$("#load").click(event => {
  event.preventDefault();
  $("#packages").jtable("load", {name: $("#name").val(), architecture: $("#architecture").val()});
}).click();
</script>
HTML
    cat >server.js <<'JS'
const express = require('express')
const rows = require('fs').readFileSync('truth.jsonl', 'utf8').trim().split('\n').map(JSON.parse)
    .map(({ id, name, section, architecture, maintainer }) => ({ id, name, section, architecture, maintainer }))
express().use(express.static('www'), express.urlencoded({ extended: false }))
    .post('/Packages/List', ({ query, body }, response) => {
        const matches = rows.filter(row =>
            row.name.includes(body.name ?? '') && (!body.architecture || row.architecture == body.architecture))
        const [field, order] = (query.jtSorting ?? 'name ASC').split(' ')
        matches.sort((a, b) => String(a[field]).localeCompare(b[field]) * (order == 'DESC' ? -1 : 1))
        const start = +query.jtStartIndex || 0, size = Math.min(+query.jtPageSize || 10, 500)
        response.json({ Result: 'OK', Records: matches.slice(start, start + size), TotalRecordCount: matches.length })
    })
    .post('/Packages/:action', (request, response) => {
        console.log('refused', request.url)
        response.json({ Result: 'ERROR', Message: 'Read only' })
    })
    .listen(process.env.PORT, '127.0.0.1')
JS
}
prepare
NODE_ENV=production exec node server.js
