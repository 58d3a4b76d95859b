import pytest
from scrapy.settings import Settings

from hwcrawl.sources.browser.installed import find_chromium


@pytest.mark.parametrize(
    ("variable", "program"),
    [
        ("LOCALAPPDATA", "Google/Chrome/Application/chrome.exe"),
        ("PROGRAMFILES(X86)", "Microsoft/Edge/Application/msedge.exe"),
        ("HOME", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
    ],
)
def test_a_browser_is_found_where_its_installer_puts_it(tmp_path, monkeypatch, variable, program):
    path = tmp_path / program
    path.parent.mkdir(parents=True)
    path.touch(0o755)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv(variable, str(tmp_path))
    assert find_chromium(Settings()) == str(path)
    assert find_chromium(Settings({"HWCRAWL_CHROMIUM": "none-such"})) is None
