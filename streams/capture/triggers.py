"""Decides, once a second, whether to look at the screen, and why. No I/O."""

from collections.abc import Iterable

from deskstream.schemas.events import Trigger
from deskstream.streams.capture.desktop import Sample, Window

SETTLED = 0.7
"""Seconds with no typing or scrolling."""
MAX_WAIT = 10
"""Samples for which steady typing or scrolling can put a look off."""
MAX_INTERVAL = 10
BREAK = 60
"""Input after so many seconds with none is a return."""


class Triggers:
    def __init__(self) -> None:
        self.cause: Trigger = "focus"
        """Why the next reading is made."""
        self._window: Window | None = None
        self._apps: set[str] | None = None
        self._absent = False
        self._interval = self._countdown = 1

    def notice_apps(self, windows: Iterable[Window]) -> None:
        before, self._apps = self._apps, {window.app for window in windows}
        if before is not None and before != self._apps:
            self._raise("app_start" if self._apps - before else "app_exit")

    def hold(self) -> None:
        """For a sample in which nothing may be looked at."""
        self._window = None

    def is_due(self, sample: Sample) -> bool:
        before, self._window = self._window, sample.window
        absent = sample.idle_seconds >= BREAK
        if self._absent and not absent:
            self._raise("return")
        self._absent = absent
        if before != sample.window:
            self._raise("focus")
            # The window before may have been private, and may not be painted over yet.
            if not before or before.id != sample.window.id:
                return False
        if sample.idle_seconds < 1:
            self._interval, self._countdown = 1, min(1, self._countdown)
        self._countdown -= 1
        at_work = not sample.inputs or sample.inputs.keys or sample.inputs.scrolls
        busy = at_work and sample.idle_seconds < SETTLED
        return self._countdown <= (-MAX_WAIT if busy else 0)

    def looked(self, changed: bool, read: bool) -> None:
        """A still screen is looked at less and less often."""
        self._countdown = self._interval = 1 if changed else min(2 * self._interval, MAX_INTERVAL)
        if read:
            self.cause = "timer"

    def _raise(self, cause: Trigger) -> None:
        if self.cause == "timer" or cause != "focus":
            self.cause = cause
        self._interval, self._countdown = 1, min(1, self._countdown)
