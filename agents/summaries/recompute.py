"""The one way that summaries get written: live, late, corrected or revised by a model.

It reads what a batch of people need in a few queries, rebuilds their windows, and returns the
rows that differ from the stored ones.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from deskstream.agents.summaries.continuity import LONGEST_DAY
from deskstream.agents.summaries.person import Person
from deskstream.schemas.fields import HOUR, LENGTH, LEVELS, TICK, Span
from deskstream.schemas.results import SUMMARY_TYPES, Summary
from deskstream.streams.archive import Archive
from deskstream.streams.sink import Sink
from deskstream.streams.windows.grid import ZONE_REACH, Grid, floor
from deskstream.streams.windows.pending import GRACE, TEXT_MEMORY, Range


class Recomputed(NamedTuple):
    changes: list[Summary]
    still_open: dict[str, list[Range]]


def recompute(
    archive: Archive,
    sink: Sink,
    ranges: Mapping[str, Sequence[Range]],
    now: datetime,
    model_expected: bool,
) -> Recomputed:
    claims = archive.claims({user: map(_zone_span, own) for user, own in ranges.items()})
    people = {user: Person(user, Grid(claims[user]), model_expected) for user in ranges}
    jobs = {
        user: [_Job(people[user], range_, now - GRACE) for range_ in own]
        for user, own in ranges.items()
    }

    def spans(of: Callable[[_Job], Iterable[Span]]) -> dict[str, list[Span]]:
        return {user: [span for job in own for span in of(job)] for user, own in jobs.items()}

    def load(level: int, selection: Mapping[str, list[Span]]) -> None:
        found: defaultdict[str, list[Any]] = defaultdict(list)
        for row in sink.summaries(SUMMARY_TYPES[LEVELS[level]], selection):
            found[row.user].append(row)
        for user, rows in found.items():
            people[user].ledgers[level].load(rows)

    load(0, spans(_Job.windows_needed))
    load(0, spans(_Job.earlier_windows_needed))
    load(1, spans(_Job.parents_needed))
    load(2, spans(_Job.parents_needed))
    events = archive.events(spans(_Job.events_needed))

    result = Recomputed([], {})
    for user, person in people.items():
        person.read(events.pop(user))
        result.still_open[user] = [left for job in jobs[user] if (left := job.run())]
        result.changes.extend(row for ledger in person.ledgers for row in ledger.changes(now))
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
        self._wide = start, end
        self._open_from = grid.window("2min", closed_by).start
        self._hours = grid.cover("1h", start - TICK, end)
        if start < end:
            start, end = grid.cover("2min", start, end)
        self._start, self._end = start, max(start, min(end, self._open_from))

    def events_needed(self) -> list[Span]:
        end = self._wide[1] if self._zones_differ else self._end
        return [(self._start - TEXT_MEMORY, max(end, self._end))]

    def windows_needed(self) -> list[Span]:
        """The hours to roll up, and the rest of the day, whose durations may change."""
        return [(self._hours[0] - LENGTH["2min"], self._hours[1] + LONGEST_DAY)]

    def earlier_windows_needed(self) -> list[Span]:
        """After a break, the window before this one is further back."""
        first = self._hours[0] - LENGTH["2min"]
        if self._start == self._end or self._person.two.between(first, self._start):
            return []
        return [(first - LONGEST_DAY, first)]

    def parents_needed(self) -> list[Span]:
        return [self._hours]

    def run(self) -> Range | None:
        """Rebuilds what has closed, and returns what has not."""
        person, cause = self._person, self._range.cause
        if self._zones_differ:
            person.drop_misaligned(*self._wide, cause)
        if self._start < self._end:
            person.rebuild_windows(self._start, self._end, cause)
        person.rebuild_parents(self._wide[0] - TICK, self._wide[1], self._closed_by, cause)

        last = self._range.end
        if self._zones_differ:
            last = max(last, min(person.observed_until() or last, self._wide[1]))
        if last > self._open_from:
            start = min(last, max(self._start, self._open_from))
            return Range(start, last, person.grid.window("2min", start).end)
        for level in LEVELS[1:]:
            if (due := person.grid.window(level, last - TICK).end) > self._closed_by:
                last = person.grid.window("2min", last - TICK).end
                return Range(last, last, due)
        return None
