"""One search form in three real form libraries, which give their own translated error messages."""

import json
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

import django
import wtforms
from django import forms
from django.conf import settings
from django.utils import translation
from django.utils.datastructures import MultiValueDict
from wtforms import validators

Values = dict[str, str]
Errors = dict[str, list[str]]

settings.configure(LOCALE_PATHS=[Path(django.__file__).parent / "contrib/admin/locale"])
django.setup()


class DjangoForm(forms.Form):
    q = forms.CharField(min_length=3, max_length=20)
    year = forms.IntegerField(required=False, min_value=1800, max_value=2030)
    day = forms.DateField(required=False)


class WTForm(wtforms.Form):
    q = wtforms.StringField(validators=[validators.InputRequired(), validators.Length(3, 20)])
    year = wtforms.IntegerField(
        validators=[validators.Optional(), validators.NumberRange(1800, 2030)]
    )
    day = wtforms.DateField(validators=[validators.Optional()])


def by_django(language: str, queries: Sequence[Values]) -> list[Errors]:
    with translation.override(language):
        return [{name: [*said] for name, said in DjangoForm(q).errors.items()} for q in queries]


def by_wtforms(language: str, queries: Sequence[Values]) -> list[Errors]:
    replies = []
    for query in queries:
        data = MultiValueDict({name: [text] for name, text in query.items()})
        form = WTForm(data, meta={"locales": [language]})
        form.validate()
        replies.append(form.errors)
    return replies


def by_symfony(language: str, queries: Sequence[Values]) -> list[Errors]:
    command = ["php", str(Path(__file__).with_name("validate.php"))]
    request = json.dumps({"language": language, "queries": queries})
    return json.loads(subprocess.check_output(command, input=request, text=True))


LIBRARIES: dict[str, Callable[[str, Sequence[Values]], list[Errors]]] = {
    "Django": by_django,
    "WTForms": by_wtforms,
    "Symfony": by_symfony,
}


def count_line(language: str, count: int) -> str:
    """The number of results, as Django's admin says it."""
    with translation.override(language):
        said = translation.ngettext("%(counter)s result", "%(counter)s results", count)
    return said % {"counter": count}


def nothing_line(language: str) -> str:
    with translation.override(language):
        return translation.gettext("None available")
