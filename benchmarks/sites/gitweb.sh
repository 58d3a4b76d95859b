#!/bin/bash
# gitweb, with a commit for each of 1,000 entries in the ChangeLogs of GNU coreutils and findutils.
source "$(dirname "$0")/lib.sh"
need gitweb libcgi-pm-perl lighttpd

build() {
    unpack coreutils findutils
    records changelog 1000
    git_repository '/gitweb.cgi?p=commits.git;a=commit;h={}'
    echo "\$projectroot = '$STATE';" >gitweb.conf
}
prepare
web_server /usr/share/gitweb <<CONF
cgi.assign = (".cgi" => "")
setenv.add-environment = ("GITWEB_CONFIG" => "$STATE/gitweb.conf")
CONF
