"""How much one device may send in a minute."""

from collections.abc import Hashable
from datetime import datetime
from typing import NamedTuple

from deskstream.schemas.fields import MINUTE
from deskstream.streams.windows.grid import floor


class Load(NamedTuple):
    records: int = 0
    lines: int = 0
    size: int = 0

    def plus(self, value: bytes) -> "Load":
        return Load(self.records + 1, self.lines + value.count(b"\n"), self.size + len(value))

    def exceeds(self, limit: "Load", share: float = 1.0) -> bool:
        return any(used > share * most for used, most in zip(self, limit, strict=True))


DEVICE_LIMIT = Load(records=1200, lines=60_000, size=24 << 20)
OWN_SHARE = 0.3
"""What a desktop allows itself. Two of its minutes can fall into one of the broker's."""


class Meter:
    """Counts by minutes of the clock, so that reading the log again gives the same verdicts."""

    def __init__(self) -> None:
        self._loads: dict[Hashable, tuple[datetime, Load]] = {}

    def add(self, whose: Hashable, value: bytes, at: datetime) -> tuple[Load, Load]:
        """That minute's load without the record, and with it."""
        minute = floor(at, MINUTE)
        counted, before = self._loads.get(whose, (minute, Load()))
        before = before if counted == minute else Load()
        self._loads[whose] = minute, (after := before.plus(value))
        return before, after
