"""Carries out forget markers: finds what they cover, withdraws it, and deletes it from disk.

Until the last step, reads leave out what is forgotten. Each step can be repeated.
"""

from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from deskstream.infra.access import Access
from deskstream.infra.clickhouse import ClickHouse
from deskstream.schemas.actions import Source
from deskstream.schemas.events import (
    Description,
    DirectoryEdit,
    Focus,
    Forget,
    Idle,
    Interpreted,
    Label,
    Manual,
    PlanEvent,
    Planned,
)
from deskstream.schemas.fields import EPOCH, HOUR, LEVELS, TICK, Span, utc_now
from deskstream.schemas.results import (
    RESULT_TYPES,
    ActionPlan,
    ActionResult,
    DeadLetter,
    ImageAnalysisResult,
    Result,
)
from deskstream.schemas.scenes import SEEN_ANEW
from deskstream.streams.archive import OF_APPS, TABLES, Archive
from deskstream.streams.forgotten import ECHO, Forgotten, is_app
from deskstream.streams.selection import literal
from deskstream.streams.sink import Sink, table_of
from deskstream.streams.windows.pending import TEXT_MEMORY, Range
from deskstream.streams.windows.spans import union

_OWN = "user = {user:String}"
_OF_FRAMES = ("stored_scenes", "frame_vectors", "passage_vectors")
_OBSERVED = "splitByChar('-', {})[1]"
_UNFINISHED = """
    WITH ours AS (
        SELECT table, is_done, block_numbers.number[1] AS number FROM system.mutations
        WHERE database = currentDatabase() AND create_time <= {at:DateTime('UTC')})
    SELECT (SELECT count() FROM ours WHERE NOT is_done) + (
        SELECT count() FROM system.parts AS parts LEFT JOIN ours USING table
        WHERE database = currentDatabase() AND NOT active
            AND (data_version < number OR modification_time <= {at:DateTime('UTC')}))"""


class _Erased(Struct):
    user: str
    asked: datetime
    at: datetime


