"""Adds up stretches. Every duration in every summary comes from here."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TypeVar

from deskstream.schemas.fields import CategoryType
from deskstream.schemas.results import Stretch

K = TypeVar("K")

ZERO = timedelta()
FOR_EVER = timedelta.max


def ranked(times: dict[K, timedelta]) -> list[K]:
    """Longest first. Of equals, the one that came first."""
    return sorted(times, key=times.__getitem__, reverse=True)


@dataclass(slots=True)
class Tally:
    """Time on one category."""

    name: str
    type: CategoryType
    start: datetime
    end: datetime
    time: timedelta = ZERO
    subtasks: dict[str, timedelta] = field(default_factory=dict)
    things: dict[tuple[str, str], timedelta] = field(default_factory=dict)
    """By app and subject."""

    def subjects(self) -> dict[str, timedelta]:
        times: dict[str, timedelta] = {}
        for (app, subject), time in self.things.items():
            times[subject or app] = times.get(subject or app, ZERO) + time
        return times


def tallies(stretches: Iterable[Stretch], max_gap: timedelta = FOR_EVER) -> list[Tally]:
    """In order of start. A category that is left for longer than the gap starts a new tally."""
    result: list[Tally] = []
    latest: dict[str, Tally] = {}
    for stretch in stretches:
        name = stretch.category_name
        tally = latest.get(name)
        if tally is None or stretch.start - tally.end > max_gap:
            tally = latest[name] = Tally(name, stretch.category_type, stretch.start, stretch.end)
            result.append(tally)
        length = stretch.end - stretch.start
        tally.end = stretch.end
        tally.time += length
        thing = stretch.app, stretch.subject
        tally.things[thing] = tally.things.get(thing, ZERO) + length
        if subtask := stretch.subtask_name:
            tally.subtasks[subtask] = tally.subtasks.get(subtask, ZERO) + length
    return result


def longest_first(found: Iterable[Tally]) -> list[Tally]:
    return sorted(found, key=lambda tally: tally.time, reverse=True)
