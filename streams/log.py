"""The event log on Kafka. A record is JSON Lines: events from one person and device."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence

import msgspec

from deskstream.infra import kafka
from deskstream.infra.records import Outgoing
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Event, Forget, Frame, Ruling, TeamTasks
from deskstream.schemas.fields import MINUTE, TEAM, utc_now
from deskstream.streams import topics
from deskstream.streams.admission import VERSION, VERSION_HEADER, Gate, Record
from deskstream.streams.forgotten import Forgotten
from deskstream.streams.rates import DEVICE_LIMIT, OWN_SHARE, Meter
from deskstream.streams.signing import own_signer
from deskstream.streams.windows.grid import floor

TARGET_BYTES = 256 << 10
READ_SECONDS = 15

_encode = msgspec.json.Encoder().encode


class KafkaLog:
    def __init__(self, producer: kafka.Producer, settings: Settings) -> None:
        self.producer = producer
        self._signer = own_signer(settings)
        self._meter = Meter() if settings.membership else None

    async def submit(self, events: Sequence[Event]) -> None:
        """Returns once the broker has them."""
        records = list(_records(events))
        if self._meter:
            for record in records:
                await self._keep_under_limit(self._meter, record)
                await self._send([record])
        else:
            await self._send(records)
        # The copies come second, so that the log's own is the earlier.
        rulings = [
            event
            for event in events
            if isinstance(event, Ruling) and (event.user == TEAM or type(event) is not TeamTasks)
        ]
        await self._send(record._replace(topic=topics.RULINGS) for record in _records(rulings))

    async def ping(self, user: str) -> None:
        """Sends a record with no events, by the way that events take."""
        await self._send([Outgoing(topics.EVENTS, user, b"\n")])

    async def wait_until_read(self, store_identity: str) -> None:
        """Returns once workers have stored all that was submitted here, or seem to be away."""
        sent = {tp: n for tp, n in self.producer.sent.items() if tp.topic == topics.EVENTS}
        if sent:
            async with kafka.admin_client(self.producer.cluster) as admin:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(READ_SECONDS):
                        while sent:
                            await asyncio.sleep(0.1)
                            read = await kafka.committed(admin, topics.group_of(store_identity))
                            sent = {tp: n for tp, n in sent.items() if n >= read.get(tp, 0)}

    async def _send(self, records: Iterable[Outgoing]) -> None:
        def signed(record: Outgoing) -> Outgoing:
            signature = self._signer.headers(record.value) if self._signer else []
            return record._replace(headers=[(VERSION_HEADER, VERSION), *signature])

        await self.producer.send(map(signed, records))

    async def _keep_under_limit(self, meter: Meter, record: Outgoing) -> None:
        """So that the backlog of days offline is slowed here, and never refused there."""
        while True:
            _, load = meter.add(record.topic, record.value, now := utc_now())
            if not load.exceeds(DEVICE_LIMIT, OWN_SHARE):
                return
            await asyncio.sleep((floor(now, MINUTE) + MINUTE - now).total_seconds())


@contextlib.asynccontextmanager
async def kafka_log(settings: Settings) -> AsyncIterator[KafkaLog]:
    if not settings.membership:
        await kafka.ensure_topics(settings.cluster(), topics.RETENTION)
    async with kafka.producer(settings.cluster()) as producer:
        yield KafkaLog(producer, settings)


async def kept_rulings(settings: Settings) -> Sequence[Event]:
    """Every ruling that stands, stamped. They outlive the events topic, and any store."""
    await kafka.ensure_topics(settings.cluster(), topics.RETENTION)
    gate = Gate(settings.server, ())
    rulings = [
        event
        async for batch in kafka.read_topic(settings.cluster(), topics.RULINGS)
        for message in batch
        for event in gate.admit(Record.of(message, message.timestamp))
        if isinstance(event, Ruling)
    ]
    return Forgotten(event for event in rulings if isinstance(event, Forget)).kept(rulings)


def _records(events: Iterable[Event]) -> Iterator[Outgoing]:
    batches: defaultdict[tuple[str, str], bytearray] = defaultdict(bytearray)
    for event in events:
        if isinstance(event, Frame):
            yield Outgoing(topics.FRAMES, event.user, _encode(event))
            continue
        batch = batches[event.user, getattr(event, "device", "")]
        batch += _encode(event)
        batch += b"\n"
        if len(batch) >= TARGET_BYTES:
            yield Outgoing(topics.EVENTS, event.user, bytes(batch))
            batch.clear()
    yield from (Outgoing(topics.EVENTS, user, bytes(b)) for (user, _), b in batches.items() if b)
