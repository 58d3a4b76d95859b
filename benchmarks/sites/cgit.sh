#!/bin/bash
# cgit, with a commit for each of 2,000 entries in the ChangeLogs of GNU grep, sed, tar and Wget.
source "$(dirname "$0")/lib.sh"
need cgit git lighttpd

build() {
    unpack grep sed tar wget
    records changelog 2000
    git_repository '/cgit/commits/commit/?id={}'
    printf '%s\n' repo.url=commits "repo.path=$STATE/commits.git" >cgitrc
}
prepare
web_server /usr/share/cgit <<CONF
alias.url = ("/cgit/" => "/usr/lib/cgit/cgit.cgi/")
cgi.assign = (".cgi" => "")
setenv.add-environment = ("CGIT_CONFIG" => "$STATE/cgitrc")
CONF
