"""Serves the API: on loopback to the operator, and over TLS to a team's desktops."""

import asyncio
import logging
import socket
import threading
from collections.abc import Iterator
from concurrent import futures
from contextlib import ExitStack, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

from litestar.concurrency import set_asyncio_executor

from deskstream.app.api import build_api
from deskstream.app.callers import Callers
from deskstream.app.home import Home
from deskstream.app.http_server import serve_http
from deskstream.app.jobs import Job, together
from deskstream.app.operations import Operations
from deskstream.app.runners import Agents
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Unavailable
from deskstream.infra.ports import LOOPBACK, bind_address, listen
from deskstream.infra.settings import Settings, team_folder

log = logging.getLogger(__name__)


class Listeners(NamedTuple):
    operator: socket.socket | None = None
    team: socket.socket | None = None


@contextmanager
def listeners(settings: Settings) -> Iterator[Listeners]:
    with ExitStack() as stack:
        found = Listeners(stack.enter_context(listen(settings.port, "DESKSTREAM_PORT")))
        if settings.server:
            address = urlsplit(settings.server.api)
            host = settings.bind or bind_address(address.hostname or "")
            team = listen(address.port or 443, "`api` in server.json", host)
            found = found._replace(team=stack.enter_context(team))
        yield found


async def serve_api(
    settings: Settings,
    store: ClickHouse,
    on: Listeners,
    runner: Agents,
    quiet: bool = False,
) -> None:
    """Runs until cancelled."""
    loop, stopping = asyncio.get_running_loop(), threading.Event()

    def wait_for(work: Job) -> None:
        future = asyncio.run_coroutine_threadsafe(work, loop)
        while not futures.wait([future], timeout=0.2).done:
            if stopping.is_set():
                raise Unavailable("the running deskstream is stopping; run this command again")
        future.result()

    operations = Operations(
        settings,
        store,
        lambda events: wait_for(runner.submit(events)),
        lambda: wait_for(runner.close_due()),
        running=not quiet,
        model_busy=runner.model_busy,
    )
    # Requests wait for the runner, so they must not take up the threads that it needs.
    # Litestar refuses this call on a thread whose loop is running.
    await loop.run_in_executor(None, set_asyncio_executor, futures.ThreadPoolExecutor(32, "api"))

    def stop_requests() -> None:
        stopping.set()
        store.cancel_reads()

    jobs = []
    if on.team and settings.server:
        tls = team_folder(settings.home) / "tls.pem"
        jobs.append(serve_http(build_api(Callers(operations, None)), on.team, stop_requests, tls))
        log.info("Desktops reach the API at %s", settings.server.api)
    if on.operator:
        home, port = Home(settings), on.operator.getsockname()[1]
        app = build_api(Callers(operations, home.token()))
        jobs.append(serve_http(app, on.operator, stop_requests))
        home.announce(port)
        if not quiet:
            log.info("The API is at http://%s:%d. Try `deskstream status`", LOOPBACK, port)
    await together(jobs)
