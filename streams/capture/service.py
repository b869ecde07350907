"""Records this desktop and ships its spool, side by side, so that neither waits for the other."""

import asyncio
import contextlib
import logging
import threading
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from filelock import FileLock, Timeout

from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.settings import Settings, load_settings
from deskstream.schemas.events import Event, Submit
from deskstream.schemas.fields import utc_now
from deskstream.streams.activitywatch.watchers import Watchers
from deskstream.streams.capture.control import Control
from deskstream.streams.capture.notifications import record_notifications
from deskstream.streams.capture.portal import read_through_portal
from deskstream.streams.capture.recorder import Recorder
from deskstream.streams.capture.tray import show_tray
from deskstream.streams.intake import read_batch
from deskstream.streams.privacy import allowed_out

SHIP_SECONDS = 1
RETRY_SECONDS = 10
LAST_SHIPMENT_SECONDS = 5

log = logging.getLogger(__name__)

Connect = Callable[[], AbstractAsyncContextManager[Submit]]


async def capture(settings: Settings, connect: Connect, watchers: Watchers | None = None) -> None:
    """Runs until cancelled."""
    control = Control(settings)
    try:
        lock = FileLock(control.folder / "lock", blocking=False).acquire()
    except Timeout:
        raise Problem(f"capture is already running for {settings.home}") from None

    def events_in(lines: bytes) -> list[Event]:
        events = read_batch(lines, settings.user, utc_now(), "spool")
        events = list(watchers.live.enrich(events)) if watchers else events
        # Read afresh, so that a narrower choice also holds for what is already waiting.
        membership = settings.membership and load_settings().membership
        if settings.membership and not membership:
            raise Problem("this desktop has left its team")
        return list(allowed_out(events, membership.sends)) if membership else events

    async def ship(keep_on: bool) -> None:
        async with connect() as submit:
            while True:
                await control.spool.ship(lambda lines: submit(events_in(lines)))
                if not keep_on:
                    return
                await asyncio.sleep(SHIP_SECONDS - (time.time() - 0.1) % SHIP_SECONDS)

    async def keep_shipping() -> None:
        while True:
            try:
                await ship(keep_on=True)
            except Problem as problem:
                log.warning("Events wait in the spool: %s", problem)
                await asyncio.sleep(RETRY_SECONDS)

    with lock:
        control.spool.clear_drafts()
        stop = threading.Event()
        recording = asyncio.ensure_future(asyncio.to_thread(Recorder(settings, control).run, stop))
        others = [asyncio.ensure_future(keep_shipping())]
        if settings.tray:
            others.append(asyncio.ensure_future(show_tray(control)))
        if watchers and settings.area == "screen" and not watchers.own_capture:
            others.append(asyncio.ensure_future(read_through_portal(settings, control, watchers)))
        if watchers:
            others.append(asyncio.ensure_future(watchers.run()))
        if settings.notifications:
            others.append(asyncio.ensure_future(record_notifications(settings, control)))
        try:
            ended, _ = await asyncio.wait([recording, *others], return_when="FIRST_COMPLETED")
            ended.pop().result()
        finally:
            stop.set()
            for task in others:
                task.cancel()
            await asyncio.wait([recording, *others])
            with contextlib.suppress(Unavailable, TimeoutError):
                await asyncio.wait_for(ship(keep_on=False), LAST_SHIPMENT_SECONDS)
