"""One person's time over many days, from the projection that keeps it together."""

from datetime import date, timedelta

from msgspec import Struct

from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.zones import start_of_day
from deskstream.schemas.fields import HOUR, Span
from deskstream.streams.selection import literal

# FINAL would not use the projection, so these choose each window's latest revision themselves.
_LATEST = """
    SELECT timezone, local_date FROM (
        SELECT window_start, timezone, local_date, deleted FROM stored_summaries_2min
        WHERE user = {user:String} ORDER BY window_start DESC, revision DESC
        LIMIT 1 BY window_start)
    WHERE NOT deleted LIMIT 1"""
_DAYS = """
    SELECT local_date AS date, timezone,
        sumMap([intDiv(toUInt32(window_start), 900) * 900], [active_seconds]) AS quarters,
        arrayMap(
            visit -> (visit[1].3, visit[1].1, visit[-1].2),
            arraySplit(
                (s, before) -> s.1 != before.2 OR s.3 != before.3,
                arraySort(groupArrayArray(arrayZip(spent_from, spent_to, spent_on))) AS stretches_,
                arrayShiftRight(stretches_, 1))) AS visits
    FROM (
        SELECT window_start, timezone, local_date, deleted, active_seconds,
            spent_on, spent_from, spent_to
        FROM stored_summaries_2min
        WHERE user = {user:String} AND window_start >= %s AND window_start < %s
        ORDER BY window_start, revision DESC LIMIT 1 BY window_start)
    WHERE NOT deleted AND local_date BETWEEN {first:Date} AND {last:Date}
    GROUP BY local_date, timezone ORDER BY min(window_start)"""


class Latest(Struct):
    timezone: str
    local_date: date


class OwnDay(Struct):
    """A day on which the person changed zones comes as several."""

    date: date
    timezone: str
    quarters: tuple[list[int], list[float]]
    """Quarter hours since the epoch, in seconds, and the active time in each."""
    visits: list[tuple[str, int, int]]


def latest(store: ClickHouse, user: str) -> Latest | None:
    return next(iter(store.rows(Latest, _LATEST, {"user": user})), None)


def own_days(store: ClickHouse, user: str, first: date, last: date) -> list[OwnDay]:
    sql = _DAYS % tuple(map(literal, around(first, last)))
    return store.rows(OwnDay, sql, {"user": user, "first": first, "last": last})


def around(first: date, last: date) -> Span:
    """Holds these days in any zone."""
    end = start_of_day(last + timedelta(days=1), "UTC")
    return start_of_day(first, "UTC") - 14 * HOUR, end + 12 * HOUR
