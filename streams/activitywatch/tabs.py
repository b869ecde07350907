"""What a browser's watcher adds to that browser's windows: the URL, sound, and privacy."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from operator import itemgetter

from msgspec.structs import replace

from deskstream.schemas.fields import PRIVATE, TICK
from deskstream.streams.activitywatch.buckets import Bucket, Data, Reading, disjoint, flood
from deskstream.streams.catalogue import BROWSING, recognise
from deskstream.streams.privacy import Privacy
from deskstream.streams.windows.spans import split

TAB_LAG = timedelta(seconds=70)
"""The extension notices a switch between browser windows only at its next report, each minute."""
MAX_NEAR = 200

_BROWSERS = {
    "brave": "brave",
    "edge": "(?:ms)?edge",
    "opera": "opera",
    "vivaldi": "vivaldi",
    "yandex": "yandex",
    "safari": "safari",
    "orion": "orion",
    "chrome": "(?:google)?chrome|chromium|arc|dia|helium",
    "firefox": "firefox[a-z]*|librewolf|waterfox|floorp|zen|nightly|navigator",
}
_AFTER_PAGE = re.compile(r"$| and \d+ more page| [-–—] (?P<browser>[^-–—]+)")


@lru_cache(maxsize=1024)
def browser_of(name: str) -> str | None:
    """The family of an app or a bucket's name. None if it names no browser."""
    for family, names in _BROWSERS.items():
        if re.search(rf"(?<![a-z])(?:{names})(?![a-z])", name.lower()):
            return family
    return "other" if recognise(name, "").kind is BROWSING else None


class Tabs:
    """One browser's tabs, as known at `newest`."""

    def __init__(
        self, app: str, buckets: Sequence[Bucket], privacy: Privacy, newest: datetime
    ) -> None:
        readings = [r for bucket in _buckets_of(app, buckets) for r in bucket.readings]
        last = max(readings, key=itemgetter(1), default=None)
        if last and newest - last[1] <= TAB_LAG:  # it is still the current tab
            readings.append((last[1], last[1] + TAB_LAG, last[2]))
        self._secret = {
            tab
            for tab in {tab for _, _, tab in readings}
            if tab.incognito or privacy.excludes(app, tab.title or "", tab.url or "")
        }
        self.current = disjoint(flood(readings))
        # A tab that was reported once has no length, and still tells whose a title is.
        seen = [(start, max(end, start + TICK), tab) for start, end, tab in readings]
        self._hidden = disjoint([r for r in seen if r[2] in self._secret])
        self._open = disjoint([r for r in seen if r[2] not in self._secret])

    def describe(self, window: Reading) -> Iterator[Reading]:
        start, end, data = window
        private = self._may_be_private(window)
        for low, high, tab in split(start, end, self.current):
            piece = replace(data, url=data.url or tab.url, audible=tab.audible) if tab else data
            if private or tab in self._secret:
                piece = replace(piece, app=PRIVATE, title="", url="")
            yield low, high, piece

    def vouch_for(self, window: Reading) -> bool:
        """Whether the window's title is that of an ordinary tab."""
        start, end, data = window
        return any(_is_page_of(data.title or "", tab) for tab in _near(self._open, start, end))

    def _may_be_private(self, window: Reading) -> bool:
        """The window's title changes before the tab is reported, so time alone does not tell."""
        start, end, data = window
        title = data.title or ""
        if any(tab.title and tab.title in title for tab in _near(self._hidden, start, end)):
            return True
        return bool(_near(self._hidden, start, start)) and not self.vouch_for(window)


def _buckets_of(app: str, buckets: Sequence[Bucket]) -> list[Bucket]:
    families = [browser_of(bucket.id.partition("_")[0]) for bucket in buckets]
    wanted = browser_of(app)
    if wanted not in (*families, "firefox", "safari", "orion", None):
        wanted = "chrome"  # the extension does not know every browser that is built on it
    return [b for b, family in zip(buckets, families, strict=True) if family in (wanted, None)]


def _near(tabs: list[Reading], start: datetime, end: datetime) -> list[Data]:
    first = bisect_right(tabs, start - TAB_LAG, key=itemgetter(1))
    last = bisect_left(tabs, end + TAB_LAG, key=itemgetter(0))
    return [tab for _, _, tab in tabs[first : min(last, first + MAX_NEAR)]]


def _is_page_of(title: str, tab: Data) -> bool:
    """Only the browser's name may follow, or `GitHub` would vouch for `GitHub - any/page`."""
    if not tab.title or not title.startswith(tab.title):
        return False
    rest = _AFTER_PAGE.match(title, len(tab.title))
    return bool(rest and (not rest["browser"] or browser_of(rest["browser"])))
