"""Which records of the log count: those from a valid sender, in its own name, within the limits."""

import math
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from deskstream.infra import kafka
from deskstream.infra.kafka_batches import MAX_BATCH_BYTES, OVERSIZED_HEADER
from deskstream.infra.team import Server
from deskstream.schemas.events import Event, Focus, Frame, Idle, Refused, Revoked, Screen, Shared
from deskstream.schemas.fields import EPOCH, TICK
from deskstream.streams import topics
from deskstream.streams.archive import stamp
from deskstream.streams.intake import read_batch, refusal
from deskstream.streams.rates import DEVICE_LIMIT, Meter
from deskstream.streams.signing import OPERATOR, Sender, sender_of

VERSION_HEADER = "deskstream-version"
VERSION = b"1"
MAX_BYTES = 1 << 20
MAX_LINES = 10_000
MAX_LETTERS = 100
"""Dead letters from one record, and from one sender in a minute."""
MAX_DEVICE_SPAN = timedelta(days=1)
MAX_DEVICE_DELAY = timedelta(days=400)
FROM_DEVICES = (Focus, Idle, Screen, Frame, Shared, Refused)
ONWARDS = "+"
"""Ends the source of a dead letter that stands for the rest of its sender's minute."""


class Record(NamedTuple):
    topic: str
    partition: int
    offset: int
    arrived: datetime
    key: bytes
    value: bytes
    headers: Mapping[str, bytes]

    @classmethod
    def of(cls, message: Any, milliseconds: float) -> "Record":
        return cls(
            *(message.topic, message.partition, message.offset, EPOCH + round(milliseconds) * TICK),
            *(message.key or b"", message.value or b"", dict(message.headers or ())),
        )

    @property
    def source(self) -> str:
        return f"{self.topic}/{self.partition}/{self.offset}"


class Gate:
    """With no server's secrets, the cluster has no logins and every sender is trusted."""

    def __init__(self, server: Server | None, revocations: Iterable[Revoked]) -> None:
        self._server = server
        self._revoked: dict[Sender, tuple[datetime, float]] = {}
        self._sent, self._refused = Meter(), Meter()
        for event in revocations:
            self._revoke(event)

    def sender(self, record: Record) -> Sender | None:
        return sender_of(self._server, record.headers, record.value) if self._server else OPERATOR

    def admit(self, record: Record) -> list[Event]:
        """Stamped events. Never fails: what is wrong with a record comes back as refusals."""
        sender = self.sender(record)
        events: list[Event] = []
        if sender and sender != OPERATOR:
            before, after = self._sent.add((sender, record.topic), record.value, record.arrived)
            if before.exceeds(DEVICE_LIMIT):
                return []
            if after.exceeds(DEVICE_LIMIT):
                reason = f"{sender.device} is over its limit, and the rest of its minute is refused"
                events = [refusal(sender.user, record.source + ONWARDS, b"", reason)]
        events = events or list(
            self._capped(self.events_in(record, sender, record.arrived), record, sender)
        )
        for event in events:
            if isinstance(event, Revoked):
                event.offset = record.offset if record.topic == topics.EVENTS else None
        stamp(events, record.arrived)
        for event in events:
            if isinstance(event, Revoked):
                self._revoke(event)
        return events

    def events_in(self, record: Record, sender: Sender | None, now: datetime) -> list[Event]:
        user = record.key.decode(errors="replace")[:200]
        owner = (sender and sender.user) or user or "unknown"
        if reason := self._fault(record, user, sender):
            # What an unknown sender wrote is not shown to the person whose name it used.
            return [refusal(owner, record.source, record.value if sender else b"", reason)]
        events = read_batch(record.value, user, now, record.source)
        for n, event in enumerate(events):
            if reason := _misfit(event, user, now, by_device=sender != OPERATOR):
                events[n] = refusal(owner, f"{record.source}:{n + 1}", b"", reason)
        return events

    def _fault(self, record: Record, user: str, sender: Sender | None) -> str:
        if OVERSIZED_HEADER in record.headers:
            return f"a batch that ends here unpacks to over {MAX_BATCH_BYTES:,} bytes"
        if len(record.value) > MAX_BYTES or record.value.count(b"\n") > MAX_LINES:
            return f"the record is over the limit of {MAX_BYTES:,} bytes or {MAX_LINES:,} lines"
        if not sender:
            return "the record's signature is missing or wrong"
        if not user or record.key != user.encode():
            return "the record's key must be the user's name"
        if sender != OPERATOR and sender.user != user:
            return f"{sender.device} sent a record in another person's name"
        if record.partition != kafka.partition_of(record.key):
            return "the record is on the wrong partition; use the murmur2 partitioner"
        if record.headers.get(VERSION_HEADER, VERSION) != VERSION:
            return "the record's version is unknown; upgrade the worker"
        # Frames have a topic of their own, and so only their time to order them by.
        place = record.arrived, record.offset if record.topic == topics.EVENTS else -1
        if sender in self._revoked and place > self._revoked[sender]:
            return f"{sender.device} is revoked"
        return ""

    def _capped(
        self, events: list[Event], record: Record, sender: Sender | None
    ) -> Iterator[Event]:
        """A flood of garbage must not become a flood of dead letters."""
        meter = Meter() if sender == OPERATOR else self._refused
        for event in events:
            # The bad lines of a file that the operator ingested were named when it was read.
            if isinstance(event, Refused) and (sender != OPERATOR or record.topic in event.source):
                _, load = meter.add((sender, record.partition), b"", record.arrived)
                if load.records > MAX_LETTERS:
                    continue
                if load.records == MAX_LETTERS:
                    event.reason += "; this sender's further refusals this minute are not listed"
            yield event

    def _revoke(self, event: Revoked) -> None:
        sender = Sender(event.user, event.device)
        place = event.arrived, math.inf if event.offset is None else event.offset
        self._revoked[sender] = min(place, self._revoked.get(sender, place))


def _misfit(event: Event, user: str, now: datetime, by_device: bool) -> str:
    if event.user != user:
        return "the event's `user` is not the record's key"
    if by_device and not isinstance(event, Refused):
        if not isinstance(event, FROM_DEVICES):
            return f"a desktop may not send `{event.__struct_config__.tag}` events; use the API"
        start, end = event.span()
        if end - start > MAX_DEVICE_SPAN:
            return "the span is over a desktop's limit of one day"
        if now - start > MAX_DEVICE_DELAY:
            return f"the event is over {MAX_DEVICE_DELAY.days} days old; check the device's clock"
    return ""
