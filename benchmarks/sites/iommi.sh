#!/bin/bash
# An iommi table with filters, in German, over 2,500 airports. Its `postprocess` hook keeps only
# the first 200 matches of a search.
source "$(dirname "$0")/lib-django.sh"
command -v npm >/dev/null || need npm

build() {
    pypi iommi==7.31.0 'django~=5.2.0' 'whitenoise~=6.9'
    vendor airportsdata==20260905
    records airports 2500
    sqlite_table site.db airports 'icao text PRIMARY KEY' 'name text' 'city text' 'subd text' \
        'country text' 'elevation int'
    npm install --silent --ignore-scripts --legacy-peer-deps --prefix cdn bootstrap@5.3.3 \
        bootstrap-icons@1.7.1 @popperjs/core@2.10.2 select2@4.0.12 jquery@3.4.1
    django_settings <<'PYTHON'
LANGUAGE_CODE = "de"
INSTALLED_APPS = INSTALLED_APPS[:-2] + ["iommi"]
MIDDLEWARE = ["whitenoise.middleware.WhiteNoiseMiddleware", "urls.local_assets", *MIDDLEWARE]
MIDDLEWARE += ["iommi.middleware"]
STATICFILES_DIRS, WHITENOISE_USE_FINDERS = ["cdn/node_modules"], True
PYTHON
    cat >urls.py <<'PYTHON'
import re
from django.db import models
from django.urls import path
from iommi import Table

COUNTRIES = [(code, code) for code in "AR BO BR CL CO EC MX PE PY UY VE".split()]

class Airport(models.Model):
    icao = models.CharField("ICAO", max_length=4, primary_key=True)
    name = models.CharField("Name", max_length=100)
    city = models.CharField("Ort", max_length=100, null=True)
    subd = models.CharField("Region", max_length=100, null=True)
    country = models.CharField("Land", max_length=2, choices=COUNTRIES)
    elevation = models.IntegerField("Höhe")

    class Meta:
        app_label, db_table, ordering = "iommi", "airports", ["icao"]
        verbose_name_plural = "Flugplätze"

table = Table(
    auto__model=Airport,
    columns__icao__include=True,
    columns__name__filter=dict(include=True, freetext=True),
    columns__city__filter=dict(include=True, freetext=True),
    columns__subd__filter__include=True,
    columns__country__filter__include=True,
    columns__elevation__filter__include=True,
    query__postprocess=lambda rows, **_: rows.filter(pk__in=rows.values("pk")[:200]),
)
urlpatterns = [path("airports/", table.as_view())]

def local_assets(get_response):
    def respond(request):
        response = get_response(request)
        page = re.sub(rb"https://cdn.jsdelivr.net/npm/(.+?)@[\d.]+", rb"/static/\1", response.content)
        response.content = re.sub(rb"https://code.jquery.com/[^\"]+", b"/static/jquery/dist/jquery.js", page)
        del response["Content-Length"]
        return response
    return respond
PYTHON
}
prepare
django_server
