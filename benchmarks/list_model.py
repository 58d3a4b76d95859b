"""Fits the model that chooses a page's record list: `python -m benchmarks.list_model PAGES`.

PAGES is a folder of saved pages, each beside a `.truth` file with the `link` and `docket` of one
record on each line. Each gives examples as it is, with its list cut down to a few records, and
with no list. Its frame of menus is also put around made-up lists.

The model has two sets of weights. One ranks the candidates of an example, and the other gives the
odds that the winner is a list at all. The figures are by cross-validation, grouped by template.
"""

import argparse
import html
import json
import random
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from lxml import etree
from scipy.optimize import minimize

import hwcrawl.results
from hwcrawl.results import Sample
from hwcrawl.results.features import features_of
from hwcrawl.results.list_candidate import ListCandidate
from hwcrawl.results.list_choice import MODEL, candidates, weighed
from hwcrawl.results.list_on_page import select_rows
from hwcrawl.results.page import Page
from hwcrawl.results.records import ListItem, Region, learn_grouping
from hwcrawl.results.weights import weigh_pages
from tests.results.gallery import CHROMES, GALLERY, NO_LISTS
from tests.results.generator import generate
from tests.results.site import Template, book, response, samples

FURTHER_KINDS = ["short answers", "single answers", "ignored query", "listing form"]
FOLDS = 5
PENALTY = 0.4
"""On the square of each weight's distance from 1, or from -1."""
IN_FAVOUR = {
    "size of member", "share of page", "length", "dated", "numbered", "links to files", "alike",
    "all have own links", "texts", "under header", "row or item", "named record",
    "opens with a title", "share of like links", "agrees with count", "confirmed",
    "opens with a label",
}  # fmt: skip
"""The other features count against a list. No weight may cross 0, whatever a few examples say."""
FORM = Sample(response("<form><select name=court><option>All</select></form>", "/"))
NOTHING = Sample(response("<p>No results found.</p>", "/search?court=x"), ("x",))
Judge = Callable[[ListCandidate], tuple[float, ...] | None]
"""Gives a candidate's faults, the worst kind first, or None if it is plainly wrong."""


@dataclass
class Example:
    template: str
    kind: str
    selectors: list[str]
    features: list[dict[str, float]]
    right: list[bool]
    """For each candidate. If none is, the pages have no list."""


def example(
    template: str, kind: str, pages: Sequence[Sample], judge: Judge | None
) -> Example | None:
    """None if there is a list that no candidate finds."""
    found = {
        each.selector: each
        for each in candidates(weigh_pages(pages, [Page(each.response) for each in pages]))
    }
    faults = [judge and judge(candidate) for candidate in found.values()]
    least = min((each for each in faults if each is not None), default=None)
    if judge and least is None:
        print(f"no candidate is right: {template}, {kind}")
        return None
    features = [features_of(candidate) for candidate in found.values()]
    return Example(
        template, kind, list(found), features, [f is not None and f == least for f in faults]
    )


def plain(text: str) -> str:
    return " ".join(unquote(html.unescape(text)).lower().replace("\\", "/").split())


def text_of(item: ListItem, *, headings: bool) -> str:
    """A record's text and the values of its attributes."""
    blocks = [*(item.headings if headings else ()), item.block, *item.trailers]
    inside = (inner for block in blocks for top in block.elements for inner in top.iter())
    values = (value for element in inside for value in element.values())
    return plain(" | ".join([*(block.text for block in blocks), *map(str, values)]))


def made_up(
    name: str, template: Template, kind: str, front: Template | None = None
) -> Example | None:
    asked = {
        "probes": [("river", range(10), 57), ("stone", range(20, 27), 7)],
        "short answers": [("ab", range(1, 3), 2), ("cd", range(5, 6), 1)],
        "single answers": [(f"q{n}", range(n, n + 1), 1) for n in range(3)],
        "ignored query": [("", range(40, 50), 300), ("zqx", range(40, 50), 300)],
        "listing form": [("", range(40, 50), 300), ("oak", range(60, 66), 6)],
        "one page": [("", range(30, 30 + 4 + len(name) % 9), 4 + len(name) % 9)],
    }[kind]
    if kind == "probes" and len(name) % 3 == 0:
        template = replace(template, count="")
    books = {
        Sample(
            template.render(q or "all", [*map(book, ids)], total), (q,) * bool(q), q == "zqx"
        ): ids
        for q, ids, total in asked
    }
    start = samples(template)[:2] if asked[0][0] else []
    if front:  # The form's page shows a long list of something else.
        start = [Sample(front.render("all", [*map(book, range(50, 74))], 24))]

    def judge(candidate: ListCandidate) -> tuple[float, ...] | None:
        faults = [0, 0, 0]
        for page, members in candidate.shown.items():
            wanted = [book(number) for number in books.get(page.sample, ())]
            items = [
                m.item
                for m in members
                if not re.match(r"(?i)title|no\.|←", m.item.block.text) or m.has_digits
            ]
            if page.sample in books and len(items) != len(wanted):
                return None
            faults[2] += len(items) - len(wanted)
            for item, each in zip(items, wanted, strict=False):
                values = [
                    plain(each[column]).replace(" ", "") for column in template.wanted.split()
                ]
                for place, headings in enumerate((True, False)):
                    text = text_of(item, headings=headings).replace(" ", "")
                    faults[place] += not all(value in text for value in values)
        return None if faults[0] else tuple(faults)

    return example(name, kind, [*start, *books], judge)


