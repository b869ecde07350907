"""Every accepted event, kept in ClickHouse. All else can be rebuilt from it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec
import xxhash

from deskstream.infra.clickhouse import ClickHouse
from deskstream.schemas.events import (
    Call,
    Decision,
    DirectoryEdit,
    DirectorySet,
    Event,
    Executed,
    Frame,
    Observation,
    PlanEvent,
    Planned,
)
from deskstream.schemas.fields import EPOCH, HOUR, Span
from deskstream.streams.selection import Selection, condition, literal
from deskstream.streams.windows.grid import ZoneClaim, zone_claims

# A short event starts at most one slot before the slot of any moment in it.
_OVERLAPS = (
    "(slot = 0 OR slot BETWEEN intDiv({start_s}, 600) - 1 AND intDiv({end_s}, 600))"
    " AND start < {end} AND end > {start}"
)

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
            row = _Row(e.user, e.__struct_config__.tag, *e.span(), e.id, e.arrived, e)
            rows[_KEPT_APART.get(type(e), "events")].append(row)
        for table in TABLES:
            self._store.insert(table, rows[table])
        self._store.insert("stored_model_calls", [e for e in events if type(e) is Call])

    def events(self, selection: Selection, kinds: Iterable[type[Event]]) -> dict[str, list[Any]]:
        """Those that bear on the spans, each once, as it first arrived."""
        found: defaultdict[str, dict[int, Event]] = defaultdict(dict)
        where, parameters = condition(selection, _OVERLAPS)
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

    def directory_events(self, user: str) -> list[DirectorySet | DirectoryEdit]:
        return self.of(user, (EPOCH, EPOCH + HOUR), DirectorySet, DirectoryEdit)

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
