import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwcrawl.cookies import cookies_by_site
from hwcrawl.outcome import UsageError
from hwcrawl.sandbox.site import serve
from tests.cli.commands import FULL_SPEED, run, small_site

URL = "https://data.example.org/app/search"
EXPORT = """# Netscape HTTP Cookie File

#HttpOnly_.example.org\tTRUE\t/\tTRUE\t4102444800\tsession\tsecret=1
data.example.org\tFALSE\t/app\tFALSE\t0\tview\tnear
data.example.org\tFALSE\t/\tFALSE\t0\tview\tfar
data.example.org\tFALSE\t/other/app\tFALSE\t0\tview\telsewhere
data.example.org\tFALSE\t/\tFALSE\t0\tempty\t
data.example.org\tFALSE\t/\tFALSE\t1000\told\tsecret
example.org\tFALSE\t/\tFALSE\t0\tparent\tsecret
.ample.org\tTRUE\t/\tFALSE\t0\tstranger\tsecret
"""


def cookies(tmp_path, text, url=URL):
    (tmp_path / "cookies.txt").write_bytes(text.encode())
    return cookies_by_site(tmp_path / "cookies.txt", [url])[url]


@pytest.mark.parametrize(
    "text", [EXPORT, "\ufeff" + EXPORT.replace("\n", "\r\n"), EXPORT.replace("\t", "    ")]
)
def test_a_site_gets_its_own_live_cookies_and_no_others(tmp_path, text):
    assert cookies(tmp_path, text) == {"session": "secret=1", "view": "near", "empty": ""}
    assert "session" not in cookies(tmp_path, text, URL.replace("https", "http"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("session=secret", "line 1: this is not a cookie"),
        ("example.org\tTRUE\t/\tTRUE\t4.1E+09\ta\tsecret", "line 1"),
        ("other.org\tTRUE\t/\tTRUE\t0\ta\tsecret", "no cookie for data.example.org"),
        ("example.org\tTRUE\t/\tTRUE\t5\ta\tsecret", "have expired"),
    ],
)
def test_a_useless_file_is_refused_and_never_quoted(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        cookies(tmp_path, text)
    assert "secret" not in str(raised.value)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("a=; \t\r\n\x85", max_size=12))
def test_no_cookie_can_start_another_header(tmp_path_factory, rest):
    try:
        found = cookies(tmp_path_factory.getbasetemp(), f"example.org\tTRUE\t/\tTRUE\t0\t{rest}")
    except UsageError:
        return
    assert not {"\r", "\n"} & set("".join([*found, *found.values()]))


def test_the_cookies_open_the_site_and_are_written_nowhere(tmp_path):
    site, sent = small_site(25), set()

    def app(environ, start_response):
        if environ["PATH_INFO"] != "/robots.txt":
            sent.add(environ.get("HTTP_COOKIE"))
        return site(environ, start_response)

    (tmp_path / "cookies.txt").write_text(EXPORT + "127.0.0.1\tFALSE\t/\tFALSE\t0\tme\tsesame\n")
    (folder := tmp_path / "run").mkdir()
    with serve(app) as url:
        words = ("harvest", url, "--cookies", "../cookies.txt", "-L", "DEBUG", *FULL_SPEED)
        result = run("hwcrawl", *words, cwd=folder)
    assert (result.returncode, sent) == (0, {"me=sesame"})
    written = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"sesame" not in written + result.stderr.encode()
