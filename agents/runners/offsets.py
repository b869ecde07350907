"""How far each partition's effects are stored. It never moves past an offset that was not read.

Around a rebalance, Faust can drop records that it has fetched and go on with later ones. So every
gap in the offsets is read again, by a consumer of our own. Most hold only transaction markers.
"""

import logging
import time
from collections.abc import Iterable
from contextlib import aclosing

from faust.types import TP

from deskstream.agents.runners.faust_app import Consumer
from deskstream.infra import kafka
from deskstream.infra.team import Cluster
from deskstream.streams.admission import Record

STUCK_SECONDS = 3

log = logging.getLogger(__name__)


class Offsets:
    def __init__(self, cluster: Cluster, group: str, consumer: Consumer) -> None:
        self._cluster, self._group, self._consumer = cluster, group, consumer
        self._committed: dict[TP, int] = {}
        self._stuck: dict[TP, tuple[int, float]] = {}

    async def recover(self) -> None:
        async with kafka.admin_client(self._cluster) as admin:
            self._committed, self._stuck = await kafka.committed(admin, self._group), {}

    def caught_up(self, tp: TP) -> bool:
        end = self._consumer.highwater(tp)
        return end is not None and self._done(tp) >= end

    async def without_gaps(
        self, delivered: Iterable[Record], tps: set[TP], idle: bool
    ) -> tuple[list[Record], dict[TP, int]]:
        """The new records of these partitions, and the offsets to `advance` to after them."""
        records: list[Record] = []
        ends: dict[TP, int] = {}
        for record in delivered:
            tp = TP(record.topic, record.partition)
            if tp in tps and record.offset >= (start := ends.get(tp) or self._done(tp)):
                if record.offset > start:
                    records += await self._between(tp, start, record.offset)
                records.append(record)
                ends[tp] = record.offset + 1
        for tp in filter(self._is_stuck, tps - ends.keys() if idle else ()):
            if (end := await self._consumer.position(tp) or 0) > self._done(tp):
                records += await self._between(tp, self._done(tp), end)
                ends[tp] = end
        return records, ends

    def advance(self, ends: dict[TP, int]) -> None:
        self._consumer.durable.update(ends)

    def _done(self, tp: TP) -> int:
        return max(self._consumer.durable.get(tp, 0), self._committed.get(tp, 0))

    def _is_stuck(self, tp: TP) -> bool:
        """It lags, and nothing comes."""
        done, since = self._stuck.pop(tp, (-1, 0.0))
        if self.caught_up(tp) or self._consumer.highwater(tp) is None:
            return False
        if done == self._done(tp) and time.monotonic() - since > STUCK_SECONDS:
            return True
        self._stuck[tp] = self._done(tp), since if done == self._done(tp) else time.monotonic()
        return False

    async def _between(self, tp: TP, start: int, end: int) -> list[Record]:
        found: list[Record] = []
        reading = kafka.read_topic(self._cluster, tp.topic, start=(tp.partition, start))
        async with aclosing(reading):
            async for batch in reading:
                found += (Record.of(one, one.timestamp) for one in batch if one.offset < end)
                if batch[-1].offset + 1 >= end:
                    break
        if found:
            log.info("Read %d skipped records of %s/%d again", len(found), *tp)
        return found
