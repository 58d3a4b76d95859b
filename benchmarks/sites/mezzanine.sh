#!/bin/bash
# A Mezzanine blog, with a post for each of 1,000 quotations.
source "$(dirname "$0")/lib.sh"

build() {
    pypi mezzanine==6.1.1 'django~=4.2.0' 'setuptools<80'
    unpack fortunes
    records quotes-en 1000 '/blog/quotation-{id}/'
    venv/bin/mezzanine-project journal .
    printf '%s\n' 'ALLOWED_HOSTS = ["127.0.0.1"]' 'TIME_ZONE = "UTC"' 'DEBUG = False' >>journal/local_settings.py
    venv/bin/python manage.py createdb --noinput --nodata --verbosity 0
    DJANGO_SETTINGS_MODULE=journal.settings load venv/bin/python <<'PYTHON'
import django

django.setup()
from datetime import UTC, datetime, timedelta
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.html import escape
from mezzanine.blog.models import BlogCategory, BlogPost

with transaction.atomic():
    editor = User.objects.create(username="editor")
    for row in rows:
        post = BlogPost.objects.create(
            title=row["title"], slug=f"quotation-{row['id']}", content=f"<p>{escape(row['text'])}</p>",
            user=editor, publish_date=datetime(2020, 1, 1, tzinfo=UTC) + timedelta(row["id"]),
        )
        post.categories.add(BlogCategory.objects.get_or_create(title=row["topic"])[0])
PYTHON
}
prepare
wsgi_server journal.wsgi:application
