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
BUTTONS = 6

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
    starts = [start for line in bar if (start := _address_start(line)) is not None]
    if min(starts) < BUTTONS * height if starts else _address_start(words[0]) is not None:
        return None
    if np.median(top[upper:lower, left:right, :3]) > LIGHT:
        return False
    if any(_BADGE.search(_ADDRESS.sub("", line.text)) for line in bar):
        return True
    wide = top.shape[1] >= WIDTH_FOR_BADGE * height
    return False if bar and wide and _language() in _BADGE_LANGUAGES else None


def _address_start(line: Line) -> float | None:
    found = _ADDRESS.search(line.text.replace("about:", "about/"))
    left, _, right, _ = line.box
    return left + (right - left) * found.start() / len(line.text) if found else None


def _language() -> str:
    names = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return re.split(r"[_.:@]", next(filter(None, names), "C"))[0].lower()
