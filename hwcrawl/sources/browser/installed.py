"""Which browser this machine has, and what to install if it has none."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from scrapy.settings import BaseSettings

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge")
_MACOS_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS_FOLDERS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_INSTALL = {
    "playwright": "install Chrome, Edge or Chromium and run pip install 'hwcrawl[playwright]'",
    "splash": "start Splash (docker run -p 8050:8050 scrapinghub/splash) and add "
    "-s SPLASH_URL=http://localhost:8050",
}


def choose_renderer(wanted: str, settings: BaseSettings) -> str | None:
    """The renderer to use for the `render` argument, or None if there is none."""
    available = {
        "playwright": find_spec("playwright") and find_chromium(settings),
        "splash": settings["SPLASH_URL"],
    }
    return next((name for name in available if available[name] and wanted in (name, "auto")), None)


def install_advice(wanted: str) -> str:
    return ", or ".join(way for name, way in _INSTALL.items() if wanted in (name, "auto"))


def find_chromium(settings: BaseSettings) -> str | None:
    """The program that the user names, or else Chromium, Chrome or Edge."""
    named = settings["HWCRAWL_CHROMIUM"]
    return next(filter(None, map(shutil.which, [named] if named else _usual_places())), None)


def _usual_places() -> Iterator[str]:
    """The installers for macOS and Windows do not put a browser on PATH."""
    yield from _COMMANDS
    for app in _MACOS_APPS:
        for folder in (Path("/"), Path.home()):
            yield str(folder / f"Applications/{app}.app/Contents/MacOS/{app}")
    for program in _WINDOWS_PROGRAMS:
        folders = filter(None, map(os.environ.get, _WINDOWS_FOLDERS))
        yield from (str(Path(folder, program)) for folder in folders)
