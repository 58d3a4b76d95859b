#!/bin/bash
# An Oscar shop with 1,500 Debian packages as its products, priced at a penny a kilobyte.
source "$(dirname "$0")/lib-django.sh"

build() {
    pypi 'django-oscar[sorl-thumbnail]==3.2.6' 'django~=4.2.0' whoosh==2.7.4 'setuptools<80'
    flock "$APT_LOCK" apt-get update -qq
    records packages 1500 '/catalogue/{slug}_{id}/'
    django_settings <<'PYTHON'
import oscar
from oscar.defaults import *

INSTALLED_APPS = list(dict.fromkeys(INSTALLED_APPS + oscar.INSTALLED_APPS))
AUTHENTICATION_BACKENDS = ["oscar.apps.customer.auth_backends.EmailBackend"]
MIDDLEWARE += ["oscar.apps.basket.middleware.BasketMiddleware"]
CONTEXT += [
    "oscar.apps.search.context_processors.search_form",
    "oscar.apps.checkout.context_processors.checkout",
    "oscar.core.context_processors.metadata",
]
MEDIA_ROOT = "media"
OSCAR_SEARCH_FACETS = {"fields": {}, "queries": {}}  # Whoosh has no facets.
PYTHON
    cat >urls.py <<'PYTHON'
from django.apps import apps
from django.urls import include, path

urlpatterns = [
    path("i18n/", include("django.conf.urls.i18n")),
    path("", include(apps.get_app_config("oscar").urls[0])),
]
PYTHON
    mkdir media
    cp venv/lib/python3*/site-packages/oscar/static/oscar/img/image_not_found.jpg media
    venv/bin/django-admin migrate --verbosity 0
    load venv/bin/python <<'PYTHON'
import django

django.setup()
from decimal import Decimal
from django.db import transaction
from oscar.apps.catalogue.categories import create_from_breadcrumbs
from oscar.apps.catalogue.models import Product, ProductClass
from oscar.apps.partner.models import Partner

with transaction.atomic():
    kind = ProductClass.objects.create(name="Package", track_stock=False)
    partner = Partner.objects.create(name="Debian")
    for row in rows:
        product = Product.objects.create(
            id=row["id"], slug=row["slug"], title=row["title"], product_class=kind,
            description=f"Maintained by {row['maintainer']}.",
        )
        product.categories.add(create_from_breadcrumbs(row["section"]))
        price = Decimal(row["size"] // 1000 + 1) / 100
        product.stockrecords.create(partner=partner, partner_sku=row["name"], price=price)
PYTHON
    venv/bin/django-admin rebuild_index --noinput
}
prepare
django_server
