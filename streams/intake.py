"""One line of JSON becomes one valid event, or a refusal that says why.

Files, the spool, the HTTP API and Kafka records all come in through here.
"""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar, get_args

import msgspec

from deskstream.infra.errors import Problem
from deskstream.infra.zones import zone_named
from deskstream.schemas.events import Event, Forget, Label, Lasting, Rebuild, Refused, Replay
from deskstream.schemas.fields import to_tick, utc_now
from deskstream.streams.redaction import redact

MAX_LINE_BYTES = 256 << 10
MAX_SPAN = timedelta(days=366)
MAX_CLOCK_LEAD = timedelta(minutes=10)
EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
EXCERPT_CHARACTERS = 200

TYPES: Mapping[str, type[Event]] = {str(t.__struct_config__.tag): t for t in get_args(Event)}

_TIMES = {
    kind: [name for name in ("start", "end", "at", "made") if name in kind.__struct_fields__]
    for kind in TYPES.values()
}

E = TypeVar("E", bound=Event)

_decode = msgspec.json.Decoder().decode


def read_batch(lines: bytes, sender: str, arrived: datetime, source: str) -> list[Event]:
    """A bad line becomes a refusal in the sender's name, and spoils no other.

    It is not quoted, since it may be of a window that exclusion would have hidden.
    """
    events: list[Event] = []
    for number, line in enumerate(lines.split(b"\n"), 1):
        if line and not line.isspace():
            try:
                events.append(to_event(read_fields(line), arrived))
            except Problem as problem:
                events.append(refusal(sender, f"{source}:{number}", b"", problem))
    return events


def read_fields(line: bytes) -> dict[str, Any]:
    if len(line) > MAX_LINE_BYTES:
        raise Problem(f"the line is over the limit of {MAX_LINE_BYTES:,} bytes")
    try:
        fields = _decode(line)
    except UnicodeDecodeError:
        raise Problem("the line is not UTF-8; save the file as UTF-8") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Problem(f"not a line of JSON ({error})") from None
    if not isinstance(fields, dict):
        raise Problem("expected one JSON object on each line")
    return fields


def to_event(
    fields: dict[str, Any], now: datetime, types: Mapping[str, type[Event]] = TYPES
) -> Event:
    """Uses up `fields`."""
    tag = fields.get("type")
    kind = types.get(tag) if isinstance(tag, str) else None
    if kind is None:
        raise Problem(f"`type` is {tag!r:.40}; use one of {', '.join(types)}")
    if None in fields.values():
        fields = {name: value for name, value in fields.items() if value is not None}
    fields.pop("id", None)
    fields.pop("arrived", None)
    zone = fields.get("timezone")
    if isinstance(zone, str):
        zone_named(zone)
    for name in _TIMES[kind]:
        if name in fields:
            fields[name] = read_time(name, fields[name], zone, now)
    try:
        event = msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise Problem(str(error).replace("$.", "")) from None
    if isinstance(event, Label) and event.category_name.isspace():
        raise Problem("`category_name` is blank")
    if isinstance(event, Lasting | Forget):
        if event.end < event.start:
            raise Problem("the span ends before it starts")
        if event.end - event.start > MAX_SPAN and not isinstance(event, Replay | Rebuild | Forget):
            raise Problem(f"the span is over the limit of {MAX_SPAN.days} days")
    return event


def checked(event: E) -> E:
    """An event that was made here, put through the checks that the log will make."""
    to_event(read_fields(msgspec.json.encode(event)), utc_now())
    return event


def refusal(user: str, source: str, line: bytes, reason: object) -> Refused:
    # Redacted before it is cut, or a secret's first half would no longer look like one.
    text = redact(line[: EXCERPT_CHARACTERS * 8].decode(errors="replace").strip())
    source = source.encode(errors="replace").decode()  # a file's name can be any bytes
    return Refused(user=user, source=source, reason=str(reason), excerpt=text[:EXCERPT_CHARACTERS])


def read_time(name: str, text: object, zone: object, now: datetime) -> datetime:
    try:
        if not isinstance(text, str) or len(text) <= len("2026-03-02"):
            raise ValueError
        time = datetime.fromisoformat(text.strip().upper())
        if time.tzinfo is None:
            time = _resolve(name, time, zone)
        time = to_tick(time)
    except (ValueError, OverflowError):
        raise Problem(
            f"`{name}` is {text!r:.40}; write a time such as 2026-03-02T09:00:00+08:00"
        ) from None
    if time < EARLIEST:
        raise Problem(f"`{name}` is before the year {EARLIEST.year}; check the device's clock")
    if time - now > MAX_CLOCK_LEAD:
        raise Problem(
            f"`{name}` is in the future, over {MAX_CLOCK_LEAD.seconds // 60} minutes after its"
            " arrival; check the device's clock"
        )
    return time


def _resolve(name: str, time: datetime, zone: object) -> datetime:
    if not isinstance(zone, str):
        raise Problem(
            f"`{name}` has no offset and no time zone; add one, add `timezone`, or pass --timezone"
        )
    time = time.replace(tzinfo=zone_named(zone))
    if time.utcoffset() != time.replace(fold=1).utcoffset():
        raise Problem(f"`{name}` is a time that {zone} skips or repeats; add its UTC offset")
    return time
