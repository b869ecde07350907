"""One device's buckets become focus and idle events. No I/O.

window      ████████████████████████▒▒▒▒       ▒ the lock screen
not-afk     ────────          ──────────
afk                 ──────────
audible tab         ────
result      ████████████░░░░░░██████░░░░       ░ idle
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache, lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar

from msgspec.structs import replace

from deskstream.schemas.events import Event
from deskstream.schemas.fields import EPOCH, PRIVATE, Span
from deskstream.streams.activitywatch.buckets import (
    AFK,
    EDITOR,
    TAB,
    WINDOW,
    Bucket,
    Data,
    Reading,
    disjoint,
    flood,
)
from deskstream.streams.activitywatch.editors import Files
from deskstream.streams.activitywatch.tabs import Tabs, browser_of
from deskstream.streams.catalogue import app_key
from deskstream.streams.intake import to_event
from deskstream.streams.privacy import Privacy
from deskstream.streams.windows.spans import Piece, split, union

MAX_TEXT = 8192
"""What an event's app, title and URL may hold."""

T = TypeVar("T")
Stretch = Piece[Data | None]
"""Time in a window, or with None, away."""

_LOCKERS = re.compile(
    r"loginwindow|lockapp|logonui|screensaver(?:engine)?|.*[-x]screensaver(?:-dialog)?|.*\.scr"
    r"|i3lock.*|(?:sway|hypr|gtk|way|s|x|xsecure|dde-)lock|light-locker|kscreenlocker.*"
)


class Context:
    """All that is known about a device's windows, beside the windows themselves."""

    def __init__(self, buckets: Sequence[Bucket], privacy: Privacy, newest: datetime) -> None:
        browsers, editors = ([b for b in buckets if b.type == kind] for kind in (TAB, EDITOR))
        self._privacy = privacy
        self._tabs = cache(lambda app: Tabs(app, browsers, privacy, newest))
        self._files = cache(lambda app: Files(app, editors))

    def tabs(self, window: Data) -> Tabs | None:
        return self._tabs(window.app) if browser_of(window.app or "") else None

    def describe(self, window: Reading) -> Iterator[Reading]:
        """Cuts a window's time by the tab or file that it showed."""
        start, end, data = window
        if data.incognito or self._privacy.window(data.app or "", data.title or "")[0] == PRIVATE:
            window = start, end, replace(data, app=PRIVATE, title="", url="")
        tabs = self.tabs(data)
        return tabs.describe(window) if tabs else self._files(window[2].app or "").describe(window)


def stretches(buckets: Sequence[Bucket], context: Context, live: bool) -> list[Stretch]:
    """Live, time counts until it is reported as away: that comes 3 minutes late, and overrides."""
    windows = disjoint(_flooded(buckets, WINDOW))
    locked = [(start, end) for start, end, data in windows if _is_locker(data.app or "")]
    focus = [p for w in windows if not _is_locker(w[2].app or "") for p in context.describe(w)]

    status = _flooded(buckets, AFK)
    present = [(start, end) for start, end, data in status if data.status == "not-afk"]
    present += [(start, end) for start, end, data in focus if data.audible]
    afk = union((start, end) for start, end, data in status if data.status == "afk")
    # Idle cannot be taken back, and the window watcher may yet say that a sounding tab had focus.
    undecided: list[Span] = []
    if windows and (tabs := context.tabs(windows[-1][2])):
        undecided = [(max(a, windows[-1][1]), b) for a, b, tab in tabs.current if tab.audible]
    away = outside(_pieces(afk), present + undecided)
    idle = union([*locked, *(piece[:2] for piece in away)])

    if live or not any(bucket.readings for bucket in buckets if bucket.type == AFK):
        active = outside(focus, idle)
    else:
        active = _cut(focus, present, keep_covered=True)
    return sorted(chain(active, _pieces(idle)), key=itemgetter(0))


def as_event(stretch: Stretch, source: dict[str, Any], privacy: Privacy, now: datetime) -> Event:
    """`source` holds the user, device, zone and language."""
    start, end, window = stretch
    fields = {**source, "type": "idle", "start": start.isoformat(), "end": end.isoformat()}
    if window:
        fields |= {"type": "focus", **recordable(window, privacy)}
    return to_event(fields, now)


def recordable(window: Data, privacy: Privacy) -> dict[str, str]:
    # Redacted before it is cut, or a secret's first half would no longer look like one.
    app, title, url = privacy.window(window.app or "unknown", window.title or "", window.url or "")
    return {"app": app[:MAX_TEXT], "title": title[:MAX_TEXT], "url": url[:MAX_TEXT]}


def newest_in(buckets: Iterable[Bucket]) -> datetime:
    return max((end for bucket in buckets for _, end, _ in bucket.readings), default=EPOCH)


def outside(pieces: Iterable[Piece[T]], spans: Iterable[Span]) -> Iterator[Piece[T]]:
    return _cut(pieces, spans, keep_covered=False)


def _cut(
    pieces: Iterable[Piece[T]], spans: Iterable[Span], keep_covered: bool
) -> Iterator[Piece[T]]:
    cover = [(start, end, True) for start, end in union(spans)]
    for start, end, value in pieces:
        for low, high, covered in split(start, end, cover):
            if bool(covered) == keep_covered:
                yield low, high, value


def _pieces(spans: Iterable[Span]) -> list[Stretch]:
    return [(start, end, None) for start, end in spans]


def _flooded(buckets: Sequence[Bucket], kind: str) -> list[Reading]:
    return flood(r for bucket in buckets if bucket.type == kind for r in bucket.readings)


@lru_cache(maxsize=1024)
def _is_locker(app: str) -> bool:
    return bool(_LOCKERS.fullmatch(app_key(app)))
