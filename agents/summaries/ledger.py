"""One person's stored summaries, and the changes that a round makes to them."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from msgspec.structs import replace

from deskstream.schemas.fields import Cause
from deskstream.schemas.results import Summary
from deskstream.streams.windows.grid import Window

LIVE = timedelta(minutes=5)
"""A window that is first written within this time of its end is live, and otherwise late."""

S = TypeVar("S", bound=Summary)


class Ledger(Generic[S]):
    """For one level."""

    def __init__(self, kind: type[S], user: str) -> None:
        self.kind = kind
        self._user = user
        self._stored: dict[datetime, S] = {}
        self._rows: dict[datetime, S] = {}
        self._starts: list[datetime] = []

    def load(self, rows: Iterable[S]) -> None:
        self._stored.update((row.window_start, row) for row in rows)
        self._rows = dict(self._stored)
        self._starts = sorted(self._rows)

    def blank(self, window: Window) -> S:
        return self.kind(
            dedup_key=f"{self._user}|{self.kind.level}|{window.start.isoformat()[:19]}Z",
            user=self._user,
            window_start=window.start,
            window_end=window.end,
            timezone=window.timezone,
            local_date=window.local_date,
        )

    def get(self, start: datetime) -> S | None:
        row = self._rows.get(start)
        return None if row is None or row.deleted else row

    def stored(self, start: datetime) -> S | None:
        return self._stored.get(start)

    def between(self, start: datetime, end: datetime) -> list[S]:
        starts = self._starts[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        return [row for at in starts if not (row := self._rows[at]).deleted]

    def before(self, time: datetime) -> S | None:
        for index in range(bisect_left(self._starts, time) - 1, -1, -1):
            if row := self.get(self._starts[index]):
                return row
        return None

    def put(self, row: S, cause: Cause) -> None:
        if row.window_start not in self._rows:
            insort(self._starts, row.window_start)
        row.cause = cause
        self._rows[row.window_start] = row

    def delete(self, start: datetime, cause: Cause) -> None:
        if row := self.get(start):
            tombstone = self.blank(Window(start, row.window_end, row.timezone, row.local_date))
            tombstone.deleted = True
            self.put(tombstone, cause)

    def changes(self, now: datetime) -> Iterator[S]:
        """Rows whose content is new, each with the revision that it replaces."""
        for start in self._starts:
            row, old = self._rows[start], self._stored.get(start)
            if old is None:
                if not row.deleted:
                    row.cause = "live" if now - row.window_end <= LIVE else "late"
                    yield row
            elif row is not old:
                row.revision = old.revision
                if replace(row, cause=old.cause) != old:
                    if old.replay or row.replay:
                        row.cause = "replay" if row.cause == "model" else row.cause
                    elif row.evidence == old.evidence and old.provisional and not row.provisional:
                        row.cause = "model"
                    yield row
