"""Chromium's private windows look like any other to X11. Only a badge in the toolbar tells.

So such a browser's window counts as private until its toolbar has been read and shows no badge.
"""

import re
from dataclasses import dataclass

from deskstream.streams.capture.desktop import Desktop, Sample, toolbar_height
from deskstream.streams.capture.reader import Reader
from deskstream.streams.catalogue import CHROMIUM_BROWSERS, app_key

CLEAN_LOOKS = 2
"""One look may catch a toolbar that is only half drawn."""

_BROWSERS = frozenset(CHROMIUM_BROWSERS.split(", "))
_BADGE = re.compile(
    r"n[ck][oó]gnit|inprivate|\bpriva(?:te|t|do|da)\b|priv[ée]e?\b|an[oô]nim|\btor\b|gizli"
    r"|无痕|無痕|隐私|隐身|シークレット",
    re.IGNORECASE,
)


@dataclass
class _Window:
    clean_looks: int = 0
    badge: bool = False
    looking: bool = False

    def saw(self, text: str) -> None:
        self.badge = bool(_BADGE.search(text))
        self.clean_looks += bool(text) and not self.badge
        self.looking = False


class IncognitoCheck:
    def __init__(self, desktop: Desktop, reader: Reader) -> None:
        self._desktop, self._reader = desktop, reader
        self._windows: dict[int, _Window] = {}

    def may_be_private(self, sample: Sample) -> bool:
        if app_key(sample.app) not in _BROWSERS:
            return False
        if sample.window not in self._windows:
            self._windows = {n: w for n, w in self._windows.items() if self._desktop.exists(n)}
        window = self._windows.setdefault(sample.window, _Window())
        if window.badge or window.clean_looks >= CLEAN_LOOKS:
            return window.badge
        # Pop-ups, apps and full screen have no toolbar to vouch for them, and so stay private.
        if sample.has_toolbar and not window.looking:
            frame = self._desktop.grab(sample)
            if frame and frame.whole_top:
                window.looking = True
                top = frame.pixels[: toolbar_height(len(frame.pixels))]
                self._reader.glance(top, window.saw)
        return True
