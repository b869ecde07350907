"""The long-running commands: `up`, `worker` and `capture`."""

import asyncio
import contextlib
import signal
import socket
from collections.abc import AsyncIterator, Coroutine
from typing import TYPE_CHECKING, Any

from deskstream.app.home import Home
from deskstream.infra.errors import Problem
from deskstream.infra.ports import listen
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Submit

if TYPE_CHECKING:
    from deskstream.infra.clickhouse import ClickHouse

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
    from deskstream.streams.capture.service import capture
    from deskstream.streams.log import kafka_log

    @contextlib.asynccontextmanager
    async def connect() -> AsyncIterator[Submit]:
        async with kafka_log(settings.kafka) as event_log:
            yield event_log.submit

    open_desktop().close()
    _until_signalled(capture(settings, connect))


async def _agents(
    settings: Settings, store: "ClickHouse", api: socket.socket | None, with_capture: bool
) -> None:
    from deskstream.app.runners import open_runner

    async with contextlib.AsyncExitStack() as stack:
        runner = await stack.enter_async_context(open_runner(settings, store))
        submit = runner.submit
        jobs: list[Job] = [runner.run()]
        if api:
            from deskstream.app.api_server import serve_api

            jobs.append(serve_api(settings, store, api, runner))
        if with_capture:
            from deskstream.streams.capture.service import capture

            jobs.append(capture(settings, lambda: contextlib.nullcontext(submit)))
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
