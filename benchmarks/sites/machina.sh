#!/bin/bash
# A django-machina forum, with a board for each subject and a topic for each of 1,500 quotations.
source "$(dirname "$0")/lib-django.sh"

build() {
    pypi django-machina==1.3.1 'django~=4.2.0' whoosh==2.7.4 'setuptools<80'
    unpack fortunes
    records quotes-en 1500
    django_settings <<'PYTHON'
import machina

APPS = ["forum", "forum_conversation", "forum_feeds", "forum_moderation", "forum_search"]
APPS += ["forum_tracking", "forum_member", "forum_permission"]
APPS += ["forum_conversation.forum_attachments", "forum_conversation.forum_polls"]
INSTALLED_APPS += ["mptt", "machina", *(f"machina.apps.{app}" for app in APPS)]
MIDDLEWARE += ["machina.apps.forum_permission.middleware.ForumPermissionMiddleware"]
CONTEXT += ["machina.core.context_processors.metadata"]
TEMPLATES[0]["DIRS"] = [machina.MACHINA_MAIN_TEMPLATE_DIR]
CACHES = dict.fromkeys(
    ["default", "machina_attachments"],
    {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
)
PYTHON
    echo 'from machina.urls import urlpatterns' >urls.py
    venv/bin/django-admin migrate --verbosity 0
    load venv/bin/python <<'PYTHON'
import django

django.setup()
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from machina.apps.forum.models import Forum
from machina.apps.forum_conversation.models import Post, Topic
from machina.apps.forum_permission.shortcuts import assign_perm

with transaction.atomic(), open("truth.jsonl", "w") as truth:
    for permission in "can_see_forum", "can_read_forum":
        assign_perm(permission, AnonymousUser())
    for row in rows:
        forum, _ = Forum.objects.get_or_create(name=row["topic"], type=Forum.FORUM_POST)
        topic = Topic.objects.create(
            forum=forum, subject=row["title"], type=Topic.TOPIC_POST, status=Topic.TOPIC_UNLOCKED
        )
        post = Post.objects.create(
            topic=topic, subject=row["title"], content=row["text"],
            username=row["source"].partition(",")[0][:100], anonymous_key="guest",
        )
        # Only the application knows the slugs in a topic's address.
        row["url_path"] = f"/forum/{forum.slug}-{forum.pk}/topic/{topic.slug}-{topic.pk}/"
        print(json.dumps(row), file=truth)
PYTHON
    venv/bin/django-admin rebuild_index --noinput
}
prepare
django_server
