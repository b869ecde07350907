"""What running watchers report, held in memory until it can be recorded. No I/O."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec.structs import replace

from deskstream.infra.errors import Problem, Unavailable
from deskstream.schemas.events import Event, Focus
from deskstream.schemas.fields import FOREVER, PRIVATE, Span
from deskstream.streams.activitywatch.buckets import AFK, EDITOR, TAB, WINDOW, Bucket, Data, Reading
from deskstream.streams.activitywatch.convert import (
    Context,
    Stretch,
    newest_in,
    outside,
    recordable,
    stretches,
)
from deskstream.streams.activitywatch.tabs import TAB_LAG
from deskstream.streams.privacy import Privacy
from deskstream.streams.windows.spans import union

HOLD = timedelta(seconds=10)
"""How long a browser's window waits to hear that it is private."""
MEMORY = timedelta(minutes=10)
MAX_BUCKETS = 100
MAX_READINGS = 20_000
MAX_CHARACTERS = 32 << 20

_HELD = "held"
_USUAL_NAMES = {"-window": WINDOW, "-afk": AFK, "-web": TAB}


@dataclass
class _Heard:
    reading: Reading
    first: datetime
    last: datetime


@dataclass
class _Watcher:
    type: str
    heard: list[_Heard] = field(default_factory=list)


class Live:
    def __init__(self, privacy: Privacy) -> None:
        self._privacy = privacy
        self._watchers: dict[str, _Watcher] = {}
        self._taken: dict[str, list[Span]] = {"focus": [], "idle": []}
        self._readings = self._characters = 0

    def create(self, bucket_id: str, bucket_type: str) -> bool:
        """False if the bucket was there."""
        if bucket_id in self._watchers:
            return False
        if len(self._watchers) >= MAX_BUCKETS:
            raise Problem(f"over the limit of {MAX_BUCKETS} buckets; restart deskstream")
        self._watchers[bucket_id] = _Watcher(bucket_type)
        return True

    def type_of(self, bucket_id: str, event: bytes) -> str:
        """Watchers create their buckets only once, so after our restart the type is inferred."""
        if bucket_id not in self._watchers:
            name = bucket_id.partition("_")[0]
            usual = [kind for part, kind in _USUAL_NAMES.items() if part in name]
            edits = b'"file"' in event and b'"project"' in event
            self.create(bucket_id, EDITOR if edits else usual[0] if usual else "")
        return self._watchers[bucket_id].type

    def hear(self, bucket_id: str, reading: Reading, pulse: timedelta, now: datetime) -> None:
        """Extends the last reading, if it is the same and ended within `pulse` of this one."""
        heard = self._watchers[bucket_id].heard
        start, end, data = reading
        if heard:
            low, high, before = heard[-1].reading
            if data == before and low <= start <= high + pulse:
                heard[-1].reading, heard[-1].last = (low, max(high, end), data), now
                return
        if self._readings >= MAX_READINGS or self._characters >= MAX_CHARACTERS:
            raise Unavailable("too many events at once; load history with `deskstream ingest`")
        heard.append(_Heard(reading, now, now))
        self._readings += 1
        self._characters += len(repr(data))

    def take(self, now: datetime, muted: Sequence[Span], last: bool = False) -> list[Stretch]:
        """The time that was not taken before. At the `last`, what still waits goes as private."""
        context = self._context()
        buckets = [
            Bucket(name, w.type, [self._releasable(h, w, context, now) for h in w.heard])
            for name, w in self._watchers.items()
        ]
        found = list(outside(stretches(buckets, context, live=True), muted))
        ready = {
            "focus": [s for s in found if s[2] and (last or s[2].status != _HELD)],
            "idle": [s for s in found if not s[2]],
        }
        new = [s for kind, some in ready.items() for s in outside(some, self._taken[kind])]
        # One AFK reading can outlast the memory of the sounding tabs that made it active.
        ready["idle"] += [s for s in found if s[2] and s[2].audible]
        oldest = found[0][0] if found else FOREVER
        for kind, some in ready.items():
            remembered = [span for span in self._taken[kind] if span[1] > oldest]
            self._taken[kind] = union([*remembered, *(s[:2] for s in some)])
        self._forget(now)
        return new

    def enrich(self, events: Sequence[Event]) -> Iterator[Event]:
        """Adds tabs and files to the windows that our own capture saw."""
        context = self._context()
        for event in events:
            if not isinstance(event, Focus) or event.url or event.app == PRIVATE:
                yield event
                continue
            window = event.start, event.end, Data(app=event.app, title=event.title)
            for start, end, data in context.describe(window):
                yield replace(event, start=start, end=end, **recordable(data, self._privacy))

    def _context(self) -> Context:
        buckets = [
            Bucket(name, watcher.type, [heard.reading for heard in watcher.heard])
            for name, watcher in self._watchers.items()
        ]
        return Context(buckets, self._privacy, newest_in(buckets))

    def _releasable(
        self, heard: _Heard, watcher: _Watcher, context: Context, now: datetime
    ) -> Reading:
        start, end, data = heard.reading
        if watcher.type == WINDOW and (tabs := context.tabs(data)):
            doubtful = tabs.current and not tabs.vouch_for(heard.reading)
            if now - heard.first < (TAB_LAG if doubtful else HOLD):
                return start, end, replace(data, incognito=True, status=_HELD)
        return heard.reading

    def _forget(self, now: datetime) -> None:
        crowded = self._readings > MAX_READINGS // 2 or self._characters > MAX_CHARACTERS // 2
        for watcher in self._watchers.values():
            # Tabs are kept for longest: a window that outlived its tab would no longer be private.
            kept = (2 * TAB_LAG if crowded else MEMORY) * (2 if watcher.type == TAB else 1)
            watcher.heard = [heard for heard in watcher.heard if now - heard.last < kept]
        sizes = [len(repr(h.reading[2])) for w in self._watchers.values() for h in w.heard]
        self._readings, self._characters = len(sizes), sum(sizes)
