"""Runs a process's jobs side by side, until one ends or a signal comes."""

import asyncio
import contextlib
import signal
from collections.abc import Coroutine
from typing import Any

Job = Coroutine[Any, Any, Any]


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


def until_signalled(job: Job) -> None:
    async def main() -> None:
        task, loop = asyncio.create_task(job), asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
        with contextlib.suppress(asyncio.CancelledError):
            await task

    asyncio.run(main())