def holds(text: str, key: str) -> bool:
    return key in text and bool(re.search(re.escape(key) + r"(?![^\W_])", text))


def real_judge(keys: Sequence[tuple[str, str]]) -> Judge:
    """`keys` are the link and the number of each record."""

    def judge(candidate: ListCandidate) -> tuple[float, ...] | None:
        found, own, idle = set(), set(), 0
        for member in candidate.members:
            text = text_of(member.item, headings=True)
            held = {key for key in keys if holds(text, key[0] or key[1])}
            is_one_case = any(len({key[part] for key in held} - {""}) == 1 for part in (0, 1))
            if is_one_case:
                found |= {key for key in held if key[1] in text}
                text = text_of(member.item, headings=False)
                own |= {key for key in held if key[0] in text and key[1] in text}
            idle += not (held or member.has_digits or member.element.tag == "tr")
        is_enough = len(found) >= min(0.8 * len(keys), 40) and found
        return (-len(found), -len(own), idle) if is_enough else None

    return judge


def keys_in(body: str, truth: Sequence[dict[str, str]]) -> list[tuple[str, str]]:
    markup = plain(body)
    pairs = ((plain(each["link"]).lstrip("./"), plain(each["docket"])) for each in truth)
    shown = (
        (link * (len(link) > 5 and link in markup), number * (len(number) > 3 and number in markup))
        for link, number in pairs
    )
    return [pair for pair in dict.fromkeys(shown) if any(pair)]


def cut_down(body: str, selector: str, records: int) -> str:
    """A page with only its first few records, and with `{main}` in place of the rest."""
    root = Page(response(body)).root
    region = Region(select_rows(selector, root))
    items = region.cut(learn_grouping([region]))[0]
    kept = {block for item in items[:records] for block in item.headings}
    blocks = {
        b: None
        for i in items[records:]
        for b in (*i.headings, i.block, *i.trailers)
        if b not in kept
    }
    for element in (element for block in blocks for element in block.elements):
        element.clear()
        element.tag = "gone"
    if not records:
        first = items[0].block.elements[0]
        table = (
            next(first.iterancestors("table", "ul", "ol"), None)
            if items[0].block.tag in ("tr", "li")
            else None
        )
        (first if table is None else table).clear()
        (first if table is None else table).tag = "main-part"
    etree.strip_tags(root, "gone")
    return etree.tostring(root, encoding="unicode", method="html")


def real_examples(path: Path, frames: list[str]) -> Iterator[Example | None]:
    body = path.read_text("utf-8")
    truth = [
        json.loads(line) for line in path.with_suffix(".truth").read_text("utf-8").splitlines()
    ]

    def versions(kind: str, text: str) -> Iterator[Example | None]:
        page, judge = Sample(response(text, "/search?court=")), real_judge(keys_in(text, truth))
        if keys_in(text, truth):
            yield example(path.name, kind, [page], judge)
            yield example(path.name, kind, [FORM, page, NOTHING], judge)

    whole = list(versions("real", body))
    yield from whole
    if whole and whole[0]:
        selector = whole[0].selectors[whole[0].right.index(True)]
        yield from versions("real, cut down", cut_down(body, selector, 2 + len(path.name) % 3))
        frame = cut_down(body, selector, 0)
        if not keys_in(frame, truth):
            yield example(path.name, "real, no list", [Sample(response(frame))], None)
            escaped = frame.replace("{", "{{").replace("}", "}}")
            frames.append(escaped.replace("<main-part></main-part>", "<div>{form}{main}</div>"))


