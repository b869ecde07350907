"""Serves the API: on loopback with the page, and over TLS to a team's desktops."""

import asyncio
import logging
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from litestar.concurrency import set_asyncio_executor

from deskstream.app.api.build import build_api
from deskstream.app.api.callers import Owner, Teammates
from deskstream.app.api.origin import own_origin_only
from deskstream.app.client import Client
from deskstream.app.home import Home
from deskstream.app.http_server import serve_http
from deskstream.app.jobs import Job, together
from deskstream.infra.errors import Unavailable
from deskstream.infra.ports import LOOPBACK, bind_address, listen
from deskstream.infra.settings import Settings, team_folder
from deskstream.infra.team import Membership

if TYPE_CHECKING:
    from deskstream.app.operations import Operations
    from deskstream.app.runners import Agents
    from deskstream.infra.clickhouse import ClickHouse

PAUSE_SECONDS = 5

Ready = Callable[[int], None]
"""Is given the port, once links to the page can be made."""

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
    settings: Settings, store: "ClickHouse", on: Listeners, runner: "Agents", ready: Ready | None
) -> None:
    """Runs until cancelled. With nobody to tell that it is `ready`, it serves one command."""
    from deskstream.app.operations import Operations
    from deskstream.app.search.passages import keep_embedding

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
        running=bool(ready),
        model_busy=runner.model_busy,
        stopping=stopping.is_set,
    )
    await _use_own_threads()

    def stop_requests() -> None:
        stopping.set()
        store.cancel_reads()

    jobs: list[Job] = [keep_embedding(settings, store)] if ready else []
    if on.team and settings.server:
        host = urlsplit(settings.server.api).hostname or ""
        app = own_origin_only(build_api(Teammates(operations), stopping), [host])
        jobs.append(serve_http(app, on.team, stop_requests, team_folder(settings.home) / "tls.pem"))
        log.info("Desktops reach the API at %s", settings.server.api)
    if on.operator:
        jobs.append(_serve_owner(settings, operations, on.operator, stopping, stop_requests, ready))
    await together(jobs)


async def serve_member(
    settings: Settings, own: Membership, listener: socket.socket, ready: Ready
) -> None:
    """A browser does not trust the team's certificate, and actions must run on this desktop."""
    stopping, team = threading.Event(), Client(own.api, own.token, own.ca)
    await _use_own_threads()
    await _serve_owner(settings, team, listener, stopping, stopping.set, ready)


async def _serve_owner(
    settings: Settings,
    operations: "Client | Operations",
    listener: socket.socket,
    stopping: threading.Event,
    stop: Callable[[], None],
    ready: Ready | None,
) -> None:
    home, port = Home(settings), listener.getsockname()[1]
    app = build_api(Owner(settings, operations, home.token()), stopping)
    home.announce(port)
    if ready:
        threading.Thread(target=ready, args=[port], daemon=True).start()

    def end() -> None:
        app.state.replayer.stop(PAUSE_SECONDS)  # or the next start would go on spending on it
        stop()

    await serve_http(own_origin_only(app, [LOOPBACK, "localhost"]), listener, end)


async def _use_own_threads() -> None:
    """Requests wait for the runner, so they must not take up the threads that it needs."""
    # Litestar refuses this call on a thread whose loop is running.
    await asyncio.get_running_loop().run_in_executor(
        None, set_asyncio_executor, futures.ThreadPoolExecutor(32, "api")
    )
