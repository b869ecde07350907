"""Chooses the runner that the settings ask for."""

import asyncio
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, NoReturn, Protocol

from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Event

if TYPE_CHECKING:
    from deskstream.streams.log import KafkaLog


class Agents(Protocol):
    async def submit(self, events: Sequence[Event]) -> None:
        """Returns once the log has them."""

    async def close_due(self) -> None:
        """Returns once rules have written every window that has ended."""

    def model_busy(self) -> bool: ...


class Runner(Agents, Protocol):
    async def run(self, live: bool = True) -> NoReturn:
        """Unless `live`, the model is asked for replays only."""


class OtherWorkers:
    """The agents, as a process that runs none sees them."""

    def __init__(self, event_log: "KafkaLog", store: ClickHouse) -> None:
        self._log, self._store = event_log, store

    async def submit(self, events: Sequence[Event]) -> None:
        await self._log.submit(events)

    async def close_due(self) -> None:
        await self._log.wait_until_read(await asyncio.to_thread(self._store.identity))

    def model_busy(self) -> bool:
        return False


@asynccontextmanager
async def open_runner(settings: Settings, store: ClickHouse) -> AsyncIterator[Runner]:
    if settings.kafka:
        if not (sys.modules.get("faust") or find_spec("faust")):  # once loaded, it has no spec
            raise Problem(
                "a worker needs Faust, which does not run on Windows; join a team with"
                " `deskstream join`, or unset DESKSTREAM_KAFKA and set DESKSTREAM_CLICKHOUSE"
            )
        from deskstream.agents.runners.kafka import KafkaRunner
        from deskstream.streams.log import kafka_log

        async with kafka_log(settings) as event_log:
            yield KafkaRunner(settings, store, event_log)
    else:
        from deskstream.agents.runners.embedded import EmbeddedRunner

        yield EmbeddedRunner(settings, store)
