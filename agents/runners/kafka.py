"""A team's worker: a Faust agent reads the events, and a Faust table holds the open windows."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NoReturn, cast

import faust
import msgspec
from faust.types import TP

from deskstream.agents.model.reviser import Reviser
from deskstream.agents.pipeline import Closed, Pipeline, State
from deskstream.agents.runners.faust_app import Consumer, faust_app, stop_quietly
from deskstream.agents.runners.offsets import Offsets
from deskstream.infra import kafka
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Event, Forget, Planned, Revoked
from deskstream.schemas.fields import utc_now
from deskstream.schemas.results import SUMMARY_TYPES, ImageAnalysisResult, Result, TeamHour
from deskstream.streams import topics
from deskstream.streams.admission import Gate, Record
from deskstream.streams.archive import stamp
from deskstream.streams.log import KafkaLog, kept_rulings
from deskstream.streams.windows.pending import Pending

BATCH_BYTES = 4 << 20
ROUND_SECONDS = 0.5
RETRY_SECONDS = 3
MAX_LAG_SECONDS = 60
"""A partition that lags for longer closes windows by the time of the last record read."""

log = logging.getLogger(__name__)


class KafkaRunner:
    def __init__(self, settings: Settings, store: ClickHouse, event_log: KafkaLog) -> None:
        self._settings, self._store, self._log = settings, store, event_log
        self._pipeline = Pipeline(store, bool(settings.model), needs_consent=bool(settings.server))
        self._batch: list[Record] = []
        self._batch_bytes = 0
        self._full, self._room = asyncio.Event(), asyncio.Event()
        self._turn = asyncio.Lock()
        self._owned: set[int] = set()
        self._state: dict[int, dict[str, Pending]] | None = None
        """The table, decoded, by partition. None until it has been recovered."""
        self._closed_at: dict[int, float] = {}
        self._read_until: dict[int, datetime] = {}
        self._idle_rounds = 0
        self._unresumed: set[int] = set()

    async def submit(self, events: Sequence[Event]) -> None:
        await self._log.submit(events)

    async def close_due(self) -> None:
        # Two, since the first may have begun before the broker told of the newest records.
        wanted = self._idle_rounds + 2
        while self._idle_rounds < wanted:  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    def model_busy(self) -> bool:
        return bool(self._state) and self._reviser.busy

    async def run(self, live: bool = True) -> NoReturn:
        archive, sink = self._pipeline.archive, self._pipeline.sink
        self._reviser = Reviser(self._settings, archive, sink, self.submit, live)
        app = await self._build_app()
        try:
            await app.start()
            if live:
                log.info("The worker is running")
            while not (app.should_stop or app.crashed):
                if cast(asyncio.Task[None], asyncio.current_task()).cancelling():
                    raise asyncio.CancelledError  # closing a Kafka client has swallowed it
                try:
                    async with self._turn:
                        more = await self._round(app.rebalancing)
                except Problem as problem:
                    log.warning("%s", problem)
                    self._state, more = None, False
                    await asyncio.sleep(RETRY_SECONDS)
                if not more:
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(ROUND_SECONDS):
                            await self._full.wait()
            raise Problem(f"the worker stopped: {app.crash_reason!r}; start it again")
        finally:
            self._owned = set()
            self._room.set()
            await self._reviser.close()
            await stop_quietly(app)

    async def _build_app(self) -> faust.App:
        name = topics.group_of(await asyncio.to_thread(self._store.identity))
        cluster = self._settings.cluster()
        replicas = await kafka.ensure_topics(cluster, topics.RETENTION)
        await asyncio.to_thread(self._pipeline.archive.add, await kept_rulings(self._settings))
        app = faust_app(name, cluster, replicas, self._settings.folder("faust"))
        self._table = app.Table(
            "open-windows", key_type=bytes, value_type=bytes, partitions=kafka.PARTITIONS
        )
        self._consumer = cast(Consumer, app.consumer)
        self._offsets = Offsets(cluster, name, self._consumer)
        app.agent(app.topic(topics.EVENTS, topics.FRAMES), name="windows")(self._agent)
        app.on_partitions_revoked.connect(self._on_revoked)
        app.on_partitions_assigned.connect(self._on_assigned)
        return app

    async def _agent(self, stream: faust.StreamT[bytes]) -> None:
        async for event in stream.events():
            message = event.message
            self._batch.append(Record.of(message, message.timestamp * 1000))
            self._batch_bytes += message.serialized_value_size + 200
            if self._batch_bytes >= BATCH_BYTES and self._owned:
                self._room.clear()
                self._full.set()
                await self._room.wait()

    async def _on_revoked(self, *_: Any, **__: Any) -> None:
        """Whoever owns the partitions next reads again from the committed offsets."""
        async with self._turn:
            self._owned, self._state = set(), None
            self._batch, self._batch_bytes = [], 0
            self._consumer.durable.clear()
            self._room.set()

    async def _on_assigned(self, *_: Any, **__: Any) -> None:
        assigned = self._consumer.assignment()
        self._owned = {tp.partition for tp in assigned if tp.topic == topics.EVENTS}
        self._reviser.keep_only(lambda user: _partition(user) in self._owned)

    async def _round(self, rebalancing: bool) -> bool:
        """The one place that orders the commits. True if more is waiting."""
        if not self._owned or (rebalancing and not self._state):
            self._full.clear()
            return False
        state = self._state = self._state or await self._recover()

        batch, size, idle = list(self._batch), self._batch_bytes, not self._full.is_set()
        tps = {TP(topic, n) for topic in (topics.EVENTS, topics.FRAMES) for n in self._owned}
        records, ends = await self._offsets.without_gaps(batch, tps, idle and not rebalancing)
        if records:
            events = await asyncio.to_thread(self._admitted, records)
            await self._publish(await asyncio.to_thread(self._pipeline.accept, events))
            self._notice(event for event in events if isinstance(event, Planned | Forget))
            marked = await asyncio.to_thread(self._pipeline.mark, events, _joined(state.values()))
            await self._save(marked, state)
            self._read_until |= {
                r.partition: r.arrived for r in records if r.topic == topics.EVENTS
            }
        self._offsets.advance(ends)
        if batch:
            del self._batch[: len(batch)]
            self._batch_bytes -= size
            self._full.clear()
            self._room.set()

        more = closing = False
        for now, partitions in self._clocks().items():
            due = _joined(state[partition] for partition in partitions)
            if closed := await asyncio.to_thread(self._pipeline.close, due, now):
                await self._publish(closed.results)
                await self._save(closed.state, state)
                self._notice(closed.results)
                more, closing = True, any(row.cause == "live" for row in closed.results)
            else:
                self._closed_at.update(dict.fromkeys(partitions, time.monotonic()))
                await self._resume_model_work(self._unresumed.intersection(partitions))
        if not closing:
            more |= await self._plan(state)
            more |= await self._do(self._pipeline.see, state)
        more |= await self._do(self._pipeline.tidy, state)
        self._idle_rounds += not more and all(map(self._caught_up, self._owned))
        return more

    def _admitted(self, records: Sequence[Record]) -> list[Event]:
        return [event for record in records for event in self._gate.admit(record)]

    def _read(self, state: dict[int, dict[str, Pending]]) -> dict[str, Pending]:
        """The people whose partitions have been read to their ends."""
        return _joined(state[partition] for partition in filter(self._caught_up, self._owned))

    async def _do(
        self,
        stage: Callable[[State, datetime], Closed | None],
        state: dict[int, dict[str, Pending]],
    ) -> bool:
        if done := await asyncio.to_thread(stage, self._read(state), utc_now()):
            await self._publish(done.results)
            await self._save(done.state, state)
        return done is not None

    async def _plan(self, state: dict[int, dict[str, Pending]]) -> bool:
        if plans := await asyncio.to_thread(self._pipeline.plan, self._read(state), utc_now()):
            await self.submit(plans.events)
            # The next batch must know these cards. They are published when the log returns them.
            stamp(plans.events, utc_now())
            await asyncio.to_thread(self._pipeline.accept, plans.events)
            await self._save(plans.state, state)
        return plans is not None

    def _notice(self, news: Iterable[Result | Event]) -> None:
        self._reviser.notice(new for new in news if _partition(new.user) not in self._unresumed)

    async def _resume_model_work(self, partitions: set[int]) -> None:
        """Only once the log is read, since it may hold the replies."""
        if partitions := set(filter(self._caught_up, partitions)):
            await self._reviser.resume(lambda user: _partition(user) in partitions)
            self._unresumed -= partitions

    def _caught_up(self, partition: int) -> bool:
        return self._offsets.caught_up(TP(topics.EVENTS, partition))

    def _clocks(self) -> dict[datetime, list[int]]:
        """For each partition that may close windows, the time up to which it has all records."""
        clocks: dict[datetime, list[int]] = {}
        now, long_ago = utc_now(), time.monotonic() - MAX_LAG_SECONDS
        for partition in self._owned:
            if self._caught_up(partition):
                clocks.setdefault(now, []).append(partition)
            elif self._closed_at[partition] < long_ago and partition in self._read_until:
                clocks.setdefault(self._read_until[partition], []).append(partition)
        return clocks

    async def _recover(self) -> dict[int, dict[str, Pending]]:
        """Also publishes the results that were stored, but perhaps not sent, before a failure."""
        state: dict[int, dict[str, Pending]] = {partition: {} for partition in self._owned}
        for key, value in self._table.data.items():
            if value and (partition := kafka.partition_of(key)) in state:
                state[partition][key.decode()] = msgspec.json.decode(value, type=Pending)
        people = _joined(state.values())
        self._pipeline.start_afresh()
        await self._offsets.recover()
        revocations = await asyncio.to_thread(self._pipeline.archive.rulings, Revoked)
        self._gate = Gate(self._settings.server, revocations)
        kinds: list[type[Result]] = [*SUMMARY_TYPES.values(), TeamHour, ImageAnalysisResult]
        for kind in kinds if people else ():
            after = min(pending.published for pending in people.values())
            read = self._pipeline.sink.revised_after
            while page := await asyncio.to_thread(read, kind, after, list(people)):
                await self._publish([r for r in page if r.revision > people[r.user].published])
                after = page[-1].revision
        self._closed_at = dict.fromkeys(self._owned, time.monotonic())
        self._unresumed = set(self._owned)
        return state

    async def _publish(self, results: Sequence[Result]) -> None:
        await self._log.producer.send(map(topics.record_of, results))

    async def _save(
        self, changed: Mapping[str, Pending], state: dict[int, dict[str, Pending]]
    ) -> None:
        """Assigning to the table would not tell us whether the changelog has the value."""
        values = {
            user.encode(): msgspec.json.encode(pending) if pending else None
            for user, pending in changed.items()
        }
        send = self._table.send_changelog
        receipts = [send(kafka.partition_of(k), k, v, "raw", "raw") for k, v in values.items()]
        with kafka.kafka_errors(self._settings.cluster()):
            await kafka.acknowledged(receipts)
        for user, pending in changed.items():
            key, own = user.encode(), state[_partition(user)]
            if pending:
                own[user], self._table.data[key] = pending, values[key]
            else:
                del own[user], self._table.data[key]


def _partition(user: str) -> int:
    return kafka.partition_of(user.encode())


def _joined(parts: Iterable[Mapping[str, Pending]]) -> dict[str, Pending]:
    return {user: pending for part in parts for user, pending in part.items()}
