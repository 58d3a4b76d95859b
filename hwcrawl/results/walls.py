"""Pages that stand in the way of the results: CAPTCHAs, logins, blocks and consent forms.

A wall is what a page is *about*. So the signs count only in its main part, or in its title and
headings: a login box in a header, a cookie banner, or a record that mentions a CAPTCHA is no wall.
"""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from scrapy.http import Response

from hwcrawl.languages import pattern
from hwcrawl.results import words
from hwcrawl.results.controls import controls
from hwcrawl.results.page import Element, Page, names_of, text_of
from hwcrawl.results.xpaths import select

_FURNITURE = re.compile(r"side-?bar|navbar|(?<![a-z])(?:nav|menu|footer|masthead|modal|dropdown)\b")
_CAPTCHA_MARKUP = re.compile(r"captcha|cf-turnstile|cf-chl|challenge-form|anubis_challenge", re.I)
_CAPTCHA = re.compile(pattern("captcha"))
_BLOCK = re.compile(pattern("block"))
_LOGIN = re.compile(pattern("login"))
_MUST_LOG_IN = re.compile(pattern("must_log_in"))
_TERMS = re.compile(pattern("terms"))
_AGREE = re.compile(pattern("agree"))
_NOT_AGREEMENT = re.compile(pattern("not_agreement"))
_SHORT_PAGE = 1500


class Wall(NamedTuple):
    kind: Literal["captcha", "login", "block", "consent"]
    reason: str


def wall(response: Response) -> Wall | None:
    """The wall that this page is, if it is one."""
    page = Page(response)
    root = page.root
    offers_login = bool(select("//input[@type='password']", root))
    _drop_furniture(root)
    lines = [line.lower() for line in page.lines()]
    headings = [text_of(heading).lower() for heading in root.iter("title", "h1", "h2")]
    answered = _lists_records(root) or any(map(words.says_no_match, lines))
    if not answered or page.status >= 400:
        said = lines if sum(map(len, lines)) < _SHORT_PAGE else headings
        # A page that echoes a search for these very words has not said them.
        echoes = [
            text for box in root.iter("input") if len(text := box.get("value", "").lower()) > 3
        ]
        said = [line for line in said if not any(echo in line for echo in echoes) or _is_plea(line)]
        if found := _captcha(root, said) or _block(said) or _login(root, said, headings):
            return found
        if found := _consent(page, lines):
            return found
    if page.status == 401:
        return Wall("login", f"the site asks for a login (HTTP {page.status})")
    if page.status in (403, 429, 451) and not query_fault(response):
        if page.status == 403 and offers_login:
            return Wall("login", "the site refuses this page (HTTP 403) and offers a login")
        return Wall("block", f"the site refuses our requests (HTTP {page.status})")
    return None


def query_fault(response: Response) -> str:
    """The line in which a "403 Forbidden" says that only the query was wrong."""
    lines = Page(response).lines() if response.status == 403 else []
    is_short = sum(map(len, lines)) < _SHORT_PAGE
    return next(filter(words.FAULTS_QUERY.search, lines), "") if is_short else ""


def agrees(text: str) -> bool:
    """Whether a button, link or label accepts a site's terms."""
    text = text.lower()
    return bool(_AGREE.match(text)) and not _NOT_AGREEMENT.search(text)


def _is_plea(line: str) -> bool:
    return bool(_MUST_LOG_IN.search(line))


def _drop_furniture(root: Element) -> None:
    for element in list(root.iter("header", "nav", "aside", "footer", "div", "ul")):
        is_furniture = element.tag not in ("div", "ul") or _FURNITURE.search(names_of(element))
        if is_furniture and not select(".//main | .//h1[not(a)]", element):
            element.clear(keep_tail=True)


def _lists_records(root: Element) -> bool:
    rows = select("//tr[td[2]][not(.//input[not(@type='checkbox')])]", root)
    titles = select("//*[self::h2 or self::h3 or self::h4 or self::dt]/a | //li[a][p or div]", root)
    return max(len(rows), len(titles)) >= 3


def _can_search(root: Element) -> bool:
    """Whether the page has a list, or a text box outside any login form."""
    logins = select("//form[.//input[@type='password']]", root)
    fenced = {box for form in logins for box in form.iter("input")}
    boxes = (box for box in root.iter("input") if box.get("type", "text") in ("text", "search"))
    return root.find(".//select") is not None or any(box not in fenced for box in boxes)


def _quoting(wording: re.Pattern[str], lines: list[str]) -> str:
    return next((f': "{line[:120]}"' for line in lines if wording.search(line)), "")


def _captcha(root: Element, said: list[str]) -> Wall | None:
    quote = _quoting(_CAPTCHA, said)
    for element in root.iter("div", "img", "input", "iframe", "form"):
        marks = f"{names_of(element)} {element.get('name', '')} {element.get('src', '')}"
        if _CAPTCHA_MARKUP.search(marks) and element.get("type") != "hidden":
            # One that guards a comment or newsletter form does not guard the search.
            writes = ".//textarea[not(@style)] or .//input[contains(@name,'mail')]"
            if not select(f"ancestor-or-self::form[{writes}]", element):
                return Wall("captcha", f"the site asks for a CAPTCHA{quote}")
    return Wall("captcha", f"the site asks for a CAPTCHA{quote}") if quote else None


def _block(said: list[str]) -> Wall | None:
    quote = _quoting(_BLOCK, said)
    return Wall("block", f"the site refuses our requests{quote}") if quote else None


def _login(root: Element, said: list[str], headings: list[str]) -> Wall | None:
    can_search = _can_search(root)
    if select("//input[@type='password']", root):
        is_wall = not can_search or any(map(_LOGIN.search, headings[:2]))
    else:
        is_wall = not can_search and any(map(_is_plea, said))
    return Wall("login", "the site asks for a login") if is_wall else None


def _consent(page: Page, lines: list[str]) -> Wall | None:
    if _can_search(page.root) or not any(map(_TERMS.search, lines)):
        return None
    offers = [control.text for control in controls(page) if "cookie" not in control.names()]
    offers += [text_of(label).lower() for label in page.root.iter("label")]
    if any(map(agrees, offers)):
        return Wall("consent", "the site asks its visitors to accept its terms first")
    return None
