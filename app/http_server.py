"""Runs an HTTP app as one of a process's several jobs."""

import asyncio
import contextlib
import socket
from collections.abc import Callable, Iterator
from pathlib import Path

import uvicorn
from litestar.types import ASGIApp

LAST_REQUESTS_SECONDS = 5


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the process has more to stop than this


async def serve_http(
    app: ASGIApp,
    listener: socket.socket,
    stopping: Callable[[], None] = lambda: None,
    tls: Path | None = None,
) -> None:
    """Runs until cancelled, and then answers the requests that are under way."""
    server = _Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            ssl_certfile=tls,
        )
    )
    serving = asyncio.create_task(server.serve([listener]))
    try:
        await asyncio.shield(serving)
    finally:
        server.should_exit = True
        await asyncio.to_thread(stopping)
        await asyncio.wait([serving], timeout=LAST_REQUESTS_SECONDS)
