from dataclasses import replace

import pytest

from hwcrawl.results import Sample, learn_layout
from tests.results.gallery import CHROMES, GALLERY, header, table
from tests.results.generator import generate
from tests.results.site import ORIGIN, Template, book, faults, response, samples

CARDS = GALLERY["cms search"]


def framed(name):
    """Each list in one of the page frames. `benchmarks.reading` tries them all."""
    frames = list(CHROMES.values())
    return replace(GALLERY[name], chrome=frames[list(GALLERY).index(name) % len(frames)])


def books(*span):
    return [book(number) for number in range(*span)]


@pytest.mark.parametrize("name", GALLERY)
def test_known_shapes_are_read_without_fault(name):
    assert faults(framed(name)) == []


def test_accuracy_floor_on_generated_templates():
    wrong = {seed: found for seed in range(40) if (found := faults(generate(seed)))}
    assert len(wrong) <= 1, wrong


@pytest.mark.parametrize("frame", CHROMES)
def test_furniture_is_not_a_record_list(frame):
    assert learn_layout(samples(replace(CARDS, chrome=CHROMES[frame]))[:2]) is None


@pytest.mark.parametrize("name", ["cms view", "shop grid", "header of plain cells", "commit log"])
def test_two_short_answers_outweigh_long_facets(name):
    template = replace(GALLERY[name], chrome=CHROMES["facets"])
    short = [Sample(template.render(q, found, len(found)), (q,)) for q, found in
             [("ab", books(1, 3)), ("cd", books(5, 6))]]  # fmt: skip
    # The page that first shows a note does not fit, so that it is learned from.
    unseen_note = {"column note", "acceptance on valley 2"}
    assert set(faults(template, samples(template)[:2] + short)) <= unseen_note


def test_a_pager_inside_the_list_is_no_record():
    template = GALLERY["pager in table"]
    layout = replace(learn_layout(samples(template)), record="//table/tr[td]")
    reading = layout.read(template.render("oak", books(10), 57))
    assert (len(reading.rows), reading.next is None) == (10, False)


@pytest.mark.parametrize(
    "frame",
    [
        '<div class="modal"><h4>Go</h4><input name=q><p>{}</div><div class="modal"><h4>?</h4><p>n',
        '<div class="document"><h1>Search</h1><p>Every word must occur.<p>{}</div>',
    ],
)
def test_pages_with_no_match_yet_teach_no_list(frame):
    said = {"": "", "zq": "No results for zq", "oak": "No results for oak", "the": "Too common"}
    pages = [
        Sample(response(frame.format(line), f"/s?q={q}"), (q,) if q else (), q == "zq")
        for q, line in said.items()
    ]
    assert learn_layout(pages) is None


def test_two_lists_in_different_markup():
    def page(q, by_title, by_text):
        titles = "".join(f'<li><a href="/node/{b["id"]}">{b["title"]}</a>' for b in by_title)
        template = replace(CARDS, count="", chrome=f"{{form}}<ul id=titles>{titles}</ul>{{main}}")
        return Sample(template.render(q, by_text, len(by_text)), (q,))

    start = samples(replace(CARDS, count=""))[:2]
    both = page("elm", books(20, 26), books(24, 28))
    layout = learn_layout([*start, page("oak", [], books(5))])
    assert not layout.read(both.response).fits
    layout = learn_layout([*start, both], previous=layout)
    layout = learn_layout([*start, page("ash", books(30, 40), [])], previous=layout)
    reading = layout.read(both.response)
    assert sorted(row.url for row in reading.rows) == [
        f"{ORIGIN}/node/{n}" for n in range(1020, 1028)
    ]
    assert reading.fits


def test_export_links_in_the_records_folder_are_no_second_list():
    def page(q, shown):
        kinds = ("default", "array", "one a line", "object")
        links = "".join(f'<li><a href="/node/all.json?q={q}&as={k}">{k}</a>' for k in kinds)
        top = '<a href="/node/all">All</a>' * (q == "elm")
        template = replace(CARDS, count="", chrome=f"{{form}}{top}{{main}}<ul>{links}</ul>")
        return Sample(template.render(q, shown, len(shown)), (q,))

    pages = [page("oak", books(8)), page("elm", books(20, 26))]
    layout = learn_layout([*samples(replace(CARDS, count=""))[:2], *pages])
    assert len(layout.read(pages[0].response).rows) == 8


def test_a_look_alike_on_every_page_is_no_record():
    template = replace(
        GALLERY["only links"], chrome='{form}{main}<ol><li><a href="/d/0">Help</a></ol>'
    )
    layout = learn_layout(samples(template), {"record": "ol > li"})
    assert [len(layout.read(s.response).rows) for s in samples(template)] == [0, 0, 10, 7, 10]


def test_an_error_page_does_not_confirm_the_sidebar_that_it_lacks():
    pages = samples(replace(CARDS, chrome=CHROMES["facets"], nothing=""))[:2]
    layout = learn_layout([*pages, Sample(response("<p>Too short"), ("a",))])
    assert layout is None or not layout.confirmed


