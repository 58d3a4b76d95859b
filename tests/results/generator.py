"""Random result templates: a kind of list, fields in random markup, and one of the page frames."""

import random

from tests.results.gallery import CHROMES
from tests.results.site import Template

NAMES = ["a", "box", "meta", "info", "extra", "detail", "x-1", "line", "lead-in", "aux", "part"]
COUNTS = [
    "",
    "<p>{total} results</p>",
    "<h2>Treffer {first} bis {last} von {total}</h2>",
    "<div>Résultats <b>{first}</b> à <b>{last}</b> sur <b>{total}</b></div>",
    "<p>Your search for <i>{q}</i> found {total:,} items (0.04 seconds)</p>",
    "<p>Leitarniðurstöður: {total}</p>",
]
PAGERS = [
    "<div>{numbers}</div>",
    '<p><a href="{next}">Siguiente »</a></p>',
    '<nav class="pagination">{numbers} <a href="{next}" aria-label="Next"><i></i></a></nav>',
    '<center>{numbers} <a href="{next}"><img src="/img/next.gif"></a></center>',
    '<div><a href="{next}">Næsta síða</a></div>',
]
# The list's opening and end, an item's opening and end, and the tags that may hold a field.
LISTS = [
    ("<ul{c}>", "</ul>", "<li{c}>", "</li>", "div p span"),
    ("<ol{c}>", "</ol>", "<li{c}>", "", "div span"),
    ("<div{c}>", "</div>", "<div{c}>", "</div>", "div p span"),
    ("<section{c}>", "</section>", "<article{c}><div{c}>", "</div></article>", "div p"),
    ("<table{c}>", "</table>", "<tr{c}>", "</tr>", "td"),
    ("<table{c}>", "</table>", "<tr><td{c}>", "</td></tr>", "div span"),
    ("<dl{c}>", "</dl>", "", "", "dd"),
    ("<div{c}>", "</div>", "", "<hr>", "p div"),
]


def generate(seed):
    rng = random.Random(seed)
    names = iter(rng.sample([f"{a}-{b}" for a in NAMES for b in "uvw"], 20))

    def classed(markup, chance=0.6):
        while "{c}" in markup:
            name = f' class="{next(names)}"' if rng.random() < chance else ""
            markup = markup.replace("{c}", name, 1)
        return markup

    opening, end, item_opening, item_end, tags = rng.choice(LISTS)
    linked = rng.random() < 0.75
    title = '<a href="{url}">{title}</a>' if linked else "{title}"
    holder = {"td": "td", "dd": "dt"}.get(tags) or rng.choice(["h2", "h3", "h4"])
    fields = rng.sample(
        ["author", "year", "date", "price", "genre", "text", "note"], rng.randint(2, 5)
    )
    parts = [classed(f"<{holder}{{c}}>{title}</{holder}>")]
    for field in fields:
        tag, value = rng.choice(tags.split()), f"{{{field}}}"
        if field == "author" and linked and rng.random() < 0.5:
            value = '<a href="/people/{slug}">{author}</a>'
        label = "" if tag == "td" else rng.choice(["", "", "{}: ", "<b>{}:</b> ", "<i>{}</i>: "])
        optional = field == "note" and tag != "td"
        part = classed(
            f"<{tag}{{c}}>{label.format(field.title())}{value}</{tag}> ", optional or 0.6
        )
        parts.append(f"[[{part}]]" if optional else part)
    if item_opening and rng.random() < 0.3:
        parts.insert(rng.randrange(len(parts)), parts.pop(0))
    in_grid = item_opening == "<div{c}>" and rng.random() < 0.4
    return Template(
        "{count}" + classed(opening) + "{items}" + end + "{pager}",
        classed(item_opening) + "".join(parts) + item_end,
        " ".join(["title", *fields]),
        rng.choice(["/item/{id}", "/show.php?id={id}", "/{id}.html"]) if linked else "",
        rng.choice(
            ["{}", "<b>{}</b>", "<em>{}</em>", "<mark>{}</mark>", '<span class="hl">{}</span>']
        ),
        group='<div class="row">{items}</div>' if in_grid else "{items}",
        chrome=rng.choice(list(CHROMES.values())),
        count=rng.choice(COUNTS),
        pager=rng.choice(PAGERS),
    )
