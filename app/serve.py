"""The long-running commands: `up`, `open`, `worker`, `web` and `capture`."""

import contextlib
from collections.abc import AsyncIterator, Iterator
from functools import partial
from typing import TYPE_CHECKING

from deskstream.app.home import Home
from deskstream.app.jobs import Job, together, until_signalled
from deskstream.app.opening import announce, open_page
from deskstream.app.terminal import warn
from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.ports import listen
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Submit

if TYPE_CHECKING:
    from deskstream.app.api.server import Listeners, Ready
    from deskstream.infra.clickhouse import ClickHouse
    from deskstream.streams.capture.service import Connect


def run_agents(settings: Settings, with_capture: bool, ready: "Ready | None" = None) -> None:
    from deskstream.app.api.server import Listeners, listeners
    from deskstream.infra.clickhouse import ClickHouse

    with _alone(settings), contextlib.ExitStack() as stack:
        serves = Home(settings).exclusive or with_capture
        api = stack.enter_context(listeners(settings)) if serves else Listeners()
        store = stack.enter_context(contextlib.closing(ClickHouse(settings)))
        ready = ready or partial(announce, settings)
        until_signalled(_agents(settings, store, api, with_capture, ready))


def run_member(settings: Settings, with_capture: bool, ready: "Ready | None" = None) -> None:
    from deskstream.app.api.server import serve_member

    assert settings.membership
    with _alone(settings), listen(settings.port, "DESKSTREAM_PORT") as listener:
        jobs = [_capture_to_kafka(settings)] if with_capture else []
        ready = ready or partial(announce, settings)
        page = serve_member(settings, settings.membership, listener, ready)
        until_signalled(together([page, *jobs]))


def run_web(settings: Settings, ready: "Ready | None" = None) -> None:
    from deskstream.app.api.server import listeners, serve_api
    from deskstream.app.runners import OtherWorkers
    from deskstream.infra.clickhouse import ClickHouse
    from deskstream.streams.log import kafka_log

    async def serve() -> None:
        async with kafka_log(settings) as event_log:
            workers, told = OtherWorkers(event_log, store), ready or partial(announce, settings)
            serving = serve_api(settings, store, api, workers, told)
            await together([serving, *_metrics(settings, store)])

    if Home(settings).exclusive:
        raise Problem("`web` needs DESKSTREAM_CLICKHOUSE; with no server, `worker` serves the API")
    with listeners(settings) as api, contextlib.closing(ClickHouse(settings)) as store:
        until_signalled(serve())


def run_page(settings: Settings, browser: bool) -> None:
    def ready(port: int) -> None:
        open_page(settings, port, browser)
        warn("Serving the page until Ctrl-C. Nothing is being recorded")

    home = Home(settings)
    if port := home.served_on():
        open_page(settings, port, browser)
    elif settings.membership:
        run_member(settings, False, ready)
    elif home.exclusive:
        run_agents(settings, False, ready)
    else:
        run_web(settings, ready)


def run_capture(settings: Settings) -> None:
    until_signalled(_capture_to_kafka(settings))


@contextlib.contextmanager
def _alone(settings: Settings) -> Iterator[None]:
    with Home(settings).hold() as port:
        if port:
            raise Problem(f"deskstream is already running for {settings.home}, on port {port}")
        yield


def _capture_to_kafka(settings: Settings) -> Job:
    from deskstream.streams.capture.platforms import open_desktop
    from deskstream.streams.log import kafka_log

    @contextlib.asynccontextmanager
    async def connect() -> AsyncIterator[Submit]:
        async with kafka_log(settings) as event_log:
            yield event_log.submit

    if not settings.activitywatch_port:
        open_desktop().close()
    return _capture(settings, connect)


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
    settings: Settings, store: "ClickHouse", api: "Listeners", with_capture: bool, ready: "Ready"
) -> None:
    from deskstream.app.api.server import serve_api
    from deskstream.app.retention import keep_sweeping
    from deskstream.app.runners import open_runner

    async with open_runner(settings, store) as runner:
        jobs: list[Job] = [runner.run(), keep_sweeping(settings, store), *_metrics(settings, store)]
        if any(api):
            jobs.append(serve_api(settings, store, api, runner, ready))
        if with_capture:
            jobs.append(_capture(settings, lambda: contextlib.nullcontext(runner.submit)))
        await together(jobs)


def _metrics(settings: Settings, store: "ClickHouse") -> list[Job]:
    if not settings.metrics:
        return []
    from deskstream.app.metrics import serve_metrics

    return [serve_metrics(settings, store)]
