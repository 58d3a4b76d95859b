from itertools import product

import pytest

from hwcrawl.query import Total
from hwcrawl.results import Layout, Sample, learn_messages
from tests.results.site import response

# A no-match message and an error. The last four languages are in no word list.
MESSAGES = [
    ("No records match “{q}”. Please enter different words.", "Enter a valid date."),
    ("Keine Treffer für {q}.", "Dieses Feld ist erforderlich."),
    ("Aucun résultat", "Veuillez saisir un nom."),
    ("По запросу {q} ничего не найдено", "Введите дату."),
    ("該当するデータはありません", "日付を入力してください"),
    ("Ekkert fannst fyrir {q}", "Þennan reit þarf að fylla út."),
    ("Dim canlyniadau", "Mae angen y maes hwn."),
    ("0 emaitza", "Eremu hau beharrezkoa da."),
    ("", "Sehemu hii inahitajika."),
]
ERRORS = [
    "{form}<ul class=errorlist><li>{error}</ul>{nothing}",
    "<div class='alert alert-danger'>{error}</div>{form}",
    "{form}<font color=red>{error}</font>",
    "{form}<p>{error}</p>",
    "{flagged}{nothing}",
    "<h1>{error}</h1>",
]
FORM = """<p>A name is required. Please enter at least 2 letters.</p><form><div><input name=q></div>
    <div>Day <input name=day>{}</div></form><footer>0 items in your basket</footer>"""
PLAIN = FORM.format("")


def nothing_page(message, q, status=200):
    return response(f"{PLAIN}<p>{message.format(q=q)}</p>", status=status)


def learned(message, status=200):
    probe = Sample(nothing_page(message, "zqxjk", status), ("zqxjk",), nonsense=True)
    return learn_messages([Sample(response(PLAIN)), probe])


def test_accuracy_floor():
    verdicts = {}
    for (nothing, error), markup in product(MESSAGES, ERRORS):
        layout, line = learned(nothing), f"<p>{nothing.format(q='oak')}</p>"
        flagged = FORM.format(f"<p>{error}</p>")
        refusal = response(markup.format(form=PLAIN, flagged=flagged, error=error, nothing=line))
        reading = layout.read(refusal, ("oak",))
        verdicts[error, markup] = (reading.acceptance, reading.message) == ("rejected", error)
        reading = layout.read(nothing_page(nothing, "invalid"), ("invalid",))
        verdicts[nothing] = reading.acceptance == "accepted" and reading.fits
    assert [case for case, right in verdicts.items() if not right] == []


def test_no_match_in_the_markup_of_an_error():
    reading = Layout().read(response("<p class=error>No results found.</p>"))
    assert (reading.acceptance, reading.total) == ("accepted", Total(0))


def test_the_bare_form_again_is_a_refusal_on_a_site_that_announces_no_match():
    assert learned("No hits").read(response(PLAIN)).acceptance == "rejected"


def test_a_suggestion_is_no_message():
    page = response(f'{PLAIN}<p>Áttirðu við <a href="?q=oak">oak</a>?', "/s?q=oka")
    assert learned("").read(page, ("oka",)).acceptance == "accepted"


def test_a_refused_nonsense_probe_is_not_the_no_match_page():
    layout = learned("<span class=field-error>Rangt snið</span>")
    assert layout.read(response(f"{PLAIN}<p class=field-error>Rangt snið")).acceptance == "rejected"


@pytest.mark.parametrize(
    ("status", "acceptance"),
    [(400, "rejected"), (404, "rejected"), (422, "rejected"), (429, "failed"), (503, "failed")],
)
def test_status_codes(status, acceptance):
    assert learned("No hits").read(nothing_page("No hits", "", status)).acceptance == acceptance


@pytest.mark.parametrize("message", ["No hits", ""])
def test_a_site_that_answers_no_match_with_404(message):
    assert learned(message, 404).read(nothing_page(message, "", 404)).acceptance == "accepted"


def test_an_error_above_the_unfiltered_list_is_a_refusal():
    page = response("<ul class=errorlist><li>Enter a number.</ul><ol><li>Oak<li>Elm</ol>")
    assert Layout("//ol/li", columns={"name": "."}).read(page).acceptance == "rejected"
