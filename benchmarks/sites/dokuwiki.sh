#!/bin/bash
# DokuWiki in German, with a page for each of 1,500 German quotations.
source "$(dirname "$0")/lib.sh"
need dokuwiki php-cli php-xml

build() {
    unpack fortunes-de
    records quotes-de 1500 '/doku.php?id=zitat:{id}'
    cp -RL /usr/share/dokuwiki www
    cp -RL /etc/dokuwiki conf
    echo "<?php define('DOKU_CONF', '$STATE/conf/');" >www/inc/preload.php
    mkdir -p data/{attic,cache,index,locks,log,media,media_attic,media_meta,meta,pages/zitat,tmp}
    echo '* @ALL 1' >conf/acl.auth.php
    : >conf/users.auth.php
    cat >conf/local.php <<PHP
<?php
\$conf['title'] = 'Zitate';
\$conf['lang'] = 'de';
\$conf['savedir'] = '$STATE/data';
\$conf['useacl'] = 1;
\$conf['useheading'] = 1;
\$conf['updatecheck'] = 0;
\$conf['dnslookups'] = 0;
PHP
    load <<'PYTHON'
for row in rows:
    with open(f"data/pages/zitat/{row['id']}.txt", "w") as page:
        page.write("====== {title} ======\n\n{text}\n\n//{source}//\n".format_map(row))
PYTHON
    HTTP_HOST=127.0.0.1 SERVER_PORT=80 php www/bin/indexer.php --quiet
}
prepare
php_server www
