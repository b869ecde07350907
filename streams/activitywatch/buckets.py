"""What ActivityWatch's watchers report: buckets of readings."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from operator import itemgetter
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from deskstream.infra.errors import Problem
from deskstream.schemas.fields import to_tick
from deskstream.streams.intake import EARLIEST, MAX_CLOCK_LEAD, MAX_SPAN
from deskstream.streams.windows.spans import Piece, topmost

WINDOW, AFK, TAB, EDITOR = "currentwindow", "afkstatus", "web.tab.current", "app.editor.activity"
NEEDED_FIELD = {WINDOW: "app", AFK: "status", TAB: "url", EDITOR: "file"}
"""The types of bucket that are read."""
MAX_GAP = timedelta(seconds=5)

T = TypeVar("T")

# Windows cuts long titles in the middle of an emoji, and Python's server exports them so.
_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.I)


class Data(Struct, frozen=True, gc=False):
    app: str | None = None
    title: str | None = None
    url: str | None = None
    status: str | None = None
    audible: bool | None = None
    incognito: bool | None = None
    file: str | None = None
    project: str | None = None


Reading = Piece[Data]


class Bucket(Struct):
    id: str
    type: str
    readings: list[Reading] = []


class _Event(Struct, gc=False):
    timestamp: Annotated[datetime, Meta(tz=True)]
    data: Data
    duration: Annotated[float, Meta(ge=0, le=MAX_SPAN.total_seconds())] = 0


_event = msgspec.json.Decoder(_Event, strict=False)


def decode(decoder: msgspec.json.Decoder[T], text: bytes | memoryview | msgspec.Raw) -> T:
    try:
        try:
            return decoder.decode(text)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            return decoder.decode(_ESCAPE.sub(lambda m: rb"\ufffd" if m[1] else m[0], bytes(text)))
    except UnicodeDecodeError:
        raise Problem("the text is not UTF-8") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Problem(str(error).replace("$.", "")) from None


def to_reading(event: bytes | msgspec.Raw, bucket_type: str, now: datetime) -> Reading:
    found = decode(_event, event)
    if getattr(found.data, NEEDED_FIELD[bucket_type]) is None:
        raise Problem(f"`data` has no `{NEEDED_FIELD[bucket_type]}`")
    if bucket_type == AFK and found.data.status not in ("afk", "not-afk"):
        raise Problem(f"`status` is {found.data.status!r:.40}; use afk or not-afk")
    # Intake checks these again, but by then nothing says which event was at fault.
    length = timedelta(seconds=found.duration)
    if found.timestamp < EARLIEST:
        raise Problem(f"it is before the year {EARLIEST.year}; check the device's clock")
    if found.timestamp > now + MAX_CLOCK_LEAD - length:
        raise Problem("it ends in the future; check the device's clock")
    return to_tick(found.timestamp), to_tick(found.timestamp + length), found.data


def flood(readings: Iterable[Reading]) -> list[Reading]:
    """Gives each short gap to its longer neighbour, as ActivityWatch does. Overlaps remain.

    A reading of no length counts too: it is a window that one poll saw.
    """
    result: list[Reading] = []
    furthest = 0
    for start, end, data in sorted(readings, key=itemgetter(0, 1)):
        if result:
            low, high, before = result[furthest]
            if start - high <= MAX_GAP and data == before:
                result[furthest] = low, max(high, end), before
                continue
            if high < start <= high + MAX_GAP:
                if high - low >= end - start:
                    result[furthest] = low, start, before
                else:
                    start = high
            if end >= high:
                furthest = len(result)
        result.append((start, end, data))
    return [reading for reading in result if reading[0] < reading[1]]


def disjoint(readings: list[Reading]) -> list[Reading]:
    """Where readings overlap, the one that began last counts."""
    pieces = topmost(
        ((r[0], r[1], r) for r in readings if r[0] < r[1]),
        lambda reading: -reading[0].timestamp(),
    )
    return [(start, end, reading[2]) for start, end, reading in pieces]