def examples(folder: Path) -> Iterator[Example | None]:
    frames: list[str] = []
    for path in sorted(folder.glob("*.html")):
        if "<channel>" not in path.read_text("utf-8"):
            yield from real_examples(path, frames)
    rng = random.Random(0)
    frames = [frame for frame in frames if len(frame) < 60_000]
    templates = GALLERY | {f"random {seed}": generate(seed) for seed in range(40, 70)}
    for name, template in templates.items():
        for kind in ("probes", "one page", *rng.sample(FURTHER_KINDS, 2)):
            is_one_element = re.match(r"<(?:li|article|div|tr)(?!.*<tr)", template.item, re.DOTALL)
            if kind == "single answers" and not is_one_element:
                continue  # One record cannot show where a run of siblings ends.
            chrome = rng.choice(
                frames if rng.random() < 0.3 + 0.4 * (kind == "one page") else [*CHROMES.values()]
            )
            yield made_up(name, replace(template, chrome=chrome), kind)
    for name, other in zip(list(GALLERY)[:12], list(GALLERY)[24:36], strict=True):
        yield made_up(name, GALLERY[name], "short answers", front=GALLERY[other])
    for name, body in NO_LISTS.items():
        for frame, chrome in CHROMES.items():
            template = replace(GALLERY["only links"], chrome=chrome, nothing=body)
            form, nonsense = samples(template)[:2]
            others = [Sample(template.render(q, [], 0), (q,)) for q in ("oak", "the")]
            probes = [[form, nonsense, *others], [form, others[0]]]
            if frame != "facets":  # Its box of news is not marked as a sidebar, so it is a list.
                probes += [[form, nonsense], [Sample(others[0].response)]]
            for pages in probes:
                yield example(name, "no list", pages, None)


Weights = dict[str, float]


def fit(groups: Sequence[tuple[Sequence[Weights], Sequence[bool], float]]) -> Weights:
    """A conditional logit. A group is some options, which of them are right, and its weight."""
    names = list(groups[0][0][0])
    features = np.array(
        [[each.get(name, 0) for name in names] for found, _, _ in groups for each in found]
    )
    right = np.array([flag for _, flags, _ in groups for flag in flags])
    sizes = [len(found) for found, _, _ in groups]
    starts = np.cumsum([0, *sizes[:-1]])
    shares = np.array([share for _, _, share in groups])
    signs = np.array([0.0 if name == "bias" else 1 if name in IN_FAVOUR else -1 for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = features @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
        total, good = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        pull = odds * (np.repeat(shares / total, sizes) - right * np.repeat(shares / good, sizes))
        off = (weights - signs) * np.abs(signs)
        value = shares @ np.log(total / good) + PENALTY * off @ off
        return value, features.T @ pull + 2 * PENALTY * off

    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]
    best = minimize(loss, signs, jac=True, method="L-BFGS-B", bounds=bounds).x
    return dict(zip(names, (best.round(2) + 0).tolist(), strict=True))


def fit_model(some: Sequence[Example]) -> dict[str, Weights]:
    listed = [each for each in some if any(each.right)]
    rank = fit([(each.features, each.right, 3 if each.kind == "real" else 1) for each in listed])
    groups = []
    for each in (each for each in some if each.features):
        winner = each.features[best(each, rank)] | {"bias": 1}
        groups.append(([winner, {}], [any(each.right), not any(each.right)], 1))
    return {"rank": rank, "confidence": fit(groups)}


def best(each: Example, rank: Weights) -> int:
    return int(np.argmax([weighed(found, rank) for found in each.features]))


def cross_validate(found: Sequence[Example]) -> None:
    ranked: dict[str, list[bool]] = {}
    judged: dict[str, list[bool]] = {}
    for fold in range(FOLDS):
        held = {e.template for e in found if zlib.crc32(e.template.encode()) % FOLDS == fold}
        model = fit_model([each for each in found if each.template not in held])
        for each in (each for each in found if each.template in held and each.features):
            winner = best(each, model["rank"])
            is_list = weighed(each.features[winner], model["confidence"]) > 0
            ranked.setdefault(each.kind, []).append(each.right[winner])
            judged.setdefault(each.kind, []).append(is_list)
    print(f"{'examples':20}{'':4}  right list  taken for a list")
    for kind, right in ranked.items():
        print(f"{kind:20}{len(right):4}{sum(right):12}{sum(judged[kind]):18}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    everything = list(filter(None, examples(parser.parse_args().pages)))
    cross_validate(everything)
    model = fit_model(everything)
    Path(hwcrawl.results.__file__).with_name(MODEL).write_text(json.dumps(model, indent=1) + "\n")
