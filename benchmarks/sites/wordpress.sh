#!/bin/bash
# WordPress in Spanish, with its Twenty Twenty-One theme and a post for each of 1,200 quotations.
source "$(dirname "$0")/lib.sh"
need wordpress wordpress-l10n wordpress-theme-twentytwentyone mariadb-server php-cli php-mysql

build() {
    unpack fortunes-es
    records quotes-es 1200 '/?p={id}'
    cp -RL /usr/share/wordpress www
    cat >www/wp-config.php <<'PHP'
<?php
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . getenv('STATE') . '/mariadb.sock');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', 'http://127.0.0.1:' . getenv('PORT'));
define('WP_SITEURL', WP_HOME);
define('WP_DEFAULT_THEME', 'twentytwentyone');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
PHP
    start_mariadb
    sql -e 'CREATE DATABASE wordpress'
    php <<'PHP'
<?php
define('WP_INSTALLING', true);
function wp_new_blog_notification() {}
function wp_install_defaults() {}
require 'www/wp-load.php';
require 'www/wp-admin/includes/upgrade.php';
add_filter('pre_http_request', fn() => new WP_Error('offline', 'offline'));
wp_install('Citas', 'editor', 'editor@example.invalid', true, '', wp_generate_password(), 'es_ES');
update_option('WPLANG', 'es_ES');
update_option('permalink_structure', '');
update_option('show_avatars', 0);
update_option('widget_search', [2 => ['title' => ''], '_multiwidget' => 1]);
update_option('sidebars_widgets', ['sidebar-1' => ['search-2'], 'array_version' => 3]);
$wpdb->query('START TRANSACTION');
$rows = array_map('json_decode', file('truth.jsonl'));
$truth = fopen('truth.jsonl', 'w');
foreach ($rows as $row) {
    wp_insert_post(wp_slash([
        'import_id' => $row->id,
        'post_author' => 1,
        'post_status' => 'publish',
        'post_date' => gmdate('Y-m-d H:i:s', strtotime("2019-01-01 +$row->id days")),
        'post_title' => esc_html($row->title),
        'post_content' => esc_html("$row->text\n\n$row->source"),
        'post_category' => [wp_create_category($row->topic)],
    ]));
    $row->title = html_entity_decode(get_the_title($row->id)); // With WordPress's curly quotes.
    fwrite($truth, json_encode($row) . "\n");
}
$wpdb->query('COMMIT');
PHP
}
prepare
start_mariadb
php_server www
