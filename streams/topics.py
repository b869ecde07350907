"""The Kafka topics. All are keyed by user."""

import msgspec

from deskstream.infra.errors import Problem
from deskstream.infra.records import RETENTION_MS, Outgoing
from deskstream.schemas.results import RESULT_TYPES, Result

PREFIX = "deskstream."
EVENTS = f"{PREFIX}events"
FRAMES = f"{PREFIX}frames"
RULINGS = f"{PREFIX}rulings"
RESULTS = {f"{PREFIX}{kind.stream}": kind for kind in RESULT_TYPES}
RETENTION = {**dict.fromkeys((EVENTS, FRAMES, *RESULTS), RETENTION_MS), RULINGS: -1}
MAX_RESULT_BYTES = 900_000


def record_of(result: Result) -> Outgoing:
    """One too large for Kafka loses its lists; ClickHouse has them."""
    value = msgspec.json.encode(result)
    if len(value) > MAX_RESULT_BYTES:
        fields = msgspec.structs.asdict(result)
        brief: dict[str, object] = {
            name: [] if isinstance(v, list) else v for name, v in fields.items()
        }
        value = msgspec.json.encode({**brief, "truncated": True})
    return Outgoing(PREFIX + result.stream, result.user, value)


def group_of(store_identity: str) -> str:
    """Workers share partitions only if they share a store, and a new store reads from the start."""
    return f"deskstream-{store_identity}"


def result_topic(name: str) -> str:
    """The full name, from one with or without the prefix."""
    topic = PREFIX + name.removeprefix(PREFIX)
    if topic not in RESULTS:
        raise Problem(f"no results go to {name!r}; use one of {', '.join(RESULTS)}")
    return topic


def result_type(name: str) -> type[Result]:
    return RESULTS[result_topic(name)]
