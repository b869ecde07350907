"""A person's windows: aligned to their local clock, and never overlapping.

Each UTC hour has one zone, that of the first focus in it (or the first idle, if there is no
focus). Where the clock's minute hand jumps, on a change of zone, the windows are cut short.
"""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from msgspec import Struct

from deskstream.infra.zones import zone_named
from deskstream.schemas.events import Idle, Observation
from deskstream.schemas.fields import EPOCH, HOUR, LENGTH, TICK, Level

QUARTER = timedelta(minutes=15)
"""Every zone's offset is a multiple of this."""
ZONE_REACH = 3 * HOUR
"""How far from an event its zone can move a window's edge."""


class ZoneClaim(Struct, gc=False):
    user: str
    hour: datetime
    timezone: str
    strength: int


class Window(NamedTuple):
    start: datetime
    end: datetime
    timezone: str
    local_date: date


def floor(time: datetime, length: timedelta, offset: timedelta = timedelta()) -> datetime:
    return time - (time - EPOCH + offset) % length


def zone_claims(events: Iterable[Observation]) -> list[ZoneClaim]:
    earliest: dict[tuple[str, int, str, bool], float] = {}
    for event in events:
        start, end = event.start.timestamp(), event.end.timestamp()
        while start < end:
            key = event.user, int(start // 3600), event.timezone, type(event) is Idle
            if start < earliest.get(key, end):
                earliest[key] = start
            start = (key[1] + 1) * 3600
    return [
        ZoneClaim(user, EPOCH + hour * HOUR, zone, (3600 if idle else 7200) - int(start % 3600))
        for (user, hour, zone, idle), start in earliest.items()
    ]


class Grid:
    def __init__(self, claims: Iterable[ZoneClaim]) -> None:
        self._claims = sorted(claims, key=lambda claim: (claim.strength, claim.timezone))
        self._zones = {claim.hour: claim.timezone for claim in self._claims}
        self._hours: dict[datetime, tuple[Window, timedelta]] = {}

    def one_zone(self, start: datetime, end: datetime) -> bool:
        return len({c.timezone for c in self._claims if start <= c.hour < end}) <= 1

    def window(self, level: Level, time: datetime) -> Window:
        """The one that holds this moment."""
        hour, phase = self._hour(floor(time, QUARTER))
        start = floor(time, LENGTH[level], phase)
        end = min(start + LENGTH[level], hour.end)
        return Window(max(start, hour.start), end, hour.timezone, hour.local_date)

    def windows(self, level: Level, start: datetime, end: datetime) -> Iterator[Window]:
        """Those that overlap the span."""
        while start < end:
            window = self.window(level, start)
            yield window
            start = window.end

    def cover(self, level: Level, start: datetime, end: datetime) -> tuple[datetime, datetime]:
        """The span, grown to whole windows."""
        return self.window(level, start).start, self.window(level, end - TICK).end

    def _hour(self, quarter: datetime) -> tuple[Window, timedelta]:
        if quarter not in self._hours:
            phase = self._phase(quarter)
            whole = floor(quarter, HOUR, phase)
            start, end = quarter, quarter + QUARTER
            while start > whole and self._phase(start - QUARTER) == phase:
                start -= QUARTER
            while end < whole + HOUR and self._phase(end) == phase:
                end += QUARTER
            zone = self._zone(start)
            hour = Window(start, end, zone, start.astimezone(zone_named(zone)).date())
            for n in range((end - start) // QUARTER):
                self._hours[start + n * QUARTER] = hour, phase
        return self._hours[quarter]

    def _phase(self, time: datetime) -> timedelta:
        return (time.astimezone(zone_named(self._zone(time))).utcoffset() or HOUR) % HOUR

    def _zone(self, time: datetime) -> str:
        # No row reaches further than one hour from a claim, so the last choice is never seen.
        hour, zones = floor(time, HOUR), self._zones
        return zones.get(hour) or zones.get(hour - HOUR) or zones.get(hour + HOUR) or "UTC"
