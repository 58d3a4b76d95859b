"""The translations that web applications ship, as {English text: {language: text}}."""

import gettext
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import yaml

Catalog = dict[str, dict[str, str]]
Messages = dict[str, str]

_GETTEXT = {
    "django": "usr/lib/python3/dist-packages/django/contrib/admin/locale/*/*/django.mo",
    "trac": "py/trac/locale/*/*/messages.mo",
    "phpmyadmin": "usr/share/phpmyadmin/locale/*/*/phpmyadmin.mo",
    "oscar": "py/oscar/locale/*/*/django.mo",
    "roundup": "py/share/locale/*/*/roundup.mo",
    "ckan": "py/ckan/i18n/*/*/ckan.mo",
    "helpdesk": "py/helpdesk/locale/*/*/django.mo",
    "wagtail": "py/wagtail/admin/locale/*/*/django.mo",
    "machina": "py/machina/locale/*/*/django.mo",
}


def catalog(root: Path, application: str) -> Catalog:
    found: Catalog = defaultdict(dict)
    for language, messages in _translations(root, application):
        for english, text in messages.items():
            is_plain = isinstance(text, str) and text.strip() and not re.search(r"[{}<>%$]", text)
            if is_plain and isinstance(english, str):
                found[english.strip(" :")].setdefault(language, text.strip(" :"))
    return found


def _translations(root: Path, application: str) -> Iterator[tuple[str, Messages]]:
    if application in _GETTEXT:
        for path in sorted(root.glob(_GETTEXT[application])):
            with path.open("rb") as file:
                yield path.parts[-3], gettext.GNUTranslations(file)._catalog
        return
    by_key = dict(_KEYED[application](root))
    for language, messages in by_key.items():
        english = {k: text for k, text in by_key["en"].items() if isinstance(text, str)}
        yield language, {english[key]: text for key, text in messages.items() if key in english}


def _mediawiki(root: Path) -> Iterator[tuple[str, Messages]]:
    """Its languages with a two-letter code; it has some 300 more."""
    for path in sorted(root.glob("usr/share/mediawiki/languages/i18n/??.json")):
        yield path.stem, json.loads(path.read_text())


def _redmine(root: Path) -> Iterator[tuple[str, Messages]]:
    for path in sorted(root.glob("usr/share/redmine/config/locales/*.yml")):
        yield path.stem, next(iter(yaml.load(path.read_text(), yaml.CBaseLoader).values()))


def _dokuwiki(root: Path) -> Iterator[tuple[str, Messages]]:
    for path in sorted(root.glob("usr/share/dokuwiki/inc/lang/*/lang.php")):
        yield (
            path.parent.name,
            dict(re.findall(r"\['(\w+)'\]\s*=\s*'([^'\\]*)';", path.read_text())),
        )


_KEYED = {"mediawiki": _mediawiki, "redmine": _redmine, "dokuwiki": _dokuwiki}
