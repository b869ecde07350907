"""The team's days, from what each person lets the team see."""

from datetime import date, datetime, timedelta

from msgspec import Struct

from deskstream.app.views.own_time import around
from deskstream.infra.clickhouse import ClickHouse
from deskstream.schemas.answers import Part, TeamDay, Teammate, TeamReport
from deskstream.schemas.fields import EPOCH, OTHER, utc_now
from deskstream.streams.archive import Archive
from deskstream.streams.selection import literal

MAX_SHARED = 8
RECENT = timedelta(days=7)

_DAYS = "local_date BETWEEN {first:Date} AND {last:Date} AND %s"
_TIME = f"""
    SELECT user, local_date, round(sum(observed_seconds), 3) AS observed,
        sumMap(time.task, time.seconds) AS tasks
    FROM team_1h WHERE {_DAYS} GROUP BY user, local_date ORDER BY local_date"""
_SHARED = f"""
    SELECT user, arraySlice(arrayDistinct(arrayMap(x -> x.2, arraySort(
        groupArray((-active_seconds, achievements[1]))))), 1, {MAX_SHARED}) AS shared
    FROM team_1h WHERE {_DAYS} AND achievements[1] != '' GROUP BY user"""
_HEARD = """
    SELECT user, max(window_end) AS last_heard, argMax(timezone, window_end) AS timezone
    FROM team_1h WHERE user IN {users:Array(String)} AND window_start >= %s GROUP BY user"""


class _Time(Struct):
    user: str
    local_date: date
    observed: float
    tasks: tuple[list[str], list[float]]


class _Person(Struct):
    user: str
    last_heard: datetime | None = None
    timezone: str = "UTC"
    shared: list[str] = []


def team_report(store: ClickHouse, first: date, last: date) -> TeamReport:
    """Everyone is in it, also those from whom nothing came."""
    period, (start, end) = {"first": first, "last": last}, around(first, last)
    during = f"window_start >= {literal(start)} AND window_start < {literal(end)}"
    people = {user: Teammate(user, [], None, "UTC", []) for user in Archive(store).users()}
    for since in utc_now() - RECENT, EPOCH:  # all time is read only for those who are long silent
        if silent := [user for user, person in people.items() if not person.last_heard]:
            for heard in store.rows(_Person, _HEARD % literal(since), {"users": silent}):
                people[heard.user] = Teammate(heard.user, [], heard.last_heard, heard.timezone, [])
    for row in store.rows(_Time, _TIME % during, period):
        tasks = [Part(name, round(seconds, 3)) for name, seconds in zip(*row.tasks, strict=True)]
        tasks.sort(key=lambda task: -task.seconds)
        if row.user in people:
            day = TeamDay(row.local_date, row.observed, tasks or [Part(OTHER, 0.0)])
            people[row.user].days.append(day)
    for said in store.rows(_Person, _SHARED % during, period):
        if said.user in people:
            people[said.user].shared = said.shared
    return TeamReport(first, last, [*people.values()])
