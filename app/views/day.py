"""A day at all three levels, and the screens behind any of its windows."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from deskstream.app import report as reports
from deskstream.app import timesheet
from deskstream.app.render import standup_markdown
from deskstream.app.views.own_time import Latest, OwnTime, around
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from deskstream.infra.zones import today
from deskstream.schemas.answers import Report
from deskstream.schemas.events import Event, Forget, Frame, Idle, Manual, Screen
from deskstream.schemas.fields import HOUR, Span
from deskstream.schemas.results import Summary1h, Summary2min, Summary10min
from deskstream.schemas.views import Picture, Screens, Timeline
from deskstream.streams.archive import Archive
from deskstream.streams.forgotten import Forgotten
from deskstream.streams.sink import S, Sink
from deskstream.streams.windows.spans import split, union


class Days:
    """Local days of one person."""

    def __init__(self, store: ClickHouse, user: str, first: date, last: date) -> None:
        self._store, self._user, self._first, self._last = store, user, first, last
        self.windows = self.rows(Summary2min)
        self.manual = Archive(store).of(user, around(first, last), Manual)

    def rows(self, kind: type[S]) -> list[S]:
        rows = Sink(self._store).current(kind, self._user, *around(self._first, self._last))
        return [row for row in rows if self._first <= row.local_date <= self._last]

    def report(self, zone: str, hours: Sequence[Summary1h]) -> Report:
        report = Report(user=self._user, first_day=self._first, last_day=self._last, timezone=zone)
        reports.fill(report, self.windows, hours)
        reports.add_focus(report, OwnTime(self._store, self._user, self._first, self._last).days())
        active = timesheet.active_in(self.windows)
        report.manual = timesheet.by_hand(active, self.manual, self._first, self._last)
        return report

    def timeline(self, zone: str, known: Latest | None) -> Timeline:
        report = self.report(zone, hours := self.rows(Summary1h))
        return Timeline(
            report,
            hours,
            self.rows(Summary10min),
            self.windows,
            self._idle(),
            standup_markdown(report),
            today(zone),
            known.local_date if known else None,
        )

    def _idle(self) -> list[Span]:
        """Summaries say how long, and only the events say when."""
        inside = union((w.window_start, w.window_end) for w in self.windows if w.idle_seconds)
        events = Archive(self._store).events({self._user: inside}, [Idle])[self._user]
        active = [(start, end, True) for start, end in timesheet.active_in(self.windows)]
        return [
            (start, end)
            for low, high in union((event.start, event.end) for event in events)
            for a, b in inside
            if a < high and low < b
            for start, end, worked in split(max(a, low), min(b, high), active)
            if not worked
        ]


def screens(store: ClickHouse, user: str, span: Span) -> Screens:
    if not span[0] < span[1] <= span[0] + HOUR:
        raise Problem("`end` must be after `start`, by an hour at most")
    archive = Archive(store)
    found = _remembered(
        archive, user, [*archive.of(user, span, Screen), *archive.frames(user, *span)]
    )
    found.sort(key=lambda event: event.at)
    return Screens(
        [event for event in found if isinstance(event, Screen)],
        [Picture(e.at, e.device, e.app, str(e.id)) for e in found if isinstance(e, Frame)],
    )


def frame(store: ClickHouse, user: str, span: Span, wanted: str) -> bytes:
    archive = Archive(store)
    for found in _remembered(archive, user, archive.frames(user, *span)):
        if str(found.id) == wanted:
            return bytes(found.jpeg)
    raise Problem("there is no such picture; it has expired or was forgotten")


def _remembered(archive: Archive, user: str, events: list[Event] | list[Frame]) -> list[Any]:
    """The deletion may still be under way."""
    return [*Forgotten(archive.standing([user], Forget)[user]).kept(events)]
