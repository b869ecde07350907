"""Gives a command the operations: a running server's, or its own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from deskstream.app.client import Client
from deskstream.app.home import Home
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Event

if TYPE_CHECKING:
    from deskstream.app.operations import Operations

Append = Callable[[Sequence[Event]], None]


@contextmanager
def connect(settings: Settings) -> Iterator["Client | Operations"]:
    home = Home(settings)
    with home.hold() as port:
        if port:
            yield Client(port, home.token())
        else:
            with _own_operations(settings) as operations:
                yield operations


@contextmanager
def event_writer(settings: Settings) -> Iterator[Append]:
    """On leaving, the events are summarised (embedded) or acknowledged (Kafka)."""
    if settings.kafka:
        with _kafka_writer(settings) as append:
            yield append
    else:
        with connect(settings) as operations:
            yield lambda events: operations.submit(settings.user, events)
            operations.settle(settings.user)


@contextmanager
def _own_operations(settings: Settings) -> Iterator["Operations"]:
    import asyncio

    from deskstream.agents.runners.embedded import EmbeddedRunner
    from deskstream.app.operations import Operations
    from deskstream.infra.clickhouse import ClickHouse

    with closing(ClickHouse(settings)) as store:
        if settings.kafka:

            def append(events: Sequence[Event]) -> None:
                with _kafka_writer(settings) as write:
                    write(events)

            yield Operations(settings, store, append, lambda: None)
            return
        with asyncio.Runner() as loop:
            runner = EmbeddedRunner(settings, store)
            loop.run(runner.close_due())  # windows end while nothing is running
            yield Operations(
                settings,
                store,
                lambda events: loop.run(runner.submit(events)),
                lambda: loop.run(runner.settle()),
            )


@contextmanager
def _kafka_writer(settings: Settings) -> Iterator[Append]:
    import asyncio

    from deskstream.streams.log import kafka_log

    with asyncio.Runner() as loop:
        stack = AsyncExitStack()
        try:
            log = loop.run(stack.enter_async_context(kafka_log(settings.kafka)))
            yield lambda events: loop.run(log.submit(events))
        finally:
            loop.run(stack.aclose())
