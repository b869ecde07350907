"""An icon that shows whether capture records, with a menu to pause it."""

import asyncio
import logging
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from deskstream.streams.capture.control import Control

RETRY_SECONDS = 60

log = logging.getLogger(__name__)


async def show_tray(control: "Control") -> None:
    """Runs until cancelled. Capture does not depend on it, so no failure leaves it."""
    told = False
    while True:
        try:
            if sys.platform == "linux":
                from deskstream.streams.capture.tray.status_notifier import show
            else:
                from deskstream.streams.capture.tray.child import show
            await show(control)
        except Exception as error:  # the bus's library has no common base for its failures
            if not told:
                log.info("There is no tray icon: %s", str(error) or type(error).__name__)
            told = True
        await asyncio.sleep(RETRY_SECONDS)
