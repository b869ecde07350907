"""Hours by person, local day and task, with work away from the screen marked as such."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from deskstream.infra.zones import start_of_day, zone_named
from deskstream.schemas.answers import Part
from deskstream.schemas.events import Manual
from deskstream.schemas.fields import Span
from deskstream.schemas.results import Summary2min
from deskstream.streams.windows.spans import split
from deskstream.streams.windows.timeline import corrections

HEADER = ("user", "date", "task", "source", "hours", "minutes")


class Key(NamedTuple):
    day: date
    task: str
    source: str


def entries(
    windows: Sequence[Summary2min], manual: Iterable[Manual], first: date, last: date
) -> dict[Key, timedelta]:
    times: defaultdict[Key, timedelta] = defaultdict(timedelta)
    for row in windows:
        for stretch in row.stretches:
            times[Key(row.local_date, stretch.category_name, "measured")] += (
                stretch.end - stretch.start
            )
    for key, length in _manual(active_in(windows), manual):
        times[key] += length
    return {key: length for key, length in times.items() if first <= key.day <= last}


def active_in(windows: Iterable[Summary2min]) -> list[Span]:
    return [(stretch.start, stretch.end) for row in windows for stretch in row.stretches]


def by_hand(active: list[Span], manual: Iterable[Manual], first: date, last: date) -> list[Part]:
    times: defaultdict[str, float] = defaultdict(float)
    for key, length in _manual(active, manual):
        if first <= key.day <= last:
            times[key.task] += length.total_seconds()
    return [Part(*part) for part in sorted(times.items(), key=lambda part: -part[1])]


def rows(user: str, times: dict[Key, timedelta], step: int) -> Iterator[list[object]]:
    """`step` is the minutes to round to, or 0."""
    for day in sorted({key.day for key in times}):
        minutes = {k: t.total_seconds() / 60 for k, t in times.items() if k.day == day}
        for key, amount in sorted(_rounded(minutes, step).items(), key=lambda item: -item[1]):
            if amount:
                yield [
                    user,
                    str(day),
                    key.task,
                    key.source,
                    round(amount / 60, 4),
                    round(amount, 2),
                ]


def _rounded(minutes: dict[Key, float], step: int) -> dict[Key, float]:
    """Rounds the day's total and shares it out, so that small tasks neither vanish nor swell it."""
    if not step:
        return minutes
    steps = {key: amount // step for key, amount in minutes.items()}
    spare = int(sum(minutes.values()) / step + 0.5) - int(sum(steps.values()))
    for key in sorted(minutes, key=lambda key: -(minutes[key] % step))[:spare]:
        steps[key] += 1
    return {key: count * step for key, count in steps.items()}


def _manual(worked: Iterable[Span], manual: Iterable[Manual]) -> Iterator[tuple[Key, timedelta]]:
    """A second counts once, so an entry fills only the time that was not active."""
    active = [(start, end, True) for start, end in worked]
    for low, high, entry in corrections(manual):
        for start, end, stretch in split(low, high, active) if entry.category_name else ():
            while stretch is None and start < end:
                day = start.astimezone(zone_named(entry.timezone)).date()
                cut = min(end, start_of_day(day + timedelta(days=1), entry.timezone))
                yield Key(day, entry.category_name, "manual"), cut - start
                start = cut
