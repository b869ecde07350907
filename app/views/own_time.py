"""One person's time over many days, from the projection that keeps it together."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta

from msgspec import Struct

from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.zones import start_of_day
from deskstream.schemas.answers import Part
from deskstream.schemas.fields import HOUR, Span

FOCUS_MS = 25 * 60_000
"""On one task, with no break longer than the next, this is focused time."""
BREAK_MS = 2 * 60_000
GLANCE_MS = 10_000
"""A shorter visit is no switch of tasks."""

# FINAL would not use the projection, so these choose each window's latest revision themselves.
_LATEST = """
    SELECT timezone, local_date FROM (
        SELECT window_start, timezone, local_date, deleted FROM stored_summaries_2min
        WHERE user = {user:String} ORDER BY window_start DESC, revision DESC
        LIMIT 1 BY window_start)
    WHERE NOT deleted LIMIT 1"""
_WINDOWS = """
    SELECT * FROM (
        SELECT window_start, timezone, local_date, deleted, active_seconds,
            spent_on, spent_from, spent_to
        FROM stored_summaries_2min
        WHERE user = {user:String}
            AND window_start >= {start:UInt32} AND window_start < {end:UInt32}
        ORDER BY window_start, revision DESC LIMIT 1 BY window_start)
    WHERE NOT deleted AND local_date BETWEEN {first:Date} AND {last:Date}"""
_TOTALS = "sumMap(spent_on, spent_to - spent_from)"
# A stretch and a visit are (start, end, category), and a run is (length, category).
_DAYS = f"""
    WITH arraySort(s -> s.1, groupArrayArray(arrayZip(spent_from, spent_to, spent_on))) AS ordered,
        arrayMap(
            parts -> (parts[1].1, parts[-1].2, parts[1].3),
            arraySplit(
                (s, last) -> s.1 != last.2 OR s.3 != last.3, ordered, arrayShiftRight(ordered, 1))
        ) AS visits,
        arrayFilter(v -> v.2 - v.1 >= {GLANCE_MS}, visits) AS stays,
        arraySort(v -> (cityHash64(v.3), v.1), visits) AS sorted,
        arrayMap(
            parts -> (arraySum(v -> v.2 - v.1, parts), parts[1].3),
            arraySplit(
                (v, last) -> v.3 != last.3 OR v.1 - last.2 > {BREAK_MS},
                sorted, arrayShiftRight(sorted, 1))
        ) AS runs
    SELECT local_date AS date, timezone, {_TOTALS} AS totals,
        sumMap([intDiv(toUInt32(window_start), 900) * 900], [active_seconds]) AS quarters,
        arraySum(run -> run.1 * (run.1 >= {FOCUS_MS}), runs) AS focused, arrayMax(runs) AS longest,
        arrayCount(
            (v, last) -> v.3 != last.3 AND v.1 - last.2 <= {BREAK_MS},
            stays, arrayShiftRight(stays, 1)
        ) AS switches
    FROM ({_WINDOWS}) GROUP BY local_date, timezone ORDER BY min(window_start)"""
_ACTIVE = f"""
    SELECT toJSONString((fromUnixTimestamp64Milli(spent_from), fromUnixTimestamp64Milli(spent_to)))
    FROM ({_WINDOWS}) ARRAY JOIN spent_from, spent_to ORDER BY spent_from"""


class Latest(Struct):
    timezone: str
    local_date: date


class OwnDay(Struct):
    """A day on which the person changed zones comes as several."""

    date: date
    timezone: str
    quarters: tuple[list[int], list[float]]
    """Quarter hours since the epoch, in seconds, and the active time in each."""
    totals: tuple[list[str], list[int]]
    """Categories, and the milliseconds on each. The next two are in milliseconds too."""
    focused: int
    longest: tuple[int, str]
    switches: int


def latest(store: ClickHouse, user: str) -> Latest | None:
    return next(iter(store.rows(Latest, _LATEST, {"user": user})), None)


class OwnTime:
    def __init__(self, store: ClickHouse, user: str, first: date, last: date) -> None:
        start, end = (int(time.timestamp()) for time in around(first, last))
        self._store = store
        self._values = {"user": user, "first": first, "last": last, "start": start, "end": end}

    def days(self) -> list[OwnDay]:
        return self._store.rows(OwnDay, _DAYS, self._values)

    def totals(self) -> Counter[str]:
        """In milliseconds."""
        sql = f"SELECT toJSONString(mapFromArrays(({_TOTALS} AS t).1, t.2)) FROM ({_WINDOWS})"
        return Counter(self._store.documents(dict[str, int], sql, self._values)[0])

    def active(self) -> list[Span]:
        return self._store.documents(Span, _ACTIVE, self._values)


def longest_run(days: Iterable[OwnDay]) -> Part | None:
    length, name = max((day.longest for day in days), default=(0, ""))
    return Part(name, length / 1000) if length else None


def around(first: date, last: date) -> Span:
    """Holds these days in any zone."""
    end = start_of_day(last + timedelta(days=1), "UTC")
    return start_of_day(first, "UTC") - 14 * HOUR, end + 12 * HOUR
