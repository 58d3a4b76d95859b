import pytest

from hwcrawl.forms import leads
from hwcrawl.links import is_safe_link
from tests.forms.pages import page

UNSAFE = """
    /logout  /accounts/sign_out  /wp-login.php  /-/logout  /index.php?title=Special:UserLogout
    /index.php/Special:CreateAccount  /items/7/delete  /items/7/edit  /posts/7/like  /cart/add/7
    /deleteItem.do?id=7  /bug_delete.php?id=7  /newticket  /w?title=A&action=edit  /w?do=subscribe
    /w?a=b;action=watch  /i?@action=remove  /p?add-to-cart=7  /p?vote=up  /ucp.php?mode=logout
    /i.php?route=checkout/cart/add  /x?_wpnonce=1  /konto/abmelden  /fiche/7/supprimer
    /%E5%89%8A%E9%99%A4  /list?logout  /logout.html  /_create/?slug=robots.txt  /events/7/register
    javascript:go()  mailto:a@example.test  http://[
"""
SAFE = """
    /  /search?q=logout  /search?q=delete&page=2  /wiki/Delete_key  /news/vote-for-change
    /editions/7  /editor/7  /register/entry/7  /w?title=Delete&action=view  /s?action=newsearch
    /blog/how-to-delete-an-account  /list?sort=edit_date  /cases?filter=remove  /credit  /address/7
    /wiki/Delete  /wiki/Login  /watch?v=1  /register/7  /register/2023?page=2
    /docs/sql-delete.html  /docs/sql-createuser.html  /movies/7/ratings
"""


@pytest.mark.parametrize("url", UNSAFE.split())
def test_unsafe_addresses(url):
    assert not is_safe_link(url)


@pytest.mark.parametrize("url", SAFE.split())
def test_safe_addresses(url):
    assert is_safe_link(url)


@pytest.mark.parametrize(
    "text", ["Log out", "Log out (ann)", "[edit]", "Delete this item", "In den Warenkorb", "削除"]
)
def test_commands(text):
    assert not is_safe_link("/x?id=7", text)


@pytest.mark.parametrize(
    "text", ["Vote for change", "Delete key", "Watch", "How to log out", "Next"]
)
def test_titles(text):
    assert is_safe_link("/x?id=7", text)


def test_a_page_named_after_a_command():
    assert is_safe_link("/docs/sql-delete.html", "DELETE")
    assert is_safe_link("/wiki/Delete", "Delete")
    assert not is_safe_link("/items/7/Delete", "Delete")


@pytest.mark.parametrize(
    "attributes", [{"data-method": "delete"}, {"data-confirm": ""}, {"onclick": "confirm('?')"}]
)
def test_scripted_links(attributes):
    assert not is_safe_link("/items/7", "", attributes)


def test_leads():
    response = page(
        """<a href=/about>About</a> <a href=/catalog>Catalogue</a> <a href=/s>Suche</a>
        <a href=/search/advanced>Advanced search</a> <a href=/search/delete>Search</a>
        <a href=/r/7>In search of lost time</a> <a href=/search.pdf>Search</a>
        <iframe src=inner></iframe>"""
    )
    paths = [url.removeprefix("http://example.test") for _, url in leads(response)]
    assert paths == ["/search/advanced", "/s", "/catalog", "/shelf/inner"]
