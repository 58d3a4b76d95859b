#!/bin/bash
# Shaarli in French, with a note for each of 1,500 German quotations.
source "$(dirname "$0")/lib.sh"
need php-cli shaarli

build() {
    unpack fortunes-de
    records quotes-de 1500 '/shaare/n{id:05}'
    cp -R /usr/share/shaarli www
    mkdir -p data cache pagecache tmp
    grep -rlE '/(var/(lib|cache)|usr/share)/shaarli' www --include '*.php' |
        xargs sed -Ei "s#/var/(lib|cache)/shaarli#$STATE#; s#/usr/share/shaarli#$STATE/www#"
    php <<'PHP'
<?php
require 'www/autoload.php';
require 'www/application/Utils.php';
require 'www/application/bookmark/LinkUtils.php';
define('SHAARLI_MUTEX_FILE', 'truth.jsonl');
$conf = new Shaarli\Config\ConfigManager();
$conf->set('credentials', ['login' => 'curator', 'salt' => uniqid(), 'hash' => 'none']);
$conf->set('general.title', 'Citations');
$conf->set('general.timezone', 'UTC');
$conf->set('translation.language', 'fr');
$conf->set('updates.check_updates', false);
$conf->set('thumbnails.mode', 'none');
$conf->write(true);
$notes = new Shaarli\Bookmark\BookmarkArray();
foreach (array_map('json_decode', file('truth.jsonl')) as $row) {
    $notes[$row->id] = (new Shaarli\Bookmark\Bookmark())->fromArray([
        'id' => $row->id, 'shorturl' => basename($row->url_path), 'url' => $row->url_path,
        'title' => $row->title, 'description' => "$row->text\n\n$row->source",
        'tags' => [$row->topic], 'created' => new DateTime("2020-01-01 +$row->id days"),
    ]);
}
$notes->reorder();
(new Shaarli\Bookmark\BookmarkIO($conf))->write($notes);
PHP
}
prepare
php_server www