def test_messages_are_not_records():
    nothing = Sample(response("<p>0 records found.</p>"), ("zq",), nonsense=True)
    for said in ("Too many results; narrow your search.", "Of margar niðurstöður."):
        full = response(f"<p>50 records found. {said}</p><p>Page 1</p>")
        assert learn_layout([Sample(response("")), nothing, Sample(full, ("a",))]) is None


def test_a_list_that_never_changes_is_not_confirmed():
    listing = CARDS.render("river", books(10), 57)
    layout = learn_layout([Sample(listing), Sample(listing, ("zqxjk",), nonsense=True)])
    assert not layout.confirmed
    assert len(layout.read(listing).rows) == 10


def test_a_front_page_list_loses_to_a_short_answer():
    front = GALLERY["shop grid"].render("all", books(50, 80), 30)
    layout = learn_layout([Sample(front), Sample(CARDS.render("oak", books(2), 2), ("oak",))])
    assert len(layout.read(CARDS.render("elm", books(5), 5)).rows) == 5


@pytest.mark.parametrize("name", ["bug list", "cms search", "blog articles", "cms view"])
def test_learns_from_pages_of_one_result(name):
    template = GALLERY[name]
    singles = [Sample(template.render(f"q{n}", [book(n)], 1), (f"q{n}",)) for n in range(3)]
    layout = learn_layout(samples(template)[:2] + singles)
    rows = layout.read(template.render("x", books(10, 15), 5)).rows
    assert [row.url for row in rows] == [ORIGIN + template.url(each) for each in books(10, 15)]


def test_suggestions_on_the_no_match_page_are_not_results():
    popular = CARDS.render("best", books(90, 95), 5).text
    nothing = response(popular.replace("Results 1 - 5 of 5", "No results. You may like:"))
    pages = samples(CARDS)
    pages[1] = Sample(nothing, ("zqxjk",), nonsense=True)
    layout = learn_layout(pages)
    assert layout.read(nothing, ("other",)).rows == ()
    assert len(layout.read(pages[2].response).rows) == 10


def test_a_page_in_another_markup_does_not_fit():
    layout = learn_layout(samples(CARDS))
    other = GALLERY["bug list"]
    assert not layout.read(other.render("oak", books(5), 5)).fits
    assert not layout.read(replace(other, count="").render("oak", books(5), 5)).fits


def test_a_record_that_the_selector_passes_over_does_not_fit():
    template = GALLERY["cms view"]
    layout = learn_layout(samples(template))
    page = template.render("oak", books(5), 5).text.replace("views-row views-row-3", "promoted")
    assert not layout.read(response(page)).fits


def test_columns_follow_a_header_that_changes():
    template = Template(table(header("Title,Author,Year")), "<tr><td>{title}<td>{author}<td>{year}")
    changed = Template(table(header("Year,Price,Title ▼")), "<tr><td>{year}<td>{price}<td>{title}")
    row = learn_layout(samples(template)).read(changed.render("x", books(1), 1)).rows[0]
    assert row.cells == {name.title(): book(0)[name] for name in ("title", "year", "price")}


def test_a_cell_that_spans_rows_belongs_to_each():
    def page(genre, numbers):
        rows = [f"<td>{book(n)['title']}<td>{book(n)['year']}" for n in numbers]
        body = f'<tr><td rowspan="{len(rows)}">{genre}' + "<tr>".join(rows)
        return Sample(response(f"<table>{header('Genre,Title,Year')}{body}</table>"), (genre,))

    layout = learn_layout([page("Poetry", range(4)), page("Travel", range(4, 9))])
    rows = layout.read(page("History", range(10, 13)).response).rows
    assert [list(row.cells.values()) for row in rows] == [
        ["History", each["title"], each["year"]] for each in books(10, 13)
    ]


def test_the_wrapper_of_a_list_and_its_sort_links_is_no_second_list():
    def page(q, numbers):
        sorts = "".join(f'<th><a href="?o={n}&q={q}">Column {n}</a>' for n in range(1, 7))
        rows = "".join(
            f'<tr><td><a href="/books/{n}/">{book(n)["title"]}</a>' + f"<td>{n}" * 5
            for n in numbers
        )
        table = f"<div><table><thead><tr>{sorts}<tbody>{rows}</table></div>" if numbers else ""
        tools = f"<div><label>Action:</label> <span>0 of {len(numbers)} selected</span></div>"
        facets = "".join(f'<a href="/books/">{n}</a>' for n in range(len(q)))
        body = (
            f"<nav>{facets}</nav><p>{9 * len(numbers)} results<form id=list>{tools}{table}</form>"
        )
        return Sample(response(body, f"/books/?q={q}"), (q,) * bool(q), nonsense=not numbers)

    pages = [page("", range(9)), page("", range(9)), page("zqx", []), page("oak", range(9, 18))]
    layout = learn_layout(pages)
    assert [len(layout.read(each.response).rows) for each in pages] == [9, 9, 0, 9]
