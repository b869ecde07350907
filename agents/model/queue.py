"""The provisional rows of one person, for live work or for one replay, and their order."""

from dataclasses import dataclass
from datetime import datetime

from deskstream.schemas.fields import EPOCH, HOUR, LEVELS, MINUTE, Level
from deskstream.streams.windows.grid import floor


@dataclass
class Waiting:
    level: Level
    start: datetime
    end: datetime
    evidence: str
    answered: bool = False
    """Its reply is on its way through the log."""
    failures: int = 0
    blame: int = 0
    """Failures while the server was answering others."""


class Queue:
    def __init__(self, newest_first: bool) -> None:
        self._newest_first = newest_first
        self._waiting: dict[tuple[Level, datetime], Waiting] = {}

    def __len__(self) -> int:
        return len(self._waiting)

    def put(self, new: Waiting) -> None:
        old = self._waiting.get((new.level, new.start))
        if old is None or old.evidence != new.evidence:
            self._waiting[new.level, new.start] = new

    def drop(self, level: Level, start: datetime) -> bool:
        return self._waiting.pop((level, start), None) is not None

    def next(self) -> Waiting | None:
        """Within an hour the oldest, so that names can be carried forward. Children go first."""
        unanswered = [waiting for waiting in self._waiting.values() if not waiting.answered]
        ready = (w for w in sorted(unanswered, key=self._order) if not self._has_children(w))
        return next(ready, None)

    def _order(self, waiting: Waiting) -> tuple[object, ...]:
        hour = EPOCH - floor(waiting.start, HOUR) if self._newest_first else 0
        return waiting.failures, hour, waiting.end, LEVELS.index(waiting.level)

    def _has_children(self, parent: Waiting) -> bool:
        return any(
            (level, parent.start + n * MINUTE) in self._waiting
            for level in LEVELS[: LEVELS.index(parent.level)]
            for n in range((parent.end - parent.start) // MINUTE)
        )
