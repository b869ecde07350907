"""Browsers on macOS and Windows. A window that cannot be shown not to be private is private."""

import os
import re

from deskstream.schemas.fields import PRIVATE
from deskstream.streams.capture.desktop import Window

LEAST_MAIN_WIDTH = 700
"""In points. Only its size tells a page's pop-up from a main window on these systems."""

_TOOLBAR_TELLS = re.compile(
    r"(?:(?:google )?chrome|chromium|brave|microsoft edge|opera|vivaldi|thorium|yandex)\b", re.I
)
TITLE_TELLS = re.compile(r"(?:firefox|librewolf|waterfox|floorp|zen)\b", re.I)
_NOTHING_TELLS = re.compile(
    r"safari.*|arc|dia|comet|chatgpt atlas|orion(?: rc)?|duckduckgo|sigmaos|helium|(?:naver )?whale"
    r"|360(?:se|chrome)x?|qqbrowser|sogouexplorer|quark|maxthon",
    re.I,
)


def as_browser(window: Window, looks_main: bool) -> Window:
    """Other apps' windows pass unchanged."""
    by_toolbar, by_title = _TOOLBAR_TELLS.match(window.app), TITLE_TELLS.match(window.app)
    if _NOTHING_TELLS.fullmatch(window.app) or ((by_toolbar or by_title) and not window.title):
        return private(window)
    return window._replace(has_toolbar=looks_main) if by_toolbar or by_title else window


def private(window: Window) -> Window:
    return Window(window.id, PRIVATE, "", window.process)


def declare_language(language: str) -> None:
    """The incognito check trusts a dark toolbar only in languages whose badge it can read.

    It looks in the environment, where these systems put none, and would assume English.
    """
    os.environ.setdefault("LANGUAGE", language or "unknown")
