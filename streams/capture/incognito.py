"""Chromium's private windows look like any other to X11. Only their toolbar tells.

So such a browser's window counts as private until its toolbar shows that it is not. A private
toolbar is always dark, and has a badge unless the window is too narrow for one.
"""

import os
import re
from dataclasses import dataclass
from functools import partial

import numpy as np

from deskstream.streams.capture.desktop import Desktop, Pixels, Sample, toolbar_height
from deskstream.streams.capture.ocr import Line
from deskstream.streams.capture.reader import Reader

CLEAN_LOOKS = 2
"""One look may catch a toolbar that is only half drawn."""
LIGHT = 150
# In heights of a tab's title, so that they hold at any scale.
TOOLBAR_LINES = 3.5
WIDTH_FOR_BADGE = 33

_CHROMIUM = re.compile(r"chrom(?:e|ium)|brave|microsoft.edge|^opera\b|vivaldi|thorium|yandex", re.I)
_TITLE_TELLS = re.compile(r"firefox|navigator|librewolf|waterfox|floorp|^zen\b|epiphany", re.I)
_BADGE_LANGUAGES = {"c", "posix", "en", "zh", "ja", "de", "fr", "es", "pt", "it", "nl", "pl"}
_BADGE = re.compile(
    r"n[ck][oó]gnit|priva[tcd]|privé|an[oô]nim|\btor\b|无痕|無痕|隐私|隐身|シークレット", re.I
)
_ADDRESS = re.compile(r"\S*\w[/.]\w\S*")


def is_private(top: Pixels, lines: list[Line]) -> bool | None:
    """From the top of a window and the text in it. None if that does not tell."""
    if not (words := [line for line in lines if len(line.text) > 3]):
        return None
    left, upper, right, lower = words[0].box
    if np.median(top[upper:lower, left:right, :3]) > LIGHT:
        return False
    height = lower - upper
    bar = [line for line in lines if lower < line.box[1] < upper + TOOLBAR_LINES * height]
    if any(_BADGE.search(_ADDRESS.sub("", line.text)) for line in bar):
        return True
    wide = top.shape[1] >= WIDTH_FOR_BADGE * height
    return False if bar and wide and _language() in _BADGE_LANGUAGES else None


def _language() -> str:
    names = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return re.split(r"[_.:@]", next(filter(None, names), "C"))[0].lower()


@dataclass
class _Window:
    clean_looks: int = 0
    private: bool = False
    looking: bool = False
    unclear: bytes = b""
    """A sample of the last pixels that told nothing, so that they are not read again."""

    def saw(self, top: Pixels, lines: list[Line]) -> None:
        verdict = is_private(top, lines)
        self.private = verdict is True
        self.clean_looks += verdict is False
        self.unclear = _thumbnail(top) if verdict is None else b""
        self.looking = False


def _thumbnail(pixels: Pixels) -> bytes:
    return pixels[::8, ::8].tobytes()


class IncognitoCheck:
    def __init__(self, desktop: Desktop, reader: Reader) -> None:
        self._desktop, self._reader = desktop, reader
        self._windows: dict[tuple[int, int], _Window] = {}

    def forget_closed_windows(self) -> None:
        """X gives a closed window's number to the next, which must not inherit its verdict."""
        self._windows = {key: w for key, w in self._windows.items() if self._desktop.exists(key[0])}

    def may_be_private(self, sample: Sample) -> bool:
        other_browser = sample.has_toolbar and not _TITLE_TELLS.search(sample.app)
        if not (other_browser or _CHROMIUM.search(sample.app)):
            return False
        window = self._windows.setdefault((sample.window, sample.process), _Window())
        if window.private or window.clean_looks >= CLEAN_LOOKS:
            return window.private
        # Pop-ups, apps and full screen have no toolbar to vouch for them, and so stay private.
        if sample.has_toolbar and not window.looking:
            frame = self._desktop.grab(sample)
            if frame and frame.whole_top:
                top = frame.pixels[: toolbar_height(len(frame.pixels))]
                if _thumbnail(top) != window.unclear:
                    window.looking = True
                    self._reader.glance(top, partial(window.saw, top))
        return True
