"""The team's days, from what each person lets the team see."""

from collections import defaultdict
from datetime import date, datetime

from msgspec import Struct

from deskstream.infra.clickhouse import ClickHouse
from deskstream.schemas.answers import Part, TeamDay, Teammate, TeamReport
from deskstream.streams.archive import Archive

MAX_SHARED = 8

_DAYS = "local_date BETWEEN {first:Date} AND {last:Date}"
_TIME = f"SELECT * FROM team_time WHERE {_DAYS} ORDER BY local_date, seconds DESC, task"
_PEOPLE = f"""
    SELECT user, max(window_end) AS last_heard, argMax(timezone, window_end) AS timezone,
        arraySlice(arrayDistinct(arrayMap(x -> x.2, arraySort(
            groupArrayIf((-active_seconds, achievements[1]), {_DAYS} AND achievements[1] != '')
        ))), 1, {MAX_SHARED}) AS shared
    FROM team_1h GROUP BY user"""


class _Time(Struct):
    user: str
    local_date: date
    task: str
    seconds: float
    observed_seconds: float


class _Person(Struct):
    user: str
    last_heard: datetime | None = None
    timezone: str = "UTC"
    shared: list[str] = []


def team_report(store: ClickHouse, first: date, last: date) -> TeamReport:
    """Everyone is in it, also those from whom nothing came."""
    period = {"first": first, "last": last}
    days: defaultdict[str, dict[date, TeamDay]] = defaultdict(dict)
    for row in store.rows(_Time, _TIME, period):
        new = TeamDay(row.local_date, row.observed_seconds, [])
        days[row.user].setdefault(row.local_date, new).tasks.append(Part(row.task, row.seconds))
    heard = {person.user: person for person in store.rows(_Person, _PEOPLE, period)}
    people = [heard.get(user, _Person(user)) for user in Archive(store).users()]
    return TeamReport(
        first,
        last,
        [
            Teammate(p.user, [*days[p.user].values()], p.last_heard, p.timezone, p.shared)
            for p in people
        ],
    )
