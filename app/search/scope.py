"""Whose frames a search may find, and which of them."""

from bisect import bisect_right
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from msgspec import Struct

from deskstream.app.times import moment
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from deskstream.schemas.events import Forget
from deskstream.schemas.fields import EPOCH, FOREVER, TICK
from deskstream.schemas.search import SearchRequest
from deskstream.streams.archive import Archive
from deskstream.streams.catalogue import KIND_NAMED
from deskstream.streams.forgotten import is_app
from deskstream.streams.selection import literal

_ON_TASK = """
    SELECT spent_from, spent_to FROM (
        SELECT window_start, spent_on, spent_from, spent_to FROM stored_summaries_2min
        WHERE user = {user:String} ORDER BY window_start, revision DESC LIMIT 1 BY window_start)
    ARRAY JOIN spent_on, spent_from, spent_to
    WHERE lowerUTF8(spent_on) = lowerUTF8({task:String})"""
_MINUTES = f"""intDiv(toUnixTimestamp64Milli(timestamp), 60000) IN (
    SELECT arrayJoin(range(intDiv(spent_from, 60000), intDiv(spent_to, 60000) + 1))
    FROM ({_ON_TASK}))"""
_TEXTS = """
    SELECT id, timestamp, timezone, application_name, window_title, url, document, text
    FROM stored_scenes WHERE user = {user:String} AND NOT deleted
        AND timestamp IN (
            SELECT fromUnixTimestamp64Milli(arrayJoin({times:Array(Int64)}), 'UTC'))"""


class Text(Struct):
    id: str
    timestamp: datetime
    timezone: str
    application_name: str
    window_title: str
    url: str
    document: str
    text: str


class Scope:
    def __init__(self, store: ClickHouse, user: str, request: SearchRequest, zone: str) -> None:
        self.store = store
        start = moment("--from", request.start, zone) if request.start else EPOCH
        end = moment("--to", request.end, zone, end=True) if request.end else FOREVER
        if start >= end:
            raise Problem("--from must be before --to")
        chinese = (name for name, kind in KIND_NAMED.items() if kind.chinese == request.task)
        self.values: dict[str, Any] = {
            "user": user,
            "app": request.app.strip(),
            "title": request.title.strip(),
            "task": next(chinese, request.task.strip()),
        }
        clauses = {
            "user = {user:String}": True,
            f"timestamp >= {literal(start)}": request.start,
            f"timestamp < {literal(end)}": request.end,
            "positionCaseInsensitiveUTF8(application_name, {app:String})": self.values["app"],
            "positionCaseInsensitiveUTF8(window_title, {title:String})": self.values["title"],
            _MINUTES: self.values["task"],
        }
        self.where = " AND ".join(clause for clause, wanted in clauses.items() if wanted)
        self._markers: list[Forget] = Archive(store).standing([user], Forget)[user]
        self._on_task: list[tuple[int, int]] = []
        if self.values["task"]:
            sql = f"SELECT toJSONString((spent_from, spent_to)) FROM ({_ON_TASK})"
            self._on_task = sorted(store.documents(tuple[int, int], sql, self.values))
            if not self._on_task:
                raise Problem(f"no time is counted under {request.task!r:.80}; see `tasks list`")

    def holds(self, at: datetime) -> bool:
        """`where` knows a task's time only by the minute."""
        time = (at - EPOCH) // TICK
        place = bisect_right(self._on_task, time, key=lambda span: span[0])
        return not self._on_task or (place > 0 and time < self._on_task[place - 1][1])

    def texts(self, times: Iterable[datetime]) -> dict[str, Text]:
        """Every hit passes here. What is forgotten may not have been deleted yet."""
        values = self.values | {"times": [(at - EPOCH) // TICK for at in set(times)]}
        return {
            row.id: row
            for row in (self.store.rows(Text, _TEXTS, values) if values["times"] else ())
            if not any(
                m.start <= row.timestamp < m.end and is_app(row.application_name, m)
                for m in self._markers
            )
        }
