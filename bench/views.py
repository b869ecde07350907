"""The page's views with a week and with a year stored, and a month beside ActivityWatch's.

Usage: python -m bench.views [--people 100] [--weeks 52]
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from bench import workload
from deskstream.app.demo.day import events_of, varied
from deskstream.app.demo.people import SCRIPTS
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.settings import Settings
from deskstream.streams.windows.spans import union
from tests.support.browser import api_of
from tests.support.cli import Deskstream

NOW = datetime.now(UTC)
MONTH = (NOW.replace(day=1) - timedelta(days=1)).replace(day=1, hour=0, minute=0, second=0)
"""The last whole one."""
MONDAY = MONTH.replace(day=21, microsecond=0) - timedelta(days=MONTH.replace(day=21).weekday())
SHIFTED = {
    "window_start": "window_start + by",
    "window_end": "window_end + by",
    "local_date": "local_date + by",
    "hour": "hour + by",
    "stretches": "arrayMap(s -> (s.1 + by, s.2 + by, s.3, s.4, s.5, s.6, s.7, s.8, s.9, s.10,"
    " s.11), stretches)",
}
TABLES = (
    "zone_claims",
    "stored_team_1h",
    *(f"stored_summaries_{n}" for n in ("1h", "10min", "2min")),
)
AW_QUERY = """
    events = flood(query_bucket("window"));
    present = flood(query_bucket("afk"));
    present = filter_keyvals(present, "status", ["not-afk"]);
    events = filter_period_intersect(events, present);
    events = categorize(events, %s);
    RETURN = merge_events_by_keys(events, ["$category"]);"""


def a_week(monday):
    """Five days of one busy person and one ordinary one."""
    for day in range(5):
        for event in workload.person_day(0, (monday - workload.FIRST_DAY).days + 1 + day):
            yield event | {"user": "busy", "timezone": "UTC"}
        date = (monday + timedelta(days=day)).date()
        for event in events_of(varied(SCRIPTS[0], date), date, str(date)):
            yield json.loads(msgspec.json.encode(event)) | {"user": "ordinary"}


def copy(home, change):
    with closing(ClickHouse(Settings(home=home))) as store:
        change(store)
        while store.raw("SELECT 1 FROM system.merges", None, "TSV"):
            time.sleep(2)


def add_people(store, count):
    for table in (*TABLES, "events"):
        store.execute(
            f"INSERT INTO {table} SELECT t.* REPLACE (concat('person', number) AS user)"
            f" FROM (SELECT * FROM {table} FINAL WHERE user = 'ordinary') AS t,"
            f" numbers({count}) AS n"
        )


def add_weeks(store, weeks):
    after = (NOW - MONDAY).days // 7 - 1
    for table in TABLES:
        columns = store.raw(f"DESCRIBE {table}", None, "TSV").decode().splitlines()
        names = [line.split()[0] for line in columns if "MATERIALIZED" not in line]
        time_column = "hour" if "hour" in names else "window_start"
        first, last = (f"'{MONDAY + timedelta(days=n):%F}'" for n in (0, 7))
        for week in filter(None, range(after - weeks + 1, after + 1)):
            values = ", ".join(SHIFTED.get(name, name) for name in names)
            store.execute(
                f"INSERT INTO {table} WITH toIntervalDay({7 * week}) AS by SELECT {values}"
                f" FROM {table} FINAL WHERE {time_column} BETWEEN {first} AND {last}"
            )


def median_ms(ask, times):
    def once():
        began = time.perf_counter()
        ask()
        return 1000 * (time.perf_counter() - began)

    return statistics.median([once() for _ in range(times + 1)][1:])


def time_views(machine):
    day = f"day={MONDAY + timedelta(days=2):%F}"
    routes = {"team, a week": f"team/report?week=true&{day}", "every view's frame": "me"}
    for user in "ordinary", "busy":
        routes[f"day, {user}"] = f"day?user={user}&{day}"
        routes[f"month, {user}"] = f"period?length=month&user={user}&{day}"
    routes |= {
        "status": "status",
        "looking for changes": f"revisions?after={time.time_ns() // 1000}",
    }
    with machine.running("open", "Serving"), api_of(machine) as api:
        times = {
            name: median_ms(lambda route=route: api.get(route).raise_for_status(), 15)
            for name, route in routes.items()
        }
        months = {user: api.get(routes[f"month, {user}"]).json() for user in ("ordinary", "busy")}
    return times, {user: sum(t["seconds"] for t in month["time"]) for user, month in months.items()}


def activitywatch(folder, user):
    """Its own query engine and default store, in this process. Gives the time, and the total."""
    from aw_core.models import Event
    from aw_datastore import Datastore, get_storage_methods
    from aw_query import query

    store = Datastore(get_storage_methods()["peewee"], filepath=str(folder / f"{user}.db"))
    own = [e for e in a_week(MONDAY) if e["user"] == user and e["type"] == "focus"]
    spans = [[datetime.fromisoformat(e[edge]) for edge in ("start", "end")] for e in own]
    window, afk = (store.create_bucket(name, name, "bench", "bench") for name in ("window", "afk"))
    for by in (timedelta(weeks=week) for week in range(-4, min(3, (NOW - MONDAY).days // 7))):
        window.insert(
            [
                Event(None, start + by, end - start, {"app": e["app"], "title": e["title"]})
                for e, (start, end) in zip(own, spans, strict=True)
            ]
        )
        present = union(map(tuple, spans))
        afk.insert([Event(None, a + by, b - a, {"status": "not-afk"}) for a, b in present])
    words = workload.PROJECTS[:9] if user == "busy" else ["billing|invoice", "interview|candidate"]
    rules = json.dumps([[[word], {"type": "regex", "regex": word}] for word in words])
    end = (MONTH + timedelta(days=31)).replace(day=1)

    def ask():
        return query("month", AW_QUERY % rules, MONTH, end, store)

    return median_ms(ask, 3), sum(event.duration.total_seconds() for event in ask())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=100)
    parser.add_argument("--weeks", type=int, default=52)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_DATA_HOME"] = name  # ActivityWatch makes its folders there
        machine = Deskstream(Path(name) / "home")
        machine.run("tasks", "import", machine.file("t.yaml", workload.TASKS), "--user", "busy")
        machine.ingest(list(a_week(MONDAY)))
        copy(machine.home, lambda store: add_people(store, options.people - 2))
        week, _ = time_views(machine)
        copy(machine.home, lambda store: add_weeks(store, options.weeks))
        year, totals = time_views(machine)
        for view in week:
            print(
                f"{view}: {week[view]:.0f} ms, then {year[view]:.0f} ms"
                f" ({year[view] / week[view]:.1f}x)"
            )
        for user, seconds in totals.items():
            theirs, their_seconds = activitywatch(Path(name), user)
            print(
                f"ActivityWatch's month, {user}: {theirs:.0f} ms,"
                f" {theirs / year[f'month, {user}']:.0f}x ours;"
                f" {their_seconds / 3600:.1f} hours there and {seconds / 3600:.1f} here"
            )


if __name__ == "__main__":
    main()
