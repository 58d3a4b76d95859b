import pytest

from hwcrawl.results import Layout, wall
from tests.results.gallery import GALLERY
from tests.results.site import response, samples

LOGIN = "<form><input name=user><input type=password name=pw><button>Log in</button></form>"
SEARCH = "<form><input name=q value='{}'><button>Search</button></form>"


@pytest.mark.parametrize(
    ("body", "status", "kind"),
    [
        ('<h1>One more step</h1><form><div class="g-recaptcha"></div></form>', 200, "captcha"),
        ('<form><img src="/captcha.php"><input name=code></form>', 200, "captcha"),
        ("<p>Please verify that you are human.", 403, "captcha"),
        (f"<header>{SEARCH}</header><main><h1>Members</h1>{LOGIN}</main>", 200, "login"),
        (f"<title>Anmelden</title>{SEARCH}{LOGIN}", 200, "login"),
        ("<p>You must be logged in to search. <a href=/login>Go</a>", 200, "login"),
        ("", 401, "login"),
        (f"<aside>{LOGIN}</aside>{SEARCH}<p>You are not allowed to view this page.", 403, "login"),
        ("<h1>Too Many Requests</h1>", 200, "block"),
        (f"{SEARCH.format('oak')}<p>You have exceeded the daily number of searches.", 200, "block"),
        ("<p>Zugriff verweigert", 200, "block"),
        ("", 429, "block"),
        (
            "<h1>Disclaimer</h1><p>As is.<form><input type=submit value='I agree'></form>",
            200,
            "consent",
        ),
    ],
)
def test_walls(body, status, kind):
    assert wall(response(body, status=status)).kind == kind


@pytest.mark.parametrize(
    "body",
    [
        f"<header>{LOGIN}</header><p>Welcome",
        f"<div>{LOGIN}</div><h1>Catalogue</h1>{SEARCH}",
        f"<div>{LOGIN}</div><p>No results found.",
        f"{SEARCH.format('access denied')}<h1>Search: access denied</h1>",
        "<h1>Results</h1>" + "<h3><a href=/1>Access denied: are you a robot? CAPTCHA</a></h3>" * 3,
        f"{SEARCH}<form><textarea name=comment></textarea><div class=g-recaptcha></div></form>",
        f"{SEARCH}<div>See our terms of use. <button>Accept</button></div>",
    ],
)
def test_pages_that_only_resemble_walls(body):
    assert wall(response(body)) is None


def test_a_403_that_faults_the_query_is_a_rejection():
    page = response("<p>The search text must have at least 3 characters.", status=403)
    assert wall(page) is None
    assert Layout().read(page).acceptance == "rejected"
    assert wall(response("<p>A valid token is required.", status=403)).kind == "block"


def test_no_result_page_is_a_wall():
    assert not any(wall(s.response) for each in GALLERY.values() for s in samples(each)[:3])
