"""The time whose frames one person's events call for analysing."""

from collections.abc import Iterable

from deskstream.schemas.events import Event, Interpreted, Replay, Screen
from deskstream.schemas.fields import EPOCH, HOUR, MINUTE, TICK
from deskstream.streams.windows.grid import floor
from deskstream.streams.windows.pending import Range


def ranges_of(events: Iterable[Event]) -> list[Range]:
    """Whole minutes, so that everyone's frames are read and written together."""
    minutes, ranges = set(), []
    for event in events:
        if isinstance(event, Screen):
            minutes.add(floor(event.at, MINUTE))
        elif isinstance(event, Replay) and not event.ends:
            ranges.append(Range(event.start, event.end, EPOCH, "replay"))
        elif isinstance(event, Interpreted):  # the frames since then may take its words over
            end = max(event.at + TICK, min(event.arrived, event.at + HOUR))
            ranges.append(Range(event.at, end, EPOCH, "model"))
    return [*ranges, *(Range(start, start + MINUTE, start + MINUTE) for start in minutes)]
