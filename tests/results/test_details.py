import pytest

from hwcrawl.results import details
from tests.results.site import response


@pytest.mark.parametrize(
    "markup",
    [
        "<dl><dt>Author<dd>Ada Ito<dt>Year:<dd>1999</dl>",
        "<table><tr><th>Author<td>Ada Ito<th>Year<td>1999</table>",
        "<table><tr><td>Author<td>Ada Ito<tr><td>Year<td>1999</table>",
        "<table><thead><tr><th>Author<th>Year<tbody><tr><td>Ada Ito<td>1999</table>",
        "<p><b>Author:</b> <a href=/a>Ada</a> Ito<br><b>Year</b>: 1999</p>",
        "<div><span class=label>Author</span><span>Ada Ito</span></div><ul><li>Year: 1999</ul>",
    ],
)
def test_labelled_values(markup):
    cells = details(response(f"<h1>Oak</h1>{markup}"))
    del cells["text"]
    assert cells == {"title": "Oak", "Author": "Ada Ito", "Year": "1999"}


def test_the_text_is_the_main_part():
    page = """<title>Oak | Trees</title><header><h1>Trees</h1></header><div id="sidebar">Ash</div>
        <div><h2>Oak</h2><p>A <b>t</b>ree.</p><script>x()</script></div><footer>Contact</footer>"""
    assert details(response(page)) == {"title": "Oak", "text": "Oak\nA tree."}


def test_a_form_for_comments_is_no_part_of_the_text():
    form = "<form><label>Your remark:</label><textarea></textarea></form>"
    page = f"<h1>Oak</h1><p>Planted by the river in the year of the flood.</p>{form}"
    assert details(response(page))["text"] == "Oak\nPlanted by the river in the year of the flood."


@pytest.mark.parametrize(
    "wrapper", ['<div class="page sidebar">{}</div>', "<form><textarea></textarea>{}</form>"]
)
def test_a_wrapper_of_the_whole_page_is_kept(wrapper):
    page = wrapper.format("<h1>Oak</h1><p>Planted by the river.</p>")
    assert details(response(page))["text"] == "Oak\nPlanted by the river."
