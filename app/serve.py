"""The long-running commands: `up`, `worker` and `capture`."""

import asyncio
import contextlib
import signal
import socket
from collections.abc import AsyncIterator, Coroutine
from typing import TYPE_CHECKING, Any

from deskstream.app.home import Home
from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.ports import listen
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Submit

if TYPE_CHECKING:
    from deskstream.infra.clickhouse import ClickHouse
    from deskstream.streams.capture.service import Connect

Job = Coroutine[Any, Any, Any]


def run_agents(settings: Settings, with_capture: bool) -> None:
    from deskstream.infra.clickhouse import ClickHouse

    home = Home(settings)
    with home.hold() as port, contextlib.ExitStack() as stack:
        if port:
            raise Problem(f"deskstream is already running for {settings.home}, on port {port}")
        api = None
        if home.exclusive:
            api = stack.enter_context(listen(settings.port, "DESKSTREAM_PORT"))
        store = stack.enter_context(contextlib.closing(ClickHouse(settings)))
        _until_signalled(_agents(settings, store, api, with_capture))


def run_capture(settings: Settings) -> None:
    from deskstream.streams.capture.recorder import open_desktop
    from deskstream.streams.log import kafka_log

    @contextlib.asynccontextmanager
    async def connect() -> AsyncIterator[Submit]:
        async with kafka_log(settings.kafka) as event_log:
            yield event_log.submit

    if not settings.activitywatch_port:
        open_desktop().close()
    _until_signalled(_capture(settings, connect))


async def _capture(settings: Settings, connect: "Connect") -> None:
    from deskstream.streams.capture.service import capture

    if not settings.activitywatch_port:
        await capture(settings, connect)
        return

    from deskstream.app.watcher_api import serve_watchers
    from deskstream.streams.activitywatch.watchers import Watchers

    with listen(settings.activitywatch_port, "DESKSTREAM_ACTIVITYWATCH_PORT") as listener:
        watchers = Watchers(settings, own_capture=_has_desktop())
        await together([capture(settings, connect, watchers), serve_watchers(watchers, listener)])


def _has_desktop() -> bool:
    from deskstream.streams.capture.recorder import open_desktop

    try:
        open_desktop().close()
    except Unavailable:
        return False
    return True


async def _agents(
    settings: Settings, store: "ClickHouse", api: socket.socket | None, with_capture: bool
) -> None:
    from deskstream.app.runners import open_runner

    async with open_runner(settings, store) as runner:
        jobs: list[Job] = [runner.run()]
        if api:
            from deskstream.app.api_server import serve_api

            jobs.append(serve_api(settings, store, api, runner))
        if with_capture:
            jobs.append(_capture(settings, lambda: contextlib.nullcontext(runner.submit)))
        await together(jobs)


async def together(jobs: list[Job]) -> None:
    """If one ends, all do. They stop last to first, so capture's last events find a runner."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        ended.pop().result()
    finally:
        for task in reversed(tasks):
            task.cancel()
            await asyncio.wait([task])


def _until_signalled(job: Job) -> None:
    async def main() -> None:
        task, loop = asyncio.create_task(job), asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
        with contextlib.suppress(asyncio.CancelledError):
            await task

    asyncio.run(main())
