"""Rebuilds one person's summaries for a span of time, from their events. No I/O."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeVar

from msgspec.structs import replace

from deskstream.agents.directory import History
from deskstream.agents.learning.guess import CONTEXT, Guess, guesses
from deskstream.agents.learning.teacher import Teacher, text_features
from deskstream.agents.summaries import evidence, rollup, two_minutes
from deskstream.agents.summaries.classify import Classifier, classifier_of, classify
from deskstream.agents.summaries.continuity import LONGEST_DAY, place_in_day
from deskstream.agents.summaries.described import Descriptions, lay_over
from deskstream.agents.summaries.ledger import Ledger
from deskstream.agents.summaries.screens import Screens, Sighting
from deskstream.schemas.events import (
    Choices,
    Description,
    DirectoryEdit,
    DirectorySet,
    Event,
    Focus,
    Forget,
    Idle,
    Label,
    Observation,
    Replay,
    Screen,
    TeamTasks,
)
from deskstream.schemas.fields import FOREVER, PRIVATE, TICK, Cause
from deskstream.schemas.results import Summary, Summary1h, Summary2min, Summary10min
from deskstream.streams.windows.grid import Grid, Window
from deskstream.streams.windows.spans import Piece, split
from deskstream.streams.windows.timeline import labelled, timeline

HISTORY = timedelta(hours=24)
"""A window that first arrives later than this is imported history, and stays with rules."""

STANDING = (DirectorySet, DirectoryEdit, TeamTasks, Label, Replay, Choices, Forget)
"""Events that bear on much time. The others are read for each span."""
TIMED = (Focus, Idle, Screen, Description)

S = TypeVar("S", bound=Summary)


class Person:
    def __init__(
        self,
        user: str,
        grid: Grid,
        standing: Sequence[Event],
        teacher: Teacher | None,
        model_expected_after: datetime,
        allows_model: bool,
    ) -> None:
        self.grid, self.teacher = grid, teacher
        self.two = Ledger(Summary2min, user)
        self.ten = Ledger(Summary10min, user)
        self.hour = Ledger(Summary1h, user)
        self.ledgers: tuple[Ledger[Any], ...] = (self.two, self.ten, self.hour)
        self._model_expected_after, self._allows_model = model_expected_after, allows_model
        self._labels = labelled(event for event in standing if isinstance(event, Label))
        self._directories = History(
            e for e in standing if isinstance(e, DirectorySet | DirectoryEdit | TeamTasks)
        )
        replays = (event for event in standing if isinstance(event, Replay))
        self._replays = sorted(replays, key=lambda event: (event.arrived, event.at, event.id))
        self.read([])

    def read(self, events: Iterable[Event]) -> None:
        found: dict[type, list[Any]] = {kind: [] for kind in TIMED}
        for event in events:
            found[type(event)].append(event)
        self._timeline = timeline(found[Focus], found[Idle])
        self._screens = Screens(found[Screen])
        self._descriptions = Descriptions(found[Description])

    def replays(self, start: datetime, end: datetime) -> list[Replay]:
        return [replay for replay in self._replays if replay.start < end and start < replay.end]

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
                    self._describe(ledger, row, shown, None, rows)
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
        # The directory and lessons are those in force when the window could first be written, or
        # was last replayed. So a later edit changes no closed window, however often it is rebuilt.
        first_written = max(window.end, min([event.arrived for _, _, event in pieces]))
        replayed = (r.arrived for r in self.replays(window.start, window.end) if not r.ends)
        as_of = max([first_written, *replayed])
        classifier = classifier_of(self._directories.as_of(as_of))
        sightings = self._screens.during(window.start, window.end)
        guessed = self._guess(window, pieces, sightings, as_of, classifier)
        two_minutes.summarise(row, pieces, self._labels, sightings, classifier, guessed)
        row.imported = first_written - window.end > HISTORY
        self._describe(self.two, row, evidence.of_window(row), classifier, [row])
        return row

    def _guess(
        self,
        window: Window,
        pieces: Sequence[Piece[Observation]],
        sightings: Sequence[Sighting],
        as_of: datetime,
        classifier: Classifier,
    ) -> list[Guess | None]:
        lessons = self.teacher and self.teacher.lessons(window.start, as_of, classifier)
        if not (self.teacher and lessons):
            return []
        labelled = self.teacher.labelled

        def certain(at: datetime, focus: Focus) -> str | None:
            if label := next(split(at, at + TICK, labelled))[2]:
                return classifier.named(label.category_name, "", "label", "new_task").name
            category = classify(classifier, focus.app, focus.title, focus.url)[1]
            return category.name if category.type == "task" else None

        earlier = split(window.start - CONTEXT, window.start, self._timeline)
        context = [(start, end, event) for start, end, event in earlier if event]
        text = {s.screen.app: text_features(s.screen.text.split("\n")) for s in sightings}
        return guesses(lessons, [*context, *pieces], len(context), certain, text)

    def _describe(
        self,
        ledger: Ledger[S],
        row: S,
        shown: evidence.Evidence,
        classifier: Classifier | None,
        windows: Sequence[Summary2min],
    ) -> None:
        """Applies a recorded reply, and marks the row if a model has yet to see it."""
        row.evidence = shown.hash
        covering = self.replays(row.window_start, row.window_end)
        replays = [replay for replay in covering if not replay.ends]
        ended = {replay.ends for replay in covering}
        asking = next((r for r in replays[-1:] if r.model and r.replay not in ended), None)
        description, settled = self._descriptions.choose(row, replays, asking)
        if description:
            lay_over(row, description, shown, classifier)
        if (
            settled
            or not self._allows_model
            or not (worthy := list(filter(_worth_asking, windows)))
        ):
            return
        live = self._model_expected_after < FOREVER and not all(w.imported for w in worthy)
        recent = row.window_end > self._model_expected_after
        old = ledger.stored(row.window_start)
        if asking:
            row.provisional, row.replay = True, asking.replay
        elif old and old.replay:  # paused: live work gets back what it had not yet done
            row.provisional = live and recent and description is None
        elif old and (old.evidence == row.evidence or (replays and _same_events(old, row))):
            row.provisional = old.provisional
        else:
            row.provisional = live and (recent or self._descriptions.ever_asked(row))


def _worth_asking(row: Summary2min) -> bool:
    return not row.no_change and any(stretch.app != PRIVATE for stretch in row.stretches)


def _same_events(one: Summary, other: Summary) -> bool:
    return evidence.observed(one.evidence) == evidence.observed(other.evidence)
