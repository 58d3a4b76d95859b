#!/bin/bash
# A public-inbox mail archive, with a message for each of 1,500 commits to GNU grep, tar and Wget.
source "$(dirname "$0")/lib.sh"
need public-inbox libsearch-xapian-perl libplack-perl libdbd-sqlite3-perl git
export PI_CONFIG=$STATE/config PI_DIR=$STATE HOME=$STATE

build() {
    unpack grep tar wget
    records changelog 1500 '/commits/{id}@example.invalid/'
    public-inbox-init -V2 commits "$STATE/inbox" /commits commits@example.invalid
    echo 'GNU commits' >inbox/description
    load <<'PYTHON'
from datetime import datetime
from email.headerregistry import Address
from email.message import EmailMessage
from mailbox import Maildir

folder = Maildir("mail")
for row in rows:
    message = EmailMessage()
    message["From"] = Address(row["author"], "author", "example.invalid")
    message["To"] = "commits@example.invalid"
    message["Subject"] = row["title"]
    message["Date"] = datetime.fromisoformat(row["date"] + "T12:00Z")
    message["Message-ID"] = f"<{row['id']}@example.invalid>"
    message.set_content(row["text"] or row["title"])
    folder.add(message)
PYTHON
    perl -MPublicInbox::Config -MPublicInbox::InboxWritable -MPublicInbox::Eml -e '
        my $inbox = PublicInbox::Config->new->lookup_name("commits");
        my $importer = PublicInbox::InboxWritable->new($inbox)->importer(0);
        $importer->add(PublicInbox::InboxWritable::eml_from_path($_)) for @ARGV;
        $importer->done' mail/new/*
}
prepare
exec public-inbox-httpd --worker-processes 0 --listen "127.0.0.1:$PORT"
