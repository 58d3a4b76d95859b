import pytest
from hwcrawl.spiders.capability import Capability

from benchmarks.capability_forms import BOXES, Form, Refusal, Registry, generate, text
from hwcrawl import is_valid
from hwcrawl.outcome import Status
from tests.crawl.harness import crawl


def form(names, *atoms, refusal=Refusal.NAMED):
    sets = frozenset(frozenset(atom.split()) for atom in atoms)
    return Form("", tuple(names.split()), sets, refusal)


def capability(app, state, **given):
    return crawl(app, state, "/0/", job=Capability, **given)


def atoms_of(outcome):
    (model,) = outcome.items
    return set(map(frozenset, model["atomic_queries"]))


@pytest.mark.parametrize(
    "generated", [f for f in generate() if len(f.names) == 9], ids=lambda f: f.rule
)
def test_generated_forms_get_their_atomic_queries(generated, tmp_path):
    outcome = capability(Registry([generated]), tmp_path)
    assert atoms_of(outcome) == generated.atomic_queries
    assert outcome.summary.status is Status.COMPLETE


@pytest.mark.parametrize("refusal", Refusal)
def test_a_refused_value_is_not_a_refused_attribute(refusal, tmp_path):
    picky = form("county heard zip case", "heard", "zip", "case", refusal=refusal)
    assert atoms_of(capability(Registry([picky]), tmp_path)) == picky.atomic_queries


def test_levelwise_agrees_at_a_higher_price(tmp_path):
    pair = form("surname town county trade status court", "surname court")
    ours = capability(Registry([pair]), tmp_path)
    published = capability(Registry([pair]), tmp_path / "other", strategy="levelwise")
    assert atoms_of(ours) == atoms_of(published) == pair.atomic_queries
    assert ours.summary.requests < published.summary.requests / 3


def test_records_already_seen_supply_a_value_that_cannot_be_guessed(tmp_path, monkeypatch):
    monkeypatch.setitem(
        BOXES, "docket", text("docket", "Docket", r"Q\d/\d", cells=["Q1/7", "Q2/9"])
    )
    both = form("county trade docket", "county", "trade docket")
    assert atoms_of(capability(Registry([both]), tmp_path)) == both.atomic_queries


def test_a_field_with_no_known_value_is_reported_until_a_sample_is_given(tmp_path, monkeypatch):
    monkeypatch.setitem(BOXES, "pin", text("pin", "Docket", r"Q\d/\d", cells=["hidden"]))
    either = form("county pin", "county", "pin")
    outcome = capability(Registry([either]), tmp_path)
    assert outcome.summary.status is Status.EXHAUSTED
    assert [missing.query for missing in outcome.summary.missing] == ["pin"]
    (site := tmp_path / "site.toml").write_text('[fields.pin]\nsample = "Q1/7"')
    assert atoms_of(capability(Registry([either]), tmp_path, site=site)) == either.atomic_queries


def test_a_form_that_accepts_nothing_fails_with_the_sites_words(tmp_path):
    def app(environ, start_response):
        environ["QUERY_STRING"] = ""
        return Registry([form("county town", "town")])(environ, start_response)

    summary = capability(app, tmp_path).summary
    assert summary.status is Status.FAILED
    assert "Town must be filled in." in summary.reason


def test_a_search_without_a_reply_is_not_taken_for_a_refusal(tmp_path):
    registry = Registry([form("county trade status", "county", "trade")])

    def app(environ, start_response):
        if environ["QUERY_STRING"] == "county=&trade=Baker&status=":
            raise ConnectionError
        return registry(environ, start_response)

    outcome = capability(app, tmp_path)
    assert (outcome.summary.status, outcome.items) == (Status.FAILED, [])
    assert atoms_of(capability(registry, tmp_path)) == registry.forms[0].atomic_queries


@pytest.mark.parametrize("refusal", [Refusal.NAMED, Refusal.VAGUE])
def test_harvest_keeps_a_date_range_within_31_days(refusal, tmp_path):
    registry = Registry([form("filed county", "filed", refusal=refusal)], cap=60)
    outcome = crawl(registry, tmp_path, "/0/")
    assert outcome.column("Number") == [person["number"] for person in registry.people]


@pytest.mark.parametrize("refusal", [Refusal.NAMED, Refusal.VAGUE])
def test_harvest_gives_two_letters_of_a_surname_with_a_year(refusal, tmp_path):
    registry = Registry([form("surname year town", "surname year", refusal=refusal)], cap=60)
    held = set(crawl(registry, tmp_path, "/0/", budget=330).column("Number"))
    reached = {person["surname"] for person in registry.people if person["number"] in held}
    assert {surname[0] for surname in reached} > {"M"}
    assert held == {person["number"] for person in registry.people if person["surname"] in reached}


PAGE = b"""<title>Books</title><form action="/0/">
<label>Search in <select name="in"><option>title<option>author</select></label>
<input name="q" aria-label="Search terms">
<label>Match <select name="how"><option value="all">all words<option value="any">any word</select>
</label><p><label>Price from <input name="price_min" type="number"></label>
<label>to <input name="price_max" type="number"></label>
<p><label>Binding <select name="binding"><option value="0">Any<option>hard<option>soft</select>
</label><p><label>Shop <select name="shop"><option>Leeds<option>York</select></label>
<p><label><input type="checkbox" name="signed" value="1"> Signed</label>
<p><label>Sort by <select name="sort"><option>price<option>title</select></label>
<button>Search</button></form>"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    def bookshop(environ, start_response):
        query = environ["QUERY_STRING"]
        is_valid = "q=&" not in query or not ("binding=0" in query or "price_max=&" in query)
        said = b"<p>No books found." if is_valid else b"<p class=error>Enter more criteria."
        start_response("200 OK", [])
        return [PAGE, said if query else b""]

    return capability(bookshop, tmp_path_factory.mktemp("state")).items[0]


def test_the_model_has_the_papers_terms(model):
    attributes = {attribute["name"]: attribute for attribute in model["attributes"]}
    assert {name: (a["kind"], a["type"], a["value_type"]) for name, a in attributes.items()} == {
        "q": ("value-infinite", "II", "text"),
        "price_min": ("range", "II", "number"),
        "binding": ("categorical", "II", "text"),
        "shop": ("categorical", "I", "text"),
        "signed": ("categorical", "II", "boolean"),
        "sort": ("functional", None, "text"),
    }
    assert attributes["q"]["constraints"] == {"how": ["all", "any"]}
    assert attributes["q"]["exclusive"] == {"in": ["title", "author"]}
    assert model["atomic_queries"] == [["shop", "q"], ["shop", "price_max", "binding"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, False),
        ({"q": "owls"}, True),
        ({"q": "", "sort": "title", "how": "any"}, False),
        ({"q": "owls", "in": ["title", "author"]}, False),
        ({"price_max": 0, "binding": "hard"}, True),
        ({"price_min": 5, "binding": "hard"}, False),
        ({"price_max": 5, "binding": "0"}, False),
    ],
)
def test_the_model_says_whether_a_query_is_valid(model, query, expected):
    assert is_valid(model, query) is expected


def test_a_control_that_the_form_lacks_is_an_error(model):
    with pytest.raises(ValueError, match=r"no control 'isbn'.*binding"):
        is_valid(model, {"isbn": "1"})
