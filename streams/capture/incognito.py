"""Chromium's private windows look like any other to the system. Only their toolbar tells.

A private toolbar is always dark, and has a badge unless the window is too narrow for one.
"""

import os
import re

import numpy as np

from deskstream.streams.capture.desktop import Pixels, Window
from deskstream.streams.capture.reading.lines import Line

LIGHT = 150
# In heights of a tab's title, so that they hold at any scale.
TOOLBAR_LINES = 3.5
WIDTH_FOR_BADGE = 33
BUTTONS = 4

_CHROMIUM = re.compile(
    r"chrom(?:e|ium)|brave|microsoft.edge|msedge|^opera\b|vivaldi|thorium|yandex", re.I
)
_TITLE_TELLS = re.compile(r"firefox|navigator|librewolf|waterfox|floorp|^zen\b|epiphany", re.I)
_BADGE_LANGUAGES = {"c", "posix", "en", "zh", "ja", "de", "fr", "es", "pt", "it", "nl", "pl"}
_BADGE = re.compile(
    r"n[ck][oó]gnit|priva[tcd]|privé|an[oô]nim|\btor\b|无痕|無痕|隐私|隐身|シークレット", re.I
)
_ADDRESS = re.compile(r"\S*\w[/.]\w\S*")


def needs_a_look(window: Window) -> bool:
    other_browser = window.has_toolbar and not _TITLE_TELLS.search(window.app)
    return bool(other_browser or _CHROMIUM.search(window.app))


def is_private(top: Pixels, lines: list[Line]) -> bool | None:
    """From the top of a window and the text in it. None if that does not tell."""
    if not (words := [line for line in lines if len(line.text) > 3]):
        return None
    left, upper, right, lower = words[0].box
    height = lower - upper
    bar = [line for line in lines if lower < line.box[1] < upper + TOOLBAR_LINES * height]
    # A pop-up has no badge. Its address comes first, or has no buttons before it.
    addresses = [line for line in bar if _before_address(line) is not None]
    if (
        not _after_buttons(addresses[0], bar, height)
        if addresses
        else _before_address(words[0]) is not None
    ):
        return None
    if np.median(top[upper:lower, left:right, :3]) > LIGHT:
        return False
    if any(_BADGE.search(_ADDRESS.sub("", line.text)) for line in bar):
        return True
    wide = top.shape[1] >= WIDTH_FOR_BADGE * height
    return False if bar and wide and _language() in _BADGE_LANGUAGES else None


def _before_address(line: Line) -> str | None:
    found = _ADDRESS.search(text := line.text.replace("about:", "about/"))
    return text[: found.start()] if found else None


def _after_buttons(line: Line, bar: list[Line], height: int) -> bool:
    """Each button is read as one character, or not at all. A pop-up has only the site's icon."""
    before = [other.text for other in bar if other.box[2] <= line.box[0]]
    icons = sum(len(word) == 1 for word in " ".join([*before, _before_address(line) or ""]).split())
    return icons >= 2 or line.box[0] >= BUTTONS * height


def _language() -> str:
    names = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return re.split(r"[_.:@]", next(filter(None, names), "C"))[0].lower()
