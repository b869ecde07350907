"""Gives dead letters another try, from the records that Kafka still holds."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import aclosing
from datetime import datetime
from typing import TYPE_CHECKING

import msgspec

from deskstream.infra import kafka
from deskstream.infra.errors import Problem
from deskstream.infra.kafka_batches import bound_batches
from deskstream.infra.settings import Settings
from deskstream.schemas.answers import Letter, SqlRequest
from deskstream.schemas.events import Event, Rebuild, Refused, Retried, Revoked
from deskstream.schemas.fields import MINUTE, utc_now
from deskstream.streams.admission import ONWARDS, Gate, Record
from deskstream.streams.windows.grid import floor

if TYPE_CHECKING:
    from deskstream.app.client import Client
    from deskstream.app.operations import Operations

_RECORD = re.compile(r"(deskstream\.\w+)/(\d+)/(\d+)(?::\d+|\+)?")
_SPAN = re.compile(r"(\d{4}-\S+ \S+) to (\d{4}-\S+ \S+)")
_REVOCATIONS = "SELECT body FROM events WHERE slot = 0 AND type = 'revoked'"


class Retries:
    def __init__(self, settings: Settings, operations: "Client | Operations") -> None:
        self._settings, self._operations = settings, operations
        rows = msgspec.json.Decoder().decode_lines(
            operations.sql(settings.user, SqlRequest(_REVOCATIONS))
        )
        self._gate = Gate(
            settings.server, [msgspec.json.decode(r["body"], type=Revoked) for r in rows]
        )
        bound_batches()

    def retry(self, letter: Letter) -> int:
        """Returns the number of events sent. Every check but that of rate is made again."""
        now = utc_now()
        if span := _SPAN.fullmatch(letter.source):
            start, end = map(datetime.fromisoformat, span.groups())
            events: Sequence[Event] = [Rebuild(user=letter.user, at=now, start=start, end=end)]
        elif (place := _RECORD.fullmatch(letter.source)) and self._settings.kafka:
            events = asyncio.run(self._events(letter, place[1], int(place[2]), int(place[3])))
        else:
            raise Problem(f"it came from {letter.source}, which is not kept; send that again")
        done = Retried(user=letter.user, at=now, letter=letter.dedup_key)
        self._operations.submit(self._settings.user, [*events, done])
        return len(events)

    async def _events(self, letter: Letter, topic: str, partition: int, offset: int) -> list[Event]:
        records = await self._records(topic, partition, offset, letter.source.endswith(ONWARDS))
        if not records:
            raise Problem("Kafka no longer holds its record")
        sender = self._gate.sender(records[0])
        events = [
            event
            for record in records
            if self._gate.sender(record) == sender
            for event in self._gate.events_in(record, sender, utc_now())
        ]
        for event in events:
            if isinstance(event, Refused) and event.source == letter.source:
                raise Problem(f"still refused: {event.reason}")
        return [event for event in events if not isinstance(event, Refused)]

    async def _records(
        self, topic: str, partition: int, offset: int, onwards: bool
    ) -> list[Record]:
        """The one at the offset and, if asked, those of the rest of its minute."""
        found: list[Record] = []
        reading = kafka.read_topic(self._settings.cluster(), topic, start=(partition, offset))
        async with aclosing(reading):
            async for batch in reading:
                for message in batch:
                    record = Record.of(message, message.timestamp)
                    if found:
                        if (
                            not onwards
                            or record.arrived >= floor(found[0].arrived, MINUTE) + MINUTE
                        ):
                            return found
                    elif record.offset != offset:
                        return []
                    found.append(record)
        return found
