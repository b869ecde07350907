"""Results in ClickHouse: written under rising revisions, and read back at their latest."""

import time
from collections.abc import Sequence
from datetime import datetime
from typing import TypeVar

from msgspec import Struct

from deskstream.infra.clickhouse import ClickHouse
from deskstream.schemas.results import RESULT_TYPES, Result, Summary
from deskstream.streams.selection import Selection, condition

R = TypeVar("R", bound=Result)
S = TypeVar("S", bound=Summary)


class Provisional(Struct):
    user: str
    start: datetime
    end: datetime
    evidence: str
    replay: str


def table_of(kind: type[Result]) -> str:
    return "stored_" + kind.stream.replace(".", "_").replace("-", "_")


class Sink:
    def __init__(self, store: ClickHouse) -> None:
        self._store = store
        self._revision = 0

    def next_revision(self, above: int = 0) -> int:
        self._revision = max(above + 1, self._revision + 1, time.time_ns() // 1000)
        return self._revision

    def write(self, results: Sequence[Result], above: int = 0) -> None:
        """Each result comes with the revision that it replaces, and leaves with its own."""
        for result in results:
            result.revision = self.next_revision(max(result.revision, above))
        # Parents first, so that whoever sees a window can trust the ones above it.
        for kind in reversed(RESULT_TYPES):
            self._store.insert(table_of(kind), [r for r in results if type(r) is kind])

    def during(self, kind: type[R], selection: Selection, time: str = "window_start") -> list[R]:
        """Those whose `time` is in the spans, deleted ones too."""
        where, parameters = condition(selection, f"{time} >= {{start}} AND {time} < {{end}}")
        if not where:
            return []
        sql = f"SELECT * FROM {table_of(kind)} FINAL WHERE {where}"
        return self._store.rows(kind, sql, parameters)

    def current(self, kind: type[S], user: str, start: datetime, end: datetime) -> list[S]:
        rows = self.during(kind, {user: [(start, end)]})
        return sorted((row for row in rows if not row.deleted), key=lambda row: row.window_start)

    def provisional(self, kind: type[Summary]) -> list[Provisional]:
        sql = (
            "SELECT user, window_start AS start, window_end AS end, evidence, replay"
            f" FROM {table_of(kind)} FINAL WHERE provisional"
        )
        return self._store.rows(Provisional, sql)

    def revised_after(
        self, kind: type[R], revision: int, users: Sequence[str] | None, limit: int = 5000
    ) -> list[R]:
        """One page, oldest revision first. `users` of None is everyone."""
        whose = "1" if users is None else "user IN {users:Array(String)}"
        sql = (
            f"SELECT * FROM {table_of(kind)} FINAL WHERE revision > {{revision:UInt64}}"
            f" AND {whose} ORDER BY revision LIMIT {limit:d}"
        )
        return self._store.rows(kind, sql, {"revision": revision, "users": users or []})
