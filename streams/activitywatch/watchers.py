"""Takes what ActivityWatch's watchers report about this desktop, and feeds the spool.

They report as this desktop's device, so that idle time overrides focus whoever saw it. While our
own capture records, it alone measures time, and they only add tabs and files to its windows.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import NoReturn

from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Event
from deskstream.schemas.fields import utc_now
from deskstream.streams.activitywatch.buckets import AFK, NEEDED_FIELD, WINDOW, to_reading
from deskstream.streams.activitywatch.convert import as_event
from deskstream.streams.activitywatch.live import Live
from deskstream.streams.activitywatch.muting import Muting
from deskstream.streams.capture.control import Control
from deskstream.streams.privacy import Privacy

FLUSH_SECONDS = 5
"""Every zone's 2-minute boundaries fall on a multiple of this."""

log = logging.getLogger(__name__)


class Watchers:
    def __init__(self, settings: Settings, own_capture: bool) -> None:
        self._settings = settings
        self._control = Control(settings)
        self._device = self._control.device()
        self._privacy = Privacy(settings.exclude)
        self._muting = Muting(self._control, own_capture)
        self.live = Live(self._privacy)
        self.own_capture = own_capture
        self.on_recorded: Callable[[Sequence[Event]], None] = lambda events: None

    def report(self, bucket_id: str, events: Sequence[bytes], pulse: timedelta) -> None:
        """Keeps the good events, and then raises for the first bad one."""
        now, problems = utc_now(), []
        self._privacy.exclude(self._control.limits.current().exclude)
        muted, paused = self._muting.check(now), self._control.paused()
        for index, event in enumerate(events):
            kind = self.live.type_of(bucket_id, event)
            if kind not in NEEDED_FIELD or (muted and kind in (WINDOW, AFK)):
                return
            try:
                reading = to_reading(event, kind, now)
            except Problem as problem:
                problems.append(f"event {index}: {problem}")
                continue
            # Closing a gap would carry such a window's title out of the muted time.
            if kind == WINDOW and self._muting.covers(*reading[:2]):
                continue
            # A private tab may still be showing when the pause ends.
            if not paused or reading[2].incognito:
                self.live.hear(bucket_id, reading, pulse, now)
        if problems:
            raise Problem(problems[0])

    async def run(self) -> NoReturn:
        try:
            while True:
                self._muting.check(utc_now())
                await asyncio.sleep(1.005 - time.time() % 1)
                # A second after a boundary: most of its reports are in, and its window is open.
                if int(time.time()) % FLUSH_SECONDS == 1:
                    self._flush()
        finally:
            self._flush(last=True)

    def _flush(self, last: bool = False) -> None:
        now = utc_now()
        self._muting.check(now)
        if not (new := self.live.take(now, self._muting.spans, last)):
            return
        source = {
            "user": self._settings.user,
            "device": self._device,
            "timezone": self._settings.zone(),
            "language": self._settings.language,
        }
        events: list[Event] = []
        for stretch in new:
            try:
                events.append(as_event(stretch, source, self._privacy, now))
            except Problem as problem:
                log.warning("A watcher's time from %s is left out: %s", stretch[0], problem)
        self._control.spool.put(events)
        self.on_recorded(events)
