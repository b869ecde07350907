"""The Kafka topics. All are keyed by user."""

import msgspec

from deskstream.infra.errors import Problem
from deskstream.schemas.results import RESULT_TYPES, Result

PREFIX = "deskstream."
EVENTS = f"{PREFIX}events"
FRAMES = f"{PREFIX}frames"
RESULTS = {f"{PREFIX}{kind.stream}": kind for kind in RESULT_TYPES}
ALL = (EVENTS, FRAMES, *RESULTS)
MAX_RESULT_BYTES = 900_000


def record_of(result: Result) -> tuple[str, str, bytes]:
    """The topic, key and value. One too large for Kafka loses its lists; ClickHouse has them."""
    value = msgspec.json.encode(result)
    if len(value) > MAX_RESULT_BYTES:
        fields = msgspec.structs.asdict(result)
        brief: dict[str, object] = {
            name: [] if isinstance(v, list) else v for name, v in fields.items()
        }
        value = msgspec.json.encode({**brief, "truncated": True})
    return PREFIX + result.stream, result.user, value


def result_topic(name: str) -> str:
    """The full name, from one with or without the prefix."""
    topic = PREFIX + name.removeprefix(PREFIX)
    if topic not in RESULTS:
        raise Problem(f"no results go to {name!r}; use one of {', '.join(RESULTS)}")
    return topic


def result_type(name: str) -> type[Result]:
    return RESULTS[result_topic(name)]
