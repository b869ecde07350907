"""The event log on Kafka. A record is JSON Lines: events from one person and device."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import datetime

import msgspec

from deskstream.infra import kafka
from deskstream.schemas.events import Event, Frame, Refused
from deskstream.streams import topics
from deskstream.streams.intake import read_batch, refusal

VERSION_HEADER = "deskstream-version"
VERSION = b"1"
TARGET_BYTES = 256 << 10
MAX_BYTES = 1 << 20

_encode = msgspec.json.Encoder().encode


class KafkaLog:
    def __init__(self, producer: kafka.Producer) -> None:
        self.producer = producer

    async def submit(self, events: Sequence[Event]) -> None:
        """Returns once the broker has them."""
        await self.producer.send(_records(events), [(VERSION_HEADER, VERSION)])


@asynccontextmanager
async def kafka_log(servers: str) -> AsyncIterator[KafkaLog]:
    await kafka.ensure_topics(servers, topics.ALL)
    async with kafka.producer(servers) as producer:
        yield KafkaLog(producer)


def events_in(
    topic: str,
    key: bytes | None,
    value: bytes | None,
    headers: Mapping[str, bytes],
    partition: int,
    offset: int,
    arrived: datetime,
) -> list[Event]:
    """Never fails: what is wrong with a record comes back as refusals."""
    user, value = (key or b"").decode(errors="replace")[:200], value or b""
    source = f"{topic}/{partition}/{offset}"
    if not user or key != user.encode():
        reason = "the record's key must be the user's name"
    elif partition != kafka.partition_of(user.encode()):
        reason = "the record is on the wrong partition; use the murmur2 partitioner"
    elif headers.get(VERSION_HEADER, VERSION) != VERSION:
        reason = "the record's version is unknown; upgrade the worker"
    elif len(value) > MAX_BYTES:
        reason = f"the record is over the limit of {MAX_BYTES:,} bytes"
    else:
        events = read_batch(value, user, arrived, source)
        return [event if event.user == user else _foreign(event, user, source) for event in events]
    return [refusal(user or "unknown", source, value, reason)]


def _foreign(event: Event, user: str, source: str) -> Refused:
    return refusal(user, source, _encode(event), "the event's `user` is not the record's key")


def _records(events: Iterable[Event]) -> Iterator[tuple[str, str, bytes]]:
    batches: defaultdict[tuple[str, str], bytearray] = defaultdict(bytearray)
    for event in events:
        if isinstance(event, Frame):
            yield topics.FRAMES, event.user, _encode(event)
            continue
        batch = batches[event.user, getattr(event, "device", "")]
        batch += _encode(event)
        batch += b"\n"
        if len(batch) >= TARGET_BYTES:
            yield topics.EVENTS, event.user, bytes(batch)
            batch.clear()
    yield from ((topics.EVENTS, user, bytes(b)) for (user, _), b in batches.items() if b)
