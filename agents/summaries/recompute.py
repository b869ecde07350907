"""The one way that summaries get written: live, late, corrected or revised by a model.

It reads what a batch of people need in a few queries, rebuilds their windows, and returns the
rows that differ from the stored ones.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Struct

from deskstream.agents.choices import allows_model
from deskstream.agents.learning.guess import CONTEXT
from deskstream.agents.learning.teacher import Teachers
from deskstream.agents.summaries.continuity import LONGEST_DAY
from deskstream.agents.summaries.person import HISTORY, STANDING, TIMED, Person
from deskstream.schemas.events import Event, Forget, Label
from deskstream.schemas.fields import EPOCH, FOREVER, HOUR, LENGTH, LEVELS, TEAM, TICK, Span
from deskstream.schemas.results import SUMMARY_TYPES, Summary
from deskstream.streams.archive import Archive
from deskstream.streams.forgotten import Forgotten
from deskstream.streams.sink import Sink
from deskstream.streams.windows.grid import ZONE_REACH, Grid, floor
from deskstream.streams.windows.pending import GRACE, TEXT_MEMORY, Range


class Progress(Struct):
    replay: str
    user: str
    until: datetime


class Recomputed(NamedTuple):
    changes: list[Summary]
    still_open: dict[str, list[Range]]
    progress: list[Progress]


class Sources(NamedTuple):
    archive: Archive
    sink: Sink
    teachers: Teachers
    model_expected: bool
    needs_consent: bool


def recompute(
    sources: Sources,
    ranges: Mapping[str, Sequence[Range]],
    now: datetime,
    supposing: Sequence[Event] = (),
) -> Recomputed:
    """Writes nothing. `supposing` are standing events to treat as if they were in the log."""
    archive, sink, teachers, model_expected, needs_consent = sources
    nearby = {user: list(map(_zone_span, own)) for user, own in ranges.items()}
    claims = archive.claims(nearby)
    standing = archive.events({**nearby, TEAM: [(EPOCH, EPOCH + HOUR)]}, STANDING)
    # What is forgotten is deleted only once the summaries no longer show it.
    forgotten = Forgotten(e for own in standing.values() for e in own if isinstance(e, Forget))
    model_after = now - 2 * HISTORY if model_expected else FOREVER
    people = {}
    for user, own in ranges.items():
        known = [*forgotten.kept(standing[user]), *standing[TEAM]]
        known += (event for event in supposing if event.user == user)
        labels = [event for event in known if isinstance(event, Label)]
        news = [(r.start, r.end) for r in own if r.cause != "model"]
        teacher = teachers.of(user, labels, news)
        people[user] = Person(
            user,
            Grid(claims[user]),
            known,
            teacher,
            model_after,
            allows_model(known, needs_consent),
        )
    jobs = {
        user: [_Job(people[user], range_, now - GRACE) for range_ in own]
        for user, own in ranges.items()
    }

    def spans(of: Callable[[_Job], Iterable[Span]]) -> dict[str, list[Span]]:
        return {user: [span for job in own for span in of(job)] for user, own in jobs.items()}

    def load(level: int, selection: Mapping[str, list[Span]]) -> None:
        found: defaultdict[str, list[Any]] = defaultdict(list)
        for row in sink.during(SUMMARY_TYPES[LEVELS[level]], selection):
            found[row.user].append(row)
        for user, rows in found.items():
            people[user].ledgers[level].load(rows)

    load(0, spans(_Job.windows_needed))
    load(0, spans(_Job.earlier_windows_needed))
    load(1, spans(_Job.parents_needed))
    load(2, spans(_Job.parents_needed))
    events = archive.events(spans(_Job.events_needed), TIMED)

    result = Recomputed([], {}, [])
    for user, person in people.items():
        person.read(forgotten.kept(events.pop(user)))
        result.still_open[user] = [left for job in jobs[user] if (left := job.run())]
        result.changes.extend(row for ledger in person.ledgers for row in ledger.changes(now))
        result.progress.extend(
            Progress(replay.replay, user, min(range_.end, replay.end))
            for range_ in ranges[user]
            if range_.cause == "replay"
            for replay in person.replays(range_.start, range_.end)
        )
    return result


def _zone_span(range_: Range) -> Span:
    reach = 2 * ZONE_REACH
    return floor(range_.start, HOUR) - reach, floor(range_.end, HOUR) + HOUR + reach


class _Job:
    """One range of one person."""

    def __init__(self, person: Person, range_: Range, closed_by: datetime) -> None:
        self._person, self._range, self._closed_by = person, range_, closed_by
        grid = person.grid
        start, end = range_.start, range_.end
        self._zones_differ = not grid.one_zone(start - ZONE_REACH - HOUR, end + ZONE_REACH)
        if self._zones_differ:
            start, end = start - ZONE_REACH, end + ZONE_REACH
        self._lookback = CONTEXT if person.teacher else TEXT_MEMORY
        if person.teacher and start < end and range_.cause != "model":
            end += CONTEXT  # what surrounds a moment helps to name it
        self._wide = start, end
        self._open_from = grid.window("2min", closed_by).start
        self._parents = start - TICK if range_.parents_before or self._zones_differ else start, end
        if start < end:
            start, end = grid.cover("2min", start, end)
        self._start, self._end = start, max(start, min(end, self._open_from))
        closed = [
            window
            for level in LEVELS[1:]
            if (window := grid.window(level, self._parents[0])).end <= closed_by
        ]
        # Everybody's windows end at once, and none should wait for others' hours to be rolled up.
        just_ended = self._end == self._open_from and self._end - self._start == LENGTH["2min"]
        with_it = {window.end for window in closed} == {self._end}
        self._parents_later = just_ended and with_it and not self._zones_differ
        self._closed = [] if self._parents_later else closed
        self._first = min([self._start, *(window.start for window in self._closed)])
        self._last = grid.window("1h", max(self._start, end - TICK)).end

    def events_needed(self) -> list[Span]:
        end = self._wide[1] if self._zones_differ else self._end
        return [(self._start - self._lookback, max(end, self._end))]

    def windows_needed(self) -> list[Span]:
        """Those to roll up, and the rest of the day, whose durations may change."""
        return [(self._first - LENGTH["2min"], self._last + LONGEST_DAY)]

    def earlier_windows_needed(self) -> list[Span]:
        """After a break, the window before this one is further back."""
        first = self._first - LENGTH["2min"]
        if self._start == self._end or self._person.two.between(first, self._start):
            return []
        return [(first - LONGEST_DAY, first)]

    def parents_needed(self) -> list[Span]:
        return [(self._first, self._last)] if self._closed else []

    def run(self) -> Range | None:
        """Rebuilds what has closed, and returns what has not."""
        person, cause = self._person, self._range.cause
        if self._zones_differ:
            person.drop_misaligned(*self._wide, cause)
        if self._start < self._end:
            person.rebuild_windows(self._start, self._end, cause)
        last = self._range.end
        if self._parents_later:
            return Range(self._end, max(last, self._end), self._end, cause, parents_before=True)
        person.rebuild_parents(*self._parents, self._closed_by, cause)

        if self._zones_differ:
            last = max(last, min(person.observed_until() or last, self._wide[1]))
        if last > self._open_from:
            start = min(last, max(self._start, self._open_from))
            before = self._range.parents_before and self._start > self._open_from
            return Range(start, last, person.grid.window("2min", start).end, parents_before=before)
        for level in LEVELS[1:]:
            if (due := person.grid.window(level, last - TICK).end) > self._closed_by:
                last = person.grid.window("2min", last - TICK).end
                return Range(last, last, due, parents_before=True)
        return None