class Eraser:
    def __init__(self, store: ClickHouse) -> None:
        self._store, self._archive, self._sink = store, Archive(store), Sink(store)

    def ranges(self, marker: Forget) -> list[Range]:
        """The time whose summaries must be written again."""
        user, echo = marker.user, (ECHO + 1) * HOUR
        if marker.app:
            used = self._archive.hours(user, (marker.start, marker.end), self._apps(marker))
            hours = union((start, max(end, min(end + echo, marker.at))) for start, end in used)
        else:
            hours = self._archive.hours(user, (marker.start, marker.end + echo))
        return [Range(start, end + TEXT_MEMORY, EPOCH, "correction") for start, end in hours]

    def scene_ranges(self, marker: Forget) -> list[Range]:
        """Its frames, and all that rely on their vectors or on a model's words about that time."""
        start, end = literal(marker.start), literal(marker.end + ECHO * HOUR)
        relying = literal(marker.end + max(SEEN_ANEW, ECHO * HOUR))
        sql = f"""
            SELECT toJSONString((min(timestamp), max(timestamp))) FROM stored_scenes
            WHERE {_OWN} AND timestamp >= {start}
                AND (timestamp < {relying} OR interpreted_at BETWEEN {start} AND {end})
            GROUP BY toStartOfHour(timestamp)"""
        spans = self._store.documents(Span, sql, {"user": marker.user})
        return [Range(first, last + TICK, EPOCH, "correction") for first, last in spans]

    def retract(self, marker: Forget) -> list[Result]:
        """Stores the tombstones of its cards, and returns them to be published."""
        gone = {event.plan_id for event in self._plan_events(marker)}
        span = {marker.user: [(EPOCH, marker.end + HOUR)]}
        plans = self._sink.during(ActionPlan, span, "created_at")
        results = self._sink.during(ActionResult, span, "created_at")
        rows: list[ActionPlan | ActionResult] = [*plans, *results]
        tombstones = [_tombstone(row) for row in rows if row.plan_id in gone]
        self._sink.write(tombstones)
        return tombstones

    def erase(self, marker: Forget) -> None:
        """A server may finish the deletions in the background, and `is_done` says when."""
        conditions = self._of_person(marker) if marker.person else self._of_period(marker)
        for table, (where, values) in conditions.items():
            where, values = f"{_OWN} AND ({where})", {"user": marker.user, **values}
            # A mutation renames every part of its table, so none is started in vain.
            if self._store.raw(f"SELECT 1 FROM {table} WHERE {where} LIMIT 1", values, "TSV"):
                self._store.execute(f"ALTER TABLE {table} DELETE WHERE {where}", values)
        if marker.person:
            Access(self._store).remove_login(marker.user)
        self._store.insert("erased", [_Erased(marker.user, marker.at, utc_now())])

    def is_done(self, user: str, asked: datetime) -> bool:
        """Whether no file holds any more what the marker made at that time covers."""
        sql = f"SELECT * FROM erased WHERE {_OWN} AND asked = {literal(asked)} ORDER BY at DESC"
        erased = self._store.rows(_Erased, sql, {"user": user})
        values = {"at": f"{erased[0].at:%Y-%m-%d %H:%M:%S}"} if erased else None
        return bool(values) and not int(self._store.raw(_UNFINISHED, values, "TSV"))

    def _of_person(self, marker: Forget) -> dict[str, tuple[str, dict[str, Any]]]:
        self._apply_to_single_events(marker)
        until = literal(marker.end)
        ever = dict.fromkeys(("replay_progress", table_of(DeadLetter)), "1")
        ever |= {"zone_claims": f"hour < {until}", "stored_model_calls": f"at < {until}"}
        ever |= dict.fromkeys(TABLES, f"start < {until}")
        ever |= dict.fromkeys(_OF_FRAMES, f"timestamp < {until}")
        later = f"parseDateTime64BestEffortOrZero(JSONExtractString(body, 'at'), 3) > {until}"
        ever["events"] += f" AND type NOT IN ('forget', 'revoked') AND NOT {later}"
        ever |= {table_of(kind): f"{time} < {until}" for kind, time in _TIMES.items()}
        return {table: (where, {}) for table, where in ever.items()}

    def _of_period(self, marker: Forget) -> dict[str, tuple[str, dict[str, Any]]]:
        """What needs a subquery is looked up first, since a mutation would run that later."""
        inside = f"start >= {literal(marker.start)} AND start < {literal(marker.end)}"
        apps = {"apps": self._apps(marker)}
        shown = f"{inside} AND {OF_APPS if marker.app else 1}"
        current = " UNION ALL ".join(
            f"SELECT {_OBSERVED.format('evidence')} FROM summaries_{level} WHERE {_OWN}"
            for level in LEVELS
        )
        evidence = _OBSERVED.format("JSONExtractString(body, 'evidence')")
        stale = (
            f"SELECT id FROM events WHERE {_OWN} AND type = 'description'"
            f" AND start < {literal(marker.end)} AND end > {literal(marker.start)}"
            f" AND {evidence} NOT IN ({current})"
        )
        own = {"user": marker.user}
        ids = [*self._store.documents(int, stale, own), *self._apply_to_single_events(marker)]
        by_id = "id IN {ids:Array(UInt64)}"
        events = (
            f"{by_id} OR type IN ('focus', 'idle', 'screen', 'shared', 'delegated') AND {shown}"
        )
        plan_events = [event.id for event in self._plan_events(marker)]
        conditions: dict[str, tuple[str, dict[str, Any]]] = {
            "events": (events, {**apps, "ids": ids}),
            "frames": (shown, apps),
            "plan_events": (by_id, {"ids": plan_events}),
            table_of(DeadLetter): (f"excerpt != '' AND at >= {literal(marker.start)}", {}),
        }
        of_apps = "application_name IN {apps:Array(String)}" if marker.app else "1"
        seen = f"{inside.replace('start', 'timestamp')} AND {of_apps}"
        conditions |= dict.fromkeys(_OF_FRAMES, (seen, apps))
        scenes = table_of(ImageAnalysisResult)
        outdated = f"{_replaced(scenes)} HAVING NOT max(deleted)"  # the rest can be millions
        conditions[scenes] = (
            f"{seen} AND NOT deleted OR revision IN {{old:Array(UInt64)}}",
            apps | {"old": self._store.documents(int, outdated, own)},
        )
        for kind in _TIMES:
            revisions = {"old": self._store.documents(int, _replaced(table_of(kind)), own)}
            conditions[table_of(kind)] = "revision IN {old:Array(UInt64)}", revisions
        return conditions

    def _apply_to_single_events(self, marker: Forget) -> list[int]:
        """Archives the pieces of spans that cross its ends, and returns the ids to delete."""
        user, start, end = marker.user, marker.start, marker.end
        ends = [(start, start + TICK), (end - TICK, end)]
        events = self._archive.events({user: ends}, (Focus, Idle))[user]
        events += self._archive.of(user, (start, end + ECHO * HOUR), Description, Interpreted)
        events += self._archive.of(user, (start, end), Label, Manual, DirectoryEdit)
        # An earlier marker's deletion may be under way, and its pieces must not be put back.
        markers = self._archive.standing([user], Forget)[user]
        kept = {event.id: event for event in Forgotten(markers).kept(events)}
        known = {event.id for event in events}
        self._archive.add([event for event in kept.values() if event.id not in known])
        return sorted(known - kept.keys())

    def _plan_events(self, marker: Forget) -> list[PlanEvent]:
        """A plan goes whole, also an earlier one that a forgotten message moved or cancelled."""
        span = {marker.user: [(EPOCH, marker.end + HOUR)]}
        kept = Forgotten([marker]).kept
        return [
            event
            for history in self._archive.plan_histories(span)[marker.user].values()
            if not all(kept([event]) for event in history if isinstance(event, Planned))
            for event in history
        ]

    def _apps(self, marker: Forget) -> list[str]:
        """Each spelling of its app."""
        if not marker.app:
            return []
        known = self._archive.apps(marker.user, (marker.start, marker.end))
        return [marker.app, *(app for app in known if app and is_app(app, marker))]


_TIMES = {
    kind: "window_start" if "window_start" in kind.__struct_fields__ else "created_at"
    for kind in RESULT_TYPES
    if kind not in (DeadLetter, ImageAnalysisResult)
}


def _replaced(table: str) -> str:
    return (
        "SELECT arrayJoin(arrayPopBack(arraySort(groupUniqArray(revision))))"
        f" FROM {table} WHERE {_OWN} GROUP BY dedup_key"
    )


def _tombstone(row: ActionPlan | ActionResult) -> Result:
    if isinstance(row, ActionPlan):
        row = replace(row, source=Source(), raw_text="", actions=[], expires=[], summary="")
    else:
        row = replace(row, slots={}, detail="")
    return replace(row, deleted=True, cause="correction")
