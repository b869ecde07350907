"""Rebuilds one person's summaries for a span of time, from their events. No I/O."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeVar

from msgspec.structs import replace

from deskstream.agents.summaries import evidence, rollup, two_minutes
from deskstream.agents.summaries.classify import Classifier, classifier_of
from deskstream.agents.summaries.continuity import LONGEST_DAY, place_in_day
from deskstream.agents.summaries.described import Descriptions
from deskstream.agents.summaries.ledger import Ledger
from deskstream.agents.summaries.screens import Screens
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import (
    Description,
    DirectorySet,
    Event,
    Focus,
    Idle,
    Label,
    Observation,
    Screen,
)
from deskstream.schemas.fields import PRIVATE, Cause
from deskstream.schemas.results import Summary, Summary1h, Summary2min, Summary10min
from deskstream.streams.windows.grid import Grid, Window
from deskstream.streams.windows.spans import Piece
from deskstream.streams.windows.timeline import corrections, timeline

HISTORY = timedelta(hours=24)
"""A window that first arrives later than this is imported history, and no model sees it."""

S = TypeVar("S", bound=Summary)


class Person:
    def __init__(self, user: str, grid: Grid, model_expected: bool) -> None:
        self.grid = grid
        self.two = Ledger(Summary2min, user)
        self.ten = Ledger(Summary10min, user)
        self.hour = Ledger(Summary1h, user)
        self.ledgers: tuple[Ledger[Any], ...] = (self.two, self.ten, self.hour)
        self._model_expected = model_expected
        self.read([])

    def read(self, events: Iterable[Event]) -> None:
        found: dict[type, list[Any]] = {
            kind: [] for kind in (Focus, Idle, Screen, Label, Description, DirectorySet)
        }
        for event in events:
            found[type(event)].append(event)
        self._timeline = timeline(found[Focus], found[Idle])
        self._labels = corrections(found[Label])
        self._screens = Screens(found[Screen])
        self._descriptions = Descriptions(found[Description])
        directories = sorted(found[DirectorySet], key=lambda e: (e.arrived, e.at, e.id))
        self._directory_times = [event.arrived for event in directories]
        self._directories = [Directory(), *(event.directory for event in directories)]

    def observed_until(self) -> datetime | None:
        return self._timeline[-1][1] if self._timeline else None

    def drop_misaligned(self, start: datetime, end: datetime, cause: Cause) -> None:
        """After a change of zone, stored windows may no longer be windows."""
        for ledger in self.ledgers:
            for row in ledger.between(start, end):
                window = self.grid.window(row.level, row.window_start)
                if (window.start, window.end) != (row.window_start, row.window_end):
                    ledger.delete(row.window_start, cause)

    def rebuild_windows(self, start: datetime, end: datetime, cause: Cause) -> None:
        """The span must be whole 2-minute windows."""
        for window, pieces in self._cut(start, end):
            if pieces:
                self.two.put(self._summarise(window, pieces), cause)
            else:
                self.two.delete(window.start, cause)
        previous = self.two.before(start)
        for row in self.two.between(start, end + LONGEST_DAY):
            place = place_in_day(row, previous)
            if place != (row.duration_minutes, row.task_status, row.after_gap):
                row = replace(row)
                row.duration_minutes, row.task_status, row.after_gap = place
                self.two.put(row, cause)
            previous = row

    def rebuild_parents(
        self, start: datetime, end: datetime, closed_by: datetime, cause: Cause
    ) -> None:
        levels: list[tuple[Ledger[Any], Ledger[Any], Callable[[Any, Any], None]]] = [
            (self.ten, self.two, rollup.ten_minutes),
            (self.hour, self.ten, rollup.one_hour),
        ]
        for ledger, below, roll_up in levels:
            for window in self.grid.windows(ledger.kind.level, start, end):
                if window.end > closed_by:
                    break
                if rows := self.two.between(window.start, window.end):
                    row = ledger.blank(window)
                    roll_up(row, rows)
                    shown = evidence.of_parent(row, below.between(window.start, window.end))
                    self._describe(ledger, row, shown, None, any(map(_wants_model, rows)))
                    ledger.put(row, cause)
                else:
                    ledger.delete(window.start, cause)

    def _cut(
        self, start: datetime, end: datetime
    ) -> Iterator[tuple[Window, list[Piece[Observation]]]]:
        line = self._timeline
        index = bisect_right(line, start, key=lambda piece: piece[1])
        for window in self.grid.windows("2min", start, end):
            low, high = window.start, window.end
            pieces = []
            while index < len(line) and line[index][0] < high:
                piece = line[index]
                if piece[0] < low or piece[1] > high:
                    pieces.append((max(piece[0], low), min(piece[1], high), piece[2]))
                    if piece[1] > high:
                        break
                else:
                    pieces.append(piece)
                index += 1
            yield window, pieces

    def _summarise(self, window: Window, pieces: Sequence[Piece[Observation]]) -> Summary2min:
        row = self.two.blank(window)
        # The directory is the one in force when the window could first be written, so a later
        # edit changes no closed window, however often it is rebuilt.
        first_written = max(window.end, min([event.arrived for _, _, event in pieces]))
        index = bisect_right(self._directory_times, first_written)
        classifier = classifier_of(self._directories[index])
        sightings = self._screens.during(window.start, window.end)
        two_minutes.summarise(row, pieces, self._labels, sightings, classifier)
        row.imported = first_written - window.end > HISTORY
        self._describe(self.two, row, evidence.of_window(row), classifier, _wants_model(row))
        return row

    def _describe(
        self,
        ledger: Ledger[S],
        row: S,
        shown: evidence.Evidence,
        classifier: Classifier | None,
        wanted: bool,
    ) -> None:
        if not self._descriptions.apply(row, shown, classifier):
            old = ledger.get(row.window_start)
            if old and old.evidence == row.evidence:
                row.provisional = old.provisional
            else:
                row.provisional = wanted and self._model_expected


def _wants_model(row: Summary2min) -> bool:
    return not (row.imported or row.no_change) and any(s.app != PRIVATE for s in row.stretches)
