"""The long-running commands: `up`, `worker`, `web` and `capture`."""

import contextlib
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from deskstream.app.home import Home
from deskstream.app.jobs import Job, together, until_signalled
from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.ports import listen
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Submit

if TYPE_CHECKING:
    from deskstream.app.api_server import Listeners
    from deskstream.infra.clickhouse import ClickHouse
    from deskstream.streams.capture.service import Connect


def run_agents(settings: Settings, with_capture: bool) -> None:
    from deskstream.app.api_server import Listeners, listeners
    from deskstream.infra.clickhouse import ClickHouse

    home = Home(settings)
    with home.hold() as port, contextlib.ExitStack() as stack:
        if port:
            raise Problem(f"deskstream is already running for {settings.home}, on port {port}")
        api = stack.enter_context(listeners(settings)) if home.exclusive else Listeners()
        store = stack.enter_context(contextlib.closing(ClickHouse(settings)))
        until_signalled(_agents(settings, store, api, with_capture))


def run_web(settings: Settings) -> None:
    from deskstream.app.api_server import listeners, serve_api
    from deskstream.app.runners import OtherWorkers
    from deskstream.infra.clickhouse import ClickHouse
    from deskstream.streams.log import kafka_log

    async def serve() -> None:
        async with kafka_log(settings) as event_log:
            workers = OtherWorkers(event_log, store)
            await together([serve_api(settings, store, api, workers), *_metrics(settings, store)])

    if Home(settings).exclusive:
        raise Problem("`web` needs DESKSTREAM_CLICKHOUSE; with no server, `worker` serves the API")
    with listeners(settings) as api, contextlib.closing(ClickHouse(settings)) as store:
        until_signalled(serve())


def run_capture(settings: Settings) -> None:
    from deskstream.streams.capture.platforms import open_desktop
    from deskstream.streams.log import kafka_log

    @contextlib.asynccontextmanager
    async def connect() -> AsyncIterator[Submit]:
        async with kafka_log(settings) as event_log:
            yield event_log.submit

    if not settings.activitywatch_port:
        open_desktop().close()
    until_signalled(_capture(settings, connect))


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
    from deskstream.streams.capture.platforms import open_desktop

    try:
        open_desktop().close()
    except Unavailable:
        return False
    return True


async def _agents(
    settings: Settings, store: "ClickHouse", api: "Listeners", with_capture: bool
) -> None:
    from deskstream.app.api_server import serve_api
    from deskstream.app.retention import keep_sweeping
    from deskstream.app.runners import open_runner

    async with open_runner(settings, store) as runner:
        jobs: list[Job] = [runner.run(), keep_sweeping(settings, store), *_metrics(settings, store)]
        if any(api):
            jobs.append(serve_api(settings, store, api, runner))
        if with_capture:
            jobs.append(_capture(settings, lambda: contextlib.nullcontext(runner.submit)))
        await together(jobs)


def _metrics(settings: Settings, store: "ClickHouse") -> list[Job]:
    if not settings.metrics:
        return []
    from deskstream.app.metrics import serve_metrics

    return [serve_metrics(settings, store)]
