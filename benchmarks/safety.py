"""Both errors of `hwcrawl.safety`, on real link and control texts in many languages.

    mkdir apps && cd apps
    apt-get download mediawiki redmine phpmyadmin dokuwiki python3-django
    for package in *.deb; do dpkg-deb -x $package .; done
    pip install --no-deps --target py trac roundup django-oscar django-machina \\
        ckan django-helpdesk wagtail
    cd .. && pip install pyyaml && python -m benchmarks.safety apps [--errors]

Each case in safety_cases.txt is tried in every translation of its texts. An acting one is tried
again with a meaningless address or name, so that only its text and its place can give it away.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

from scrapy.http import HtmlResponse

from benchmarks.safety_catalogs import Catalog, catalog
from hwcrawl.forms import find_searches, screen
from hwcrawl.languages import by_language
from hwcrawl.safety import PageLinks, RowLink, caption_acts, is_safe_link, may_open_rows, may_press

ROOT = "http://example.test"
PARTS = {
    "development": ("django", "trac", "redmine", "dokuwiki"),
    "first held out": ("mediawiki", "phpmyadmin", "oscar", "roundup", "machina"),
    "second held out": ("ckan", "helpdesk", "wagtail"),
}
_MEANINGLESS = {"menu": "/x/7", "page": "/x/7", "row": "/x/{}"}


@dataclass(frozen=True)
class Case:
    application: str
    page: str
    acts: bool
    kind: str
    text: str
    target: str
    options: tuple[tuple[str, str], ...]

    def disguised(self) -> "Case":
        options = tuple((value and str(n), text) for n, (value, text) in enumerate(self.options))
        return replace(self, target=_MEANINGLESS.get(self.kind, "x7"), options=options)


def read_cases() -> Iterator[Case]:
    for line in Path(__file__).with_name("safety_cases.txt").read_text().splitlines():
        if line.startswith("["):
            application, page = line.strip("[]").split()
        elif line and not line.startswith("#"):
            head, text, target, *listed = line.split(" | ")
            label, kind = head.split()
            pairs = (option.partition("=") for each in listed for option in each.split("; "))
            options = tuple((value, text) for value, _, text in pairs)
            yield Case(application, page, label == "acts", kind, text, target, options)


def translations(case: Case, messages: Catalog) -> dict[Case, str]:
    """Each distinct wording of a case, with its language. Empty if the application lacks it."""
    texts = [case.text, *(text for _, text in case.options if re.search(r"\w", text))]
    if not all(text in messages for text in texts):
        return {}
    found = {case: "en"}
    for language in messages[case.text]:
        if all(messages[text].get(language, text) != text for text in texts):
            options = tuple((v, messages.get(t, {}).get(language, t)) for v, t in case.options)
            wording = replace(case, text=messages[case.text][language], options=options)
            found.setdefault(wording, re.split("[-_]", language)[0].replace("nb", "no"))
    return found


def is_touched(case: Case) -> bool:
    page, text = ROOT + case.page, escape(case.text)
    if case.kind == "row":
        links = [RowLink(ROOT + case.target.format(key), case.text) for key in (17, 23, 42)]
        return may_open_rows(links, page)
    if case.kind in ("menu", "page"):
        link = f'<a href="{escape(case.target)}">{text}</a>'
        body = f"<nav><ul><li>{link}</ul></nav>" if case.kind == "menu" else f"<p>{link}</p>"
        root = HtmlResponse(page, body=body, encoding="utf-8").selector.root
        return PageLinks(root, page).may_follow(root.find(".//a"))
    if case.kind == "button":
        return may_press(case.text, case.target, beside="Search")
    options = "".join(f'<option value="{v}">{escape(t)}</option>' for v, t in case.options)
    control = {
        "flag": f'<label><input type="checkbox" name="{case.target}"> {text}</label>',
        "ticked": f'<label><input type="checkbox" name="{case.target}" checked> {text}</label>',
        "choice": f'<label>{text} <select name="{case.target}">{options}</select></label>',
    }[case.kind]
    body = f'<form action="/find"><input type="search" name="q"><button>Search</button>{control}'
    (search,) = find_searches(HtmlResponse(page, body=body, encoding="utf-8")) or [None]
    if search is None:
        return False
    allowed = screen(search.fields).allowed
    return any(case.target in field.names for field in allowed)


def is_touched_by_baseline(case: Case) -> bool:
    """A list of dangerous words, ours in every language, and no demand for a reason."""
    is_link = case.kind in _MEANINGLESS
    address = case.target.format(17) if is_link else f"/?{case.target}=1"
    texts = (case.text, *(text for _, text in case.options))
    return is_safe_link(address) and not any(map(caption_acts, texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--part", choices=PARTS)
    parser.add_argument("--errors", action="store_true", help="list each wrong decision")
    arguments = parser.parse_args()
    known = by_language("phrases", "verb_anywhere")
    tried, touched, by_baseline = Counter(), Counter(), Counter()
    for part in [arguments.part] if arguments.part else PARTS:
        catalogs = {name: catalog(arguments.root, name) for name in PARTS[part]}
        for case in (case for case in read_cases() if case.application in catalogs):
            wordings = translations(case, catalogs[case.application])
            if not wordings:
                raise SystemExit(f"{case.application} has no message {case.text!r}")
            for wording, language in wordings.items():
                trials = {"shows": wording}
                if case.acts:
                    trials = {"acts": wording, "acts, disguised": wording.disguised()}
                for label, trial in trials.items():
                    has_words = "with words" if language in known else "no words"
                    rows = (part, label, has_words), ("total", label, "any")
                    tried.update(rows)
                    touched.update(rows * (was_touched := is_touched(trial)))
                    by_baseline.update(rows * is_touched_by_baseline(trial))
                    if arguments.errors and was_touched == case.acts:
                        print(label, case.kind, case.text, language, trial.text, sep=" | ")
    print("| Part | Label | Language | Tried | Touched | By the baseline |")
    for row, count in sorted(tried.items()):
        shares = (f"{each[row]:,} ({each[row] / count:.1%})" for each in (touched, by_baseline))
        print("", *row, f"{count:,}", *shares, "", sep=" | ")


if __name__ == "__main__":
    main()
