"""The agents and the API, on another thread, for as long as one command needs them."""

import asyncio
from collections.abc import Iterator
from contextlib import closing, contextmanager

from anyio.from_thread import start_blocking_portal

from deskstream.app.api.server import Listeners, serve_api
from deskstream.app.jobs import together
from deskstream.app.runners import open_runner
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.ports import listen
from deskstream.infra.settings import Settings


@contextmanager
def agents_meanwhile(settings: Settings, live: bool) -> Iterator[int]:
    """Gives the API's port. The caller must hold the home folder's lock."""
    with (
        closing(ClickHouse(settings)) as store,
        listen(0, "") as listener,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(open_runner(settings, store)) as runner,
    ):

        async def start() -> asyncio.Task[None]:
            jobs = [
                runner.run(live),
                serve_api(settings, store, Listeners(listener), runner, ready=None),
            ]
            running = asyncio.create_task(together(jobs))
            running.add_done_callback(lambda _: listener.close())  # or callers would wait for ever
            return running

        async def stop() -> None:
            task.cancel()
            await asyncio.wait([task])
            if not task.cancelled():
                task.result()

        port = listener.getsockname()[1]
        task = portal.call(start)
        try:
            yield port
        finally:
            portal.call(stop)
