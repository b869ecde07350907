"""Serves the API beside a runner, from the process that holds the store."""

import asyncio
import logging
import socket
import threading
from collections.abc import Awaitable
from concurrent import futures

from litestar.concurrency import set_asyncio_executor

from deskstream.app.api import build_api
from deskstream.app.home import Home
from deskstream.app.http_server import serve_http
from deskstream.app.operations import Operations
from deskstream.app.runners import Runner
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.errors import Unavailable
from deskstream.infra.ports import LOOPBACK
from deskstream.infra.settings import Settings

log = logging.getLogger(__name__)


async def serve_api(
    settings: Settings,
    store: ClickHouse,
    listener: socket.socket,
    runner: Runner,
    quiet: bool = False,
) -> None:
    """Runs until cancelled."""
    loop, stopping = asyncio.get_running_loop(), threading.Event()

    def wait_for(work: Awaitable[None]) -> None:
        future = asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, None), loop)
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
    await loop.run_in_executor(None, set_asyncio_executor, futures.ThreadPoolExecutor(16, "api"))
    home, port = Home(settings), listener.getsockname()[1]
    app = build_api(operations, home.token())
    home.announce(port)
    if not quiet:
        log.info("The API is at http://%s:%d. Try `deskstream status`", LOOPBACK, port)

    def stop_requests() -> None:
        stopping.set()
        store.cancel_reads()

    await serve_http(app, listener, stop_requests)
