#!/bin/bash
# django-haystack's search view over 1,500 ChangeLog entries, with the template and the date-range
# form that its tutorial describes. A hook of the view keeps only the first 100 matches.
source "$(dirname "$0")/lib-django.sh"

build() {
    pypi django-haystack==3.3.0 'django~=4.2.0' whoosh==2.7.4 'setuptools<80'
    unpack grep sed tar wget
    records changelog 1500 '/changes/{id}/'
    django_settings <<<'INSTALLED_APPS = ["haystack", "changes"]; del MIDDLEWARE[3:], CONTEXT[2:]'
    mkdir -p changes/templates/{search,changes}
    touch changes/__init__.py
    cat >changes/models.py <<'PYTHON'
from django.db import models

class Change(models.Model):
    title, project, author = models.TextField(), models.TextField(), models.TextField()
    date = models.DateField()
PYTHON
    cat >changes/search_indexes.py <<'PYTHON'
from haystack import indexes
from .models import Change

class ChangeIndex(indexes.SearchIndex, indexes.Indexable):
    text = indexes.CharField(document=True, model_attr="title")
    project = indexes.CharField(model_attr="project")
    date = indexes.DateField(model_attr="date")

    def get_model(self):
        return Change
PYTHON
    cat >urls.py <<'PYTHON'
from django import forms
from django.urls import path
from django.views.generic import DetailView
from haystack.forms import SearchForm
from haystack.generic_views import SearchView
from changes.models import Change

class ChangeForm(SearchForm):
    project = forms.ChoiceField(
        required=False, choices=[("", "---------"), *((p, p) for p in ("grep", "sed", "tar", "wget"))]
    )
    start_date = forms.DateField(required=False)
    end_date = forms.DateField(required=False)

    def search(self):
        matches = super().search() if self.cleaned_data["q"] else self.searchqueryset.all()
        for field, lookup in ("project", "project"), ("start_date", "date__gte"), ("end_date", "date__lte"):
            if self.cleaned_data[field]:
                matches = matches.filter(**{lookup: self.cleaned_data[field]})
        return matches

class Search(SearchView):
    form_class = ChangeForm

    def paginate_queryset(self, queryset, page_size):
        return super().paginate_queryset(list(queryset[:100]), page_size)

urlpatterns = [path("search/", Search.as_view()), path("changes/<pk>/", DetailView.as_view(model=Change))]
PYTHON
    echo '<h1>{{ object.title }}</h1>' >changes/templates/changes/change_detail.html
    cat >changes/templates/search/search.html <<'HTML'
<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Search</title>
<h2>Search</h2>
<form method="get" action=".">
  <table>{{ form.as_table }}<tr><td>&nbsp;</td><td><input type="submit" value="Search"></td></tr></table>
  {% if request.GET and form.is_valid %}
  <h3>Results</h3>
  {% for result in page_obj.object_list %}
  <p><a href="/changes/{{ result.pk }}/">{{ result.object.title }}</a><br>
     {{ result.object.author }}, {{ result.object.date }}</p>
  {% empty %}<p>No results found.</p>{% endfor %}
  {% if page_obj.has_other_pages %}<div>
    {% if page_obj.has_previous %}<a href="?{% for f in form %}{{ f.name }}={{ f.value|default:''|urlencode }}&amp;{% endfor %}page={{ page_obj.previous_page_number }}">{% endif %}&laquo; Previous{% if page_obj.has_previous %}</a>{% endif %}
    |
    {% if page_obj.has_next %}<a href="?{% for f in form %}{{ f.name }}={{ f.value|default:''|urlencode }}&amp;{% endfor %}page={{ page_obj.next_page_number }}">{% endif %}Next &raquo;{% if page_obj.has_next %}</a>{% endif %}
  </div>{% endif %}
  {% endif %}
</form>
HTML
    venv/bin/django-admin migrate --run-syncdb --verbosity 0
    load venv/bin/python <<'PYTHON'
import django

django.setup()
from changes.models import Change

fields = "id", "title", "project", "author", "date"
Change.objects.bulk_create(Change(**{name: row[name] for name in fields}) for row in rows)
PYTHON
    venv/bin/django-admin rebuild_index --noinput
}
prepare
django_server
