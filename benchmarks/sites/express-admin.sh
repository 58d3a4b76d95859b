#!/bin/bash
# Express Admin's read-only list of 4,000 Latin American airports, with its filter form.
source "$(dirname "$0")/lib.sh"
command -v npm >/dev/null || need npm
need mariadb-server

build() {
    npm install --prefix . --silent --ignore-scripts --no-audit --no-fund \
        express-admin@2.0.0 mysql@2.18.1
    vendor airportsdata==20260905
    records airports 4000 '/airports/{icao}'
    start_mariadb
    sql -e "CREATE DATABASE register; USE register;
        CREATE TABLE airports (icao varchar(4) PRIMARY KEY, name varchar(120), city varchar(80),
            subd varchar(80), country varchar(2), elevation int);
        CREATE TEMPORARY TABLE truth (line json);
        LOAD DATA INFILE '$STATE/truth.jsonl' INTO TABLE truth FIELDS ESCAPED BY '';
        INSERT INTO airports SELECT json_value(line, '$.icao'), json_value(line, '$.name'),
            json_value(line, '$.city'), json_value(line, '$.subd'), json_value(line, '$.country'),
            json_value(line, '$.elevation') FROM truth"
    load <<'PYTHON'
def column(name, label, kind="varchar(120)", **control):
    shown = {"show": True}
    return {"name": name, "verbose": label, "type": kind, "control": control or {"text": True},
            "allowNull": True, "defaultValue": None, "listview": shown, "editview": shown}

columns = [
    column("icao", "ICAO code"),
    column("name", "Name"),
    column("city", "City"),
    column("subd", "Region"),
    column("country", "Country", select=True, options=sorted({row["country"] for row in rows})),
    column("elevation", "Elevation", "int(11)", number=True),
]
airports = {
    "slug": "airports",
    "table": {"name": "airports", "pk": "icao", "verbose": "Airports"},
    "columns": columns,
    "mainview": {"show": True},
    "listview": {"order": {}, "page": 25, "filter": [c["name"] for c in columns[1:]]},
    "editview": {"readonly": True},
}
with open("settings.json", "w") as file:
    json.dump({"airports": airports}, file)
PYTHON
    cat >server.js <<'JS'
const mysql = { database: 'register', user: 'root', socketPath: 'mariadb.sock' }
const admin = { settings: 'settings.json', readonly: true }
const app = require('express-admin')({ config: { mysql, admin }, settings: require('./settings') })
// The routes are mounted once the schema has been read.
const listen = () => app._router ? app.listen(process.env.PORT, '127.0.0.1') : setTimeout(listen, 50)
listen()
JS
}
prepare
start_mariadb
NODE_ENV=production exec node server.js
