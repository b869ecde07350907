"""Every accepted event, kept in ClickHouse. All else can be rebuilt from it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec
import xxhash
from msgspec.structs import replace

from deskstream.infra.clickhouse import ClickHouse
from deskstream.schemas.events import (
    Call,
    Decision,
    DirectoryEdit,
    DirectoryEvent,
    DirectorySet,
    Event,
    Executed,
    Frame,
    Label,
    Manual,
    Observation,
    PlanEvent,
    Planned,
    Replay,
    Ruling,
    TeamTasks,
)
from deskstream.schemas.fields import EPOCH, HOUR, TEAM, Span
from deskstream.streams.selection import Selection, condition, literal
from deskstream.streams.windows.grid import ZoneClaim, zone_claims
from deskstream.streams.windows.spans import union

# A short event starts at most one slot before the slot of any moment in it.
_OVERLAPS = (
    "(slot = 0 OR slot BETWEEN intDiv({start_s}, 600) - 1 AND intDiv({end_s}, 600))"
    " AND start < {end} AND end > {start}"
)

_LONG_OVERLAPS = "slot = 0 AND start < {end} AND end > {start}"
_ALWAYS_LONG = (DirectoryEvent, Ruling, Label, Manual, Replay)

_APP = "JSONExtractString(body, 'app')"
OF_APPS = _APP + " IN {apps:Array(String)}"

TABLES = ("events", "frames", "plan_events")
_KEPT_APART: dict[type, str] = {
    Frame: "frames",
    **dict.fromkeys((Planned, Decision, Executed), "plan_events"),
}

_encode = msgspec.json.Encoder().encode


class _Row(msgspec.Struct, gc=False):
    user: str
    type: object
    start: datetime
    end: datetime
    id: int
    arrived: datetime
    body: Event


def stamp(events: Sequence[Event], arrived: datetime) -> None:
    """Gives each event the id of its content, and its time of arrival."""
    for event in events:
        event.id, event.arrived = 0, EPOCH
        event.id = xxhash.xxh3_64_intdigest(_encode(event))
        event.arrived = arrived


class Archive:
    def __init__(self, store: ClickHouse) -> None:
        self._store = store

    def add(self, events: Sequence[Event]) -> None:
        # Claims go first: an event must never be found without its zone.
        observed = (event for event in events if isinstance(event, Observation))
        self._store.insert("zone_claims", zone_claims(observed))
        rows: dict[str, list[_Row]] = {table: [] for table in TABLES}
        for e in events:
            if type(e) is TeamTasks:  # every copy is kept as the same one
                stamp([e := replace(e, user=TEAM)], e.at)
            row = _Row(e.user, e.__struct_config__.tag, *e.span(), e.id, e.arrived, e)
            rows[_KEPT_APART.get(type(e), "events")].append(row)
        for table in TABLES:
            self._store.insert(table, rows[table])
        self._store.insert("stored_model_calls", [e for e in events if type(e) is Call])

    def events(self, selection: Selection, kinds: Iterable[type[Event]]) -> dict[str, list[Any]]:
        """Those that bear on the spans, each once, as it first arrived."""
        found: defaultdict[str, dict[int, Event]] = defaultdict(dict)
        kinds = tuple(kinds)
        lasting = all(issubclass(kind, _ALWAYS_LONG) for kind in kinds)
        where, parameters = condition(selection, _LONG_OVERLAPS if lasting else _OVERLAPS)
        if where:
            sql = f"SELECT body FROM events WHERE type IN {{tags:Array(String)}} AND ({where})"
            parameters["tags"] = [kind.__struct_config__.tag for kind in kinds]
            for event in self._store.documents(Event, sql, parameters):
                known = found[event.user]
                if known.setdefault(event.id, event).arrived > event.arrived:
                    known[event.id] = event
        return {user: list(found[user].values()) for user in selection}

    def of(self, user: str, span: Span, *kinds: type[Event]) -> list[Any]:
        return self.events({user: [span]}, kinds)[user]

    def directory_events(self, user: str) -> list[DirectorySet | DirectoryEdit | TeamTasks]:
        found = self.standing([user, TEAM], DirectorySet, DirectoryEdit, TeamTasks)
        return [event for own in found.values() for event in own]

    def standing(self, users: Iterable[str], *kinds: type[Event]) -> dict[str, list[Any]]:
        """Rulings and directory events, which hold for all time."""
        return self.events({user: [(EPOCH, EPOCH + HOUR)] for user in users}, kinds)

    def rulings(self, *kinds: type[Ruling]) -> list[Any]:
        """Everyone's, oldest first."""
        sql = "SELECT body FROM events FINAL WHERE slot = 0 AND type IN {tags:Array(String)}"
        tags = [kind.__struct_config__.tag for kind in kinds]
        return sorted(self._store.documents(Event, sql, {"tags": tags}), key=lambda e: e.at)

    def users(self) -> list[str]:
        """Everyone who has time, a directory or a device."""
        sql = (
            "SELECT DISTINCT toJSONString(user) FROM (SELECT user FROM zone_claims UNION ALL"
            " SELECT user FROM events WHERE slot = 0 AND type NOT IN ('forget', 'revoked'))"
        )
        return sorted(set(self._store.documents(str, sql)) - {TEAM})

    def hours(self, user: str, span: Span, apps: Sequence[str] | None = None) -> list[Span]:
        """Spans that hold all that was observed in this one, or all that these apps showed."""
        where, parameters = condition({user: [span]}, _OVERLAPS)
        sql = (
            "SELECT min(start), max(end) FROM events WHERE type IN ('focus', 'idle', 'screen')"
            f" AND ({where or 0}) AND {1 if apps is None else OF_APPS}"
            " GROUP BY toStartOfHour(start)"
        )
        lines = self._store.raw(sql, parameters | {"apps": apps or []}, "JSONCompactEachRow")
        found = msgspec.json.Decoder(Span).decode_lines(lines)
        return union((max(start, span[0]), min(end, span[1])) for start, end in found)

    def apps(self, user: str, span: Span) -> list[str]:
        """Those that had the focus or gave text, as they are spelt."""
        where, parameters = condition({user: [span]}, _OVERLAPS)
        sql = (
            f"SELECT DISTINCT toJSONString({_APP}) AS app FROM events"
            f" WHERE type IN ('focus', 'screen', 'shared') AND ({where or 0}) ORDER BY app"
        )
        return self._store.documents(str, sql, parameters)

    def plan_histories(self, selection: Selection) -> dict[str, dict[str, list[PlanEvent]]]:
        """By person and plan, for the messages first seen in the spans, oldest first."""
        found: dict[str, dict[str, list[PlanEvent]]] = {user: {} for user in selection}
        where, parameters = condition(selection, "start >= {start} AND start < {end}")
        if where:
            sql = f"SELECT body FROM plan_events FINAL WHERE {where} ORDER BY start, id"
            for event in self._store.documents(Event, sql, parameters):
                found[event.user].setdefault(event.plan_id, []).append(event)
        return found

    def planners_since(self, start: datetime) -> list[str]:
        sql = f"SELECT DISTINCT toJSONString(user) FROM plan_events WHERE start >= {literal(start)}"
        return self._store.documents(str, sql)

    def frames(self, user: str, start: datetime, end: datetime) -> list[Frame]:
        sql = (
            "SELECT body FROM frames FINAL WHERE user = {user:String}"
            f" AND start >= {literal(start)} AND start < {literal(end)} ORDER BY start"
        )
        return self._store.documents(Frame, sql, {"user": user})

    def tokens_spent(self, user: str, replay: str, since: datetime) -> int:
        sql = (
            "SELECT sum(prompt_tokens + completion_tokens) FROM model_calls WHERE"
            f" user = {{user:String}} AND replay = {{replay:String}} AND at >= {literal(since)}"
        )
        return int(self._store.raw(sql, {"user": user, "replay": replay}, "TSV"))

    def claims(self, selection: Selection) -> dict[str, list[ZoneClaim]]:
        where, parameters = condition(selection, "hour >= {start} AND hour < {end}")
        found: dict[str, list[ZoneClaim]] = {user: [] for user in selection}
        sql = f"SELECT * FROM zone_claims WHERE {where}"
        for claim in self._store.rows(ZoneClaim, sql, parameters):
            found[claim.user].append(claim)
        return found
