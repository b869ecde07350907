"""What goes to Kafka, apart from its client, which is slow to import."""

from collections.abc import Sequence
from typing import NamedTuple

DAY_MS = 24 * 3600 * 1000
RETENTION_MS = 30 * DAY_MS
KEPT_DAYS = RETENTION_MS // DAY_MS + 1
"""At most, since a day's records expire together."""


class Outgoing(NamedTuple):
    topic: str
    key: str
    value: bytes
    headers: Sequence[tuple[str, bytes]] = ()
