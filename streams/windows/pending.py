"""A person's open windows: the time that has news, and when it can be worked on.

This is all the state that a runner keeps. The events themselves are in the archive.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from msgspec import Struct

from deskstream.infra.zones import zone_named
from deskstream.schemas.events import Description, Event, Label, Observation, Replay, Screen
from deskstream.schemas.fields import EPOCH, HOUR, LENGTH, TICK, Cause
from deskstream.streams.windows.grid import floor

GRACE = timedelta(seconds=4)
"""After a window's end, the time that desktops have to deliver its last spans."""
TEXT_MEMORY = LENGTH["2min"]
"""How far before a window its screens are compared with earlier ones."""
MERGE_GAP = timedelta(minutes=20)
MAX_RANGES = 500

_CAUSES: tuple[Cause, ...] = ("model", "late", "correction", "replay")


class Range(Struct, array_like=True, order=True):
    start: datetime
    end: datetime
    due: datetime
    cause: Cause = "late"
    parents_before: bool = False
    """The 10-minute and 1-hour windows that hold the moment before its start are meant too."""

    def only_parents_due(self) -> bool:
        return self.start == self.due

    def is_due(self, now: datetime) -> bool:
        return self.due + GRACE <= now


class Pending(Struct):
    ranges: list[Range] = []
    published: int = 0
    """Results up to this revision are known to have reached their topics."""
    unplanned: list[Range] = []
    """Time whose text the action planner has yet to read."""
    unseen: list[Range] = []
    """Time whose frames the scene agent has yet to analyse."""
    reshare: bool = False
    """What the team may see of all their hours has changed."""
    retracting: list[int] = []
    """The ids of forget markers whose cards have yet to be withdrawn."""
    erasing: list[int] = []
    """The ids of those whose rows have yet to be deleted."""

    def __bool__(self) -> bool:
        return bool(self.ranges or self.unplanned or self.unseen or self.has_chores())

    def plus(self, more: "Pending") -> "Pending":
        return Pending(
            merged(self.ranges + more.ranges),
            self.published,
            merged(self.unplanned + more.unplanned),
            merged(self.unseen + more.unseen),
            self.reshare or more.reshare,
            self.retracting + more.retracting,
            self.erasing + more.erasing,
        )

    def is_due(self, now: datetime) -> bool:
        return any(r.is_due(now) for r in (*self.ranges, *self.unplanned, *self.unseen))

    def has_chores(self) -> bool:
        return bool(self.reshare or self.retracting or self.erasing)


def ranges_of(events: Iterable[Event]) -> list[Range]:
    """The time whose summaries one person's events may change."""
    ranges: list[Range] = []
    run: Range | None = None
    for event in events:
        if isinstance(event, Observation):
            start, end = event.start, event.end
        elif isinstance(event, Screen):
            start, end = event.at, event.at + TEXT_MEMORY + TICK
        else:
            if isinstance(event, Label):
                ranges.append(Range(event.start, event.end, EPOCH, "correction"))
            elif isinstance(event, Replay) and (event.paused or not event.ends):
                ranges.append(Range(event.start, event.end, EPOCH, "replay"))
            elif isinstance(event, Description):
                parent = event.level != "2min"
                start = event.end if parent else event.start
                ranges.append(Range(start, event.end, EPOCH, "model", parent))
            continue
        if run and run.start <= start <= run.end + MERGE_GAP:
            run.end = max(run.end, end)
        else:
            offset = start.astimezone(zone_named(event.timezone)).utcoffset() or HOUR
            run = Range(start, end, floor(start, LENGTH["2min"], offset) + LENGTH["2min"])
            ranges.append(run)
    return ranges


def merged(ranges: Iterable[Range], gap: timedelta = MERGE_GAP) -> list[Range]:
    """Summarising a little too much changes nothing, so near ranges join, and few remain."""
    result: list[Range] = []
    for new in sorted(ranges):
        if result and new.start - result[-1].end <= gap:
            old = result.pop()
            cause = max(old.cause, new.cause, key=_CAUSES.index)
            before = old.parents_before or (new.parents_before and new.start == old.start)
            new = Range(old.start, max(old.end, new.end), min(old.due, new.due), cause, before)
        result.append(new)
    return result if len(result) <= MAX_RANGES else merged(result, gap * 2)
