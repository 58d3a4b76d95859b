#!/bin/bash
# The site search of Wagtail's project template, over 1,200 pages of WordNet nouns.
source "$(dirname "$0")/lib.sh"
export DJANGO_SETTINGS_MODULE=glossary.settings.dev PYTHONPATH=$STATE

build() {
    pypi wagtail==6.3.5 # Later ones need a newer Python than Debian 12 has.
    unpack wordnet-base
    records wordnet 1200 '/entry-{id}/'
    venv/bin/wagtail start glossary .
    echo 'DEBUG = False' >glossary/settings/local.py
    cat >>home/models.py <<'PYTHON'

from wagtail.search import index

class Entry(Page):
    template = "base.html"
    search_fields = Page.search_fields + [index.SearchField("search_description")]
PYTHON
    venv/bin/django-admin makemigrations --verbosity 0
    venv/bin/django-admin migrate --verbosity 0
    venv/bin/django-admin collectstatic --verbosity 0 --noinput
    load venv/bin/python <<'PYTHON'
import django

django.setup()
from django.db import transaction
from home.models import Entry, HomePage

home = HomePage.objects.get()
with transaction.atomic():
    for row in rows:
        entry = Entry(title=row["title"], slug=f"entry-{row['id']}", search_description=row["text"])
        home.add_child(instance=entry)
PYTHON
}
prepare
wsgi_server glossary.wsgi:application
