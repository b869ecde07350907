"""Gives a command the operations: a running server's, or its own."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from deskstream.app.client import Client
from deskstream.app.home import Home
from deskstream.app.terminal import warn
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Event

if TYPE_CHECKING:
    from anyio.from_thread import BlockingPortal

    from deskstream.app.operations import Operations
    from deskstream.streams.log import KafkaLog

Append = Callable[[Sequence[Event]], None]


@contextmanager
def connect(settings: Settings) -> Iterator["Client | Operations"]:
    if own := settings.membership:
        yield Client(own.api, own.token, own.ca)
        return
    home = Home(settings)
    with home.hold() as port:
        if port:
            yield Client.local(port, home.token())
        else:
            with _own_operations(settings) as operations:
                yield operations


@contextmanager
def connect_to_agents(settings: Settings, *, live: bool) -> Iterator["Client | Operations"]:
    """For long work. If nothing holds the store, this runs the agents and the API meanwhile."""
    home = Home(settings)
    with ExitStack() as stack:
        if settings.membership or not home.exclusive:
            yield stack.enter_context(connect(settings))
        elif port := stack.enter_context(home.hold()):
            yield Client.local(port, home.token())
        else:
            from deskstream.app.background import agents_meanwhile

            yield Client.local(stack.enter_context(agents_meanwhile(settings, live)), home.token())


def connect_to_log(settings: Settings) -> AbstractContextManager["Client | Operations"]:
    """For a command that has to see the effect of what it appends. On Kafka, that takes agents."""
    return connect_to_agents(settings, live=False) if settings.kafka else connect(settings)


@contextmanager
def event_writer(settings: Settings) -> Iterator[Append]:
    """On leaving, rules have summarised the events (embedded), or Kafka has acknowledged them."""
    if own := settings.membership:
        from deskstream.streams.privacy import allowed_out

        with connect(settings) as operations:
            yield lambda events: operations.submit(own.user, [*allowed_out(events, own.sends)])
    elif settings.kafka:
        with closing(_KafkaWriter(settings)) as writer:
            writer.append([])  # a broker that is away is named before any file is read
            yield writer.append
    else:
        with connect(settings) as operations:
            yield lambda events: operations.submit(settings.user, events)
            operations.settle(settings.user)


def wait_for_model(settings: Settings) -> None:
    """If no running process will have the model revise the new windows, this one does."""
    if settings.kafka or not settings.model:
        return
    with connect(settings) as operations:
        status = operations.status(settings.user)
    if status.running or not status.awaiting_model:
        return
    warn(f"Rules have written every window. Asking {settings.model} about {status.awaiting_model}")
    with connect_to_agents(settings, live=True) as operations:
        while operations.status(settings.user).model_busy:
            time.sleep(0.2)
        if left := operations.status(settings.user).awaiting_model:
            warn(f"{left} windows still wait for the model, and `deskstream up` will revise them")


@contextmanager
def _own_operations(settings: Settings) -> Iterator["Operations"]:
    import asyncio

    from deskstream.agents.runners.embedded import EmbeddedRunner
    from deskstream.app.operations import Operations
    from deskstream.infra.clickhouse import ClickHouse

    with closing(ClickHouse(settings)) as store:
        if settings.kafka:
            with closing(_KafkaWriter(settings)) as writer:

                def settle() -> None:
                    if settings.clickhouse:  # or else no worker can run while we hold the store
                        writer.wait_until_read(store.identity())

                yield Operations(settings, store, writer.append, settle)
            return
        with asyncio.Runner() as loop:
            runner = EmbeddedRunner(settings, store)
            loop.run(runner.close_due())  # windows end while nothing is running
            yield Operations(
                settings,
                store,
                lambda events: loop.run(runner.submit(events)),
                lambda: loop.run(runner.close_due()),
            )


class _KafkaWriter(ExitStack):
    """Connects when it is first used, since most commands only read."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._open: tuple[BlockingPortal, KafkaLog] | None = None

    def append(self, events: Sequence[Event]) -> None:
        if not self._open:
            from anyio.from_thread import start_blocking_portal

            from deskstream.streams.log import kafka_log

            portal = self.enter_context(start_blocking_portal())
            opening = portal.wrap_async_context_manager(kafka_log(self._settings))
            self._open = portal, self.enter_context(opening)
        portal, log = self._open
        portal.call(log.submit, events)

    def wait_until_read(self, store_identity: str) -> None:
        if self._open:
            portal, log = self._open
            portal.call(log.wait_until_read, store_identity)
