"""Chooses the runner that the settings ask for."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import NoReturn, Protocol

from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Event


class Runner(Protocol):
    async def submit(self, events: Sequence[Event]) -> None:
        """Returns once the log has them."""

    async def close_due(self) -> None:
        """Returns once rules have written every window that has ended."""

    async def run(self, live: bool = True) -> NoReturn:
        """Unless `live`, the model is asked for replays only."""

    def model_busy(self) -> bool: ...


@asynccontextmanager
async def open_runner(settings: Settings, store: ClickHouse) -> AsyncIterator[Runner]:
    if settings.kafka:
        from deskstream.agents.runners.kafka import KafkaRunner
        from deskstream.streams.log import kafka_log

        async with kafka_log(settings.kafka) as event_log:
            yield KafkaRunner(settings, store, event_log)
    else:
        from deskstream.agents.runners.embedded import EmbeddedRunner

        yield EmbeddedRunner(settings, store)
