"""Focused time and task switches. Times are milliseconds, since a month has many thousands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from deskstream.schemas.answers import Part

FOCUS_MS = 25 * 60_000
"""On one task, with no break longer than the next, this is focused time."""
BREAK_MS = 2 * 60_000
GLANCE_MS = 10_000

Spent = tuple[str, int, int]
"""A category, a start and an end."""


@dataclass(slots=True)
class Run:
    name: str
    start: int
    end: int
    length: int = 0


def runs(spent: Iterable[Spent], max_gap: int = BREAK_MS) -> list[Run]:
    found: list[Run] = []
    latest: dict[str, Run] = {}
    for name, start, end in spent:
        run = latest.get(name)
        if run is None or start - run.end > max_gap:
            found.append(run := Run(name, start, end))
            latest[name] = run
        run.end = end
        run.length += end - start
    return found


def focused(found: Iterable[Run]) -> list[Run]:
    return [run for run in found if run.length >= FOCUS_MS]


def longest(found: Sequence[Run]) -> Part | None:
    run = max(found, key=lambda run: run.length, default=None)
    return Part(run.name, run.length / 1000) if run else None


def switches(spent: Iterable[Spent]) -> list[int]:
    """When each happened."""
    visits = (visit for visit in runs(spent, 0) if visit.length >= GLANCE_MS)
    return [
        b.start for a, b in pairwise(visits) if a.name != b.name and b.start - a.end <= BREAK_MS
    ]
