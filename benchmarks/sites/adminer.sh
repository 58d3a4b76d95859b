#!/bin/bash
# Adminer Editor over 5,000 ISO 3166-2 subdivisions. Its hooks sign every visitor in, and keep
# only the first 200 matches of a search.
source "$(dirname "$0")/lib.sh"
need adminer php-cli php-sqlite3

build() {
    unpack iso-codes
    records subdivisions 5000
    sqlite_table original.db subdivisions 'code varchar(6) PRIMARY KEY' 'name varchar(80)' \
        'country varchar(60) REFERENCES countries (name)' 'type varchar(60) REFERENCES types (name)'
    load <<'PYTHON'
import sqlite3

with sqlite3.connect("original.db") as db:
    for table, column in ("countries", "country"), ("types", "type"):
        db.execute(f"CREATE TABLE {table} (name varchar(60) PRIMARY KEY)")
        db.execute(f"INSERT INTO {table} SELECT DISTINCT {column} FROM subdivisions")
PYTHON
    mkdir www
    cat >www/index.php <<'PHP'
<?php
$_GET += ['sqlite' => '', 'username' => ''];

function adminer_object() {
    set_password('sqlite', '', '', '');

    class Register extends Adminer {
        function login($login, $password) { return true; }

        function database() { return getenv('STATE') . '/places.db'; }

        function rowDescription($table) { return 'name'; } // Makes each foreign key a select.

        function selectQueryBuild($select, $where, $group, $order, $limit, $page) {
            $matches = 'SELECT ' . implode(', ', $select) . ' FROM ' . table($_GET['select'])
                . ($where ? ' WHERE ' . implode(' AND ', $where) : '')
                . ($order ? ' ORDER BY ' . implode(', ', $order) : '');
            $limit = (int) $limit ?: 200;
            return "SELECT * FROM ($matches LIMIT 200) LIMIT $limit OFFSET " . $limit * (int) $page;
        }
    }
    return new Register;
}

include '/usr/share/adminer/editor.php';
PHP
}
prepare
cp original.db places.db # Any visitor may edit it.
php_server www
