#!/bin/bash
# AdminJS's list of 1,500 Debian packages, with no login and with its stock actions.
source "$(dirname "$0")/lib.sh"
command -v npm >/dev/null || need npm
need mariadb-server

build() {
    npm install --prefix . --silent --ignore-scripts --no-audit --no-fund --legacy-peer-deps \
        adminjs@7.8.17 @adminjs/express@6.1.1 @adminjs/sequelize@4.1.1 sequelize@6.37.7 \
        mysql2@3.14.1 express@4.21.2 express-formidable@1.2.0 express-session@1.18.1 tslib@2.8.1 \
        @tiptap/extension-horizontal-rule@2.1.13 # Later ones do not fit the editor that AdminJS pins.
    # The stock page takes its font from another host.
    sed -i '/fonts\.googleapis\.com/d' node_modules/adminjs/lib/frontend/layout-template.js
    records packages 1500
    cat >server.mjs <<'JS'
import fs from 'fs'
import AdminJS from 'adminjs'
import plugin from '@adminjs/express'
import * as adapter from '@adminjs/sequelize'
import express from 'express'
import { DataTypes, Sequelize } from 'sequelize'

const db = new Sequelize('archive', 'root', '', {
    dialect: 'mysql', dialectOptions: { socketPath: 'mariadb.sock' }, logging: false,
})
const { STRING, INTEGER } = DataTypes
const fields = { name: STRING, section: STRING, maintainer: STRING, size: INTEGER }
const Package = db.define('package', fields, { timestamps: false })
await db.sync({ force: true }) // Any visitor may edit it.
await Package.bulkCreate(fs.readFileSync('truth.jsonl', 'utf8').trim().split('\n').map(JSON.parse))
AdminJS.registerAdapter(adapter)
const admin = new AdminJS({ resources: [Package] })
await admin.initialize()
express()
    .use((request, _, next) => { console.log(request.method, request.url); next() })
    .use('/admin', plugin.buildRouter(admin))
    .listen(process.env.PORT, '127.0.0.1')
JS
    # A name tells a record better than its number, which a size may equal.
    sed -i 's/^{"key": [0-9]*, \(.*"name": \("[^"]*"\)\)/{"key": \2, \1/' truth.jsonl
}
prepare
start_mariadb
sql -e 'CREATE DATABASE IF NOT EXISTS archive'
NODE_ENV=production exec node server.mjs >requests.log
