"""Runs a process's jobs side by side, until one ends or a signal comes."""

import asyncio
import contextlib
import logging
import os
import signal
import threading
from collections.abc import Coroutine
from typing import Any

Job = Coroutine[Any, Any, Any]

PATIENCE_SECONDS = 12
"""For one job to stop. Kafka's client and `asyncio.wait_for` can each swallow a cancellation."""
STOP_SECONDS = 28
"""For the whole process. Kubernetes kills at 30."""

log = logging.getLogger(__name__)


async def together(jobs: list[Job]) -> None:
    """If one ends, all do. They stop last to first, so capture's last events find a runner."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        ended.pop().result()
    finally:
        for task in reversed(tasks):
            while task.cancel():
                await asyncio.wait([task], timeout=PATIENCE_SECONDS)


def until_signalled(job: Job) -> None:
    async def main() -> None:
        task, loop = asyncio.create_task(job), asyncio.get_running_loop()

        def stop(*_: object) -> None:
            deadline = threading.Timer(STOP_SECONDS, _leave)
            deadline.daemon = True
            deadline.start()
            if not task.done():
                loop.call_soon_threadsafe(task.cancel)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
        with contextlib.suppress(asyncio.CancelledError):
            await task

    asyncio.run(main())


def _leave() -> None:
    """Faust's threads can outlast a broker that is away. This is as safe as any crash."""
    log.warning("Stopped without waiting further. The next start redoes what was under way")
    os._exit(0)
