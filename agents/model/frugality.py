"""Which 2-minute windows are worth a call. The rest keep the names given just before."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from deskstream.agents.summaries.evidence import Activity, Evidence, of_window
from deskstream.schemas.fields import HOUR, LENGTH
from deskstream.schemas.results import Summary, Summary2min
from deskstream.streams.catalogue import recognise

NEW_WORK_SECONDS = 20
LIMITS = ((LENGTH["10min"], 2), (HOUR, 11))
"""Calls in any such time. With six 10-minute calls and the hour's, that makes 18 an hour."""

Work = tuple[str, str]
Named = dict[str, Any]
"""An assignment, less its activity's number."""


class Asked(NamedTuple):
    """A window that had a call, and what the model named in it."""

    start: datetime
    names: dict[Work, Named | None]
    failed: bool = False

    @classmethod
    def from_reply(cls, start: datetime, evidence: Evidence, reply: dict[str, Any]) -> "Asked":
        given = {a["activity"]: a for a in reply.get("assignments", ())}
        return cls(start, {_work(a): given.get(n) for n, a in enumerate(evidence.activities, 1)})

    @classmethod
    def from_row(cls, row: Summary2min) -> "Asked":
        fields = ("category_type", "category_name", "subtask_name")
        return cls(
            row.window_start,
            {
                (s.app, s.subject): {f: getattr(s, f) for f in fields}
                if s.basis == "model"
                else None
                for s in row.stretches
            },
        )


class Memory:
    """The calls of the last hour."""

    def __init__(self) -> None:
        self._asked: dict[datetime, Asked] = {}

    def add(self, calls: Iterable[Asked]) -> None:
        self._asked.update((asked.start, asked) for asked in calls)

    def recall(self, rows: Iterable[Summary], model: str) -> None:
        """The calls behind stored rows, which an earlier process may have made."""
        for row in rows:
            if (
                isinstance(row, Summary2min)
                and _had_call(row)
                and (row.model, row.provisional) == (model, False)
            ):
                self._asked.setdefault(row.window_start, Asked.from_row(row))

    def needs_call(self, row: Summary2min) -> bool:
        if _had_call(row):
            return True  # rules' prose must not take the place of a model's
        start, evidence = row.window_start, of_window(row)
        self._asked = {at: a for at, a in self._asked.items() if abs(start - at) < HOUR}
        for within, limit in LIMITS:  # both ways, since a failed window is tried again later
            if sum(timedelta() < abs(start - at) < within for at in self._asked) >= limit:
                return False
        names = self._names(start)
        new = [a.seconds for a in evidence.activities if not a.label and _work(a) not in names]
        return sum(new) >= NEW_WORK_SECONDS or (bool(new) and not names)

    def after_failure(self, start: datetime) -> bool:
        return any(asked.failed and asked.start < start for asked in self._asked.values())

    def carried(self, start: datetime, evidence: Evidence) -> dict[str, Any] | None:
        names = self._names(start)
        assignments = [
            {**named, "activity": number}
            for number, activity in enumerate(evidence.activities, 1)
            if (named := names.get(_work(activity)))
        ]
        return {"assignments": assignments} if assignments else None

    def _names(self, start: datetime) -> dict[Work, Named | None]:
        before = [self._asked[at] for at in sorted(self._asked) if start - HOUR < at < start]
        return {work: named for asked in before for work, named in asked.names.items()}


def _had_call(row: Summary2min) -> bool:
    return row.method == "model" and not row.carried


def _work(activity: Activity) -> Work:
    return activity.app, recognise(activity.app, activity.title, activity.url).subject
