"""What the tray says and offers, on every platform."""

import asyncio
import contextlib
import logging
import textwrap
from collections.abc import AsyncIterator
from datetime import timedelta
from typing import NamedTuple

from deskstream.schemas.fields import FOREVER, utc_now
from deskstream.streams.capture.control import Control

POLL_SECONDS = 2
MAX_LABEL = 100
"""Windows takes 127 characters in a tooltip."""
RESUME = "Resume"
PAUSES = {
    "Pause for 15 minutes": timedelta(minutes=15),
    "Pause for an hour": timedelta(hours=1),
    "Pause until resumed": None,
}

log = logging.getLogger(__name__)


class View(NamedTuple):
    state: str
    label: str
    menu: tuple[tuple[str, bool], ...]
    """Each entry's text, and whether it can be chosen."""


class Tray:
    def __init__(self, control: Control) -> None:
        self._control = control
        self._chosen = asyncio.Event()

    def view(self) -> View:
        try:
            found = self._control.state()
            state, detail = str(found.state), found.detail.replace("`resume`", "resumed")
        except (OSError, ValueError) as error:
            state, detail = "unavailable", f"its state cannot be read ({error})"
        label = (" " if state == "paused" else ": ").join(filter(None, [state.title(), detail]))
        label = textwrap.shorten(label, MAX_LABEL, placeholder="…")
        pauses = ((pause, True) for pause in PAUSES)
        return View(state, label, ((label, False), *pauses, (RESUME, state == "paused")))

    async def changes(self, shown: View | None = None) -> AsyncIterator[View]:
        while True:
            self._chosen.clear()
            if (view := self.view()) != shown:
                yield (shown := view)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._chosen.wait()

    def choose(self, entry: str) -> None:
        try:
            if entry == RESUME:
                self._control.resume()
            elif entry in PAUSES:
                length = PAUSES[entry]
                self._control.pause(utc_now() + length if length else FOREVER)
        except OSError as error:
            log.warning("%s failed: %s", entry, error)
        self._chosen.set()
