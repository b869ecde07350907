"""Turns pictures into screen events, on a thread of its own, so that focus time stays exact."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

from deskstream.infra.settings import Settings
from deskstream.schemas.events import Frame, Screen
from deskstream.streams.capture.desktop import Pixels
from deskstream.streams.capture.keyframes import Keyframes
from deskstream.streams.capture.reading.lines import Line
from deskstream.streams.privacy import Privacy

if TYPE_CHECKING:
    from deskstream.streams.capture.reading.ocr import Ocr

MAX_LINES = 600
MAX_LINE = 300
MAX_TEXT = 40_000
SAVED_SECONDS = 5
"""The CPU time that a quiet spell can save up."""

log = logging.getLogger(__name__)


class Budget:
    def __init__(self, share: float, now: float) -> None:
        self._share, self._even_at = share, now - SAVED_SECONDS / share

    def allows(self, now: float) -> bool:
        return now >= self._even_at

    def spend(self, seconds: float, now: float) -> None:
        self._even_at = (
            max(self._even_at, now - SAVED_SECONDS / self._share) + seconds / self._share
        )


class Reader:
    """Nothing waits here: while it is busy or over its budget, it is given no picture."""

    def __init__(
        self, settings: Settings, privacy: Privacy, emit: Callable[[Screen | Frame], None]
    ) -> None:
        self._privacy, self._keyframes, self._emit = privacy, Keyframes(settings), emit
        self._budget = Budget(settings.cpu_percent / 100, time.monotonic())
        self._thread = ThreadPoolExecutor(1, "reader")
        self._reading: Future[None] | None = None
        self._last: tuple[str, str, str] | None = None
        self.problem = ""
        """Why the last picture could not be read."""

    @property
    def ready(self) -> bool:
        busy = self._reading and not self._reading.done()
        return not busy and self._budget.allows(time.monotonic())

    def record(self, screen: Screen, pixels: Pixels, allowed: Callable[[list[Line]], bool]) -> None:
        """Takes a screen that lacks its text. `allowed` has the last word, once that is known."""

        def record(lines: list[Line]) -> None:
            if allowed(lines):
                self._record(screen, pixels, lines)

        self._reading = self.glance(pixels, record)

    def glance(self, pixels: Pixels, then: Callable[[list[Line]], None]) -> Future[None]:
        """Reads even when over the budget, and records nothing."""
        return self._thread.submit(self._read, pixels, then)

    def close(self) -> None:
        self._thread.shutdown()

    @cached_property
    def _ocr(self) -> "Ocr":
        from deskstream.streams.capture.reading.ocr import Ocr

        return Ocr()

    def _read(self, pixels: Pixels, then: Callable[[list[Line]], None]) -> None:
        began = time.thread_time()
        try:
            then(self._ocr.read(pixels))
            self.problem = ""
        except Exception as error:  # one unreadable picture must not end all reading
            self.problem = f"a picture could not be read ({type(error).__name__}: {error!s:.200})"
            log.warning("%s", self.problem)
        self._budget.spend(time.thread_time() - began, time.monotonic())

    def _record(self, screen: Screen, pixels: Pixels, lines: list[Line]) -> None:
        from deskstream.streams.capture.reading.shapes import add_layout

        screen.text = "\n".join(line.text for line in lines)
        add_layout(screen, pixels, self._ocr.pieces)
        if self._privacy.clean(screen):
            if keyframe := self._keyframes.of(screen, lines, pixels):
                self._emit(keyframe)
            # Cut only now, since the keyframe shows the lines past the limit too.
            kept = screen.text.split("\n")[:MAX_LINES]
            screen.text = "\n".join(line[:MAX_LINE] for line in kept)[:MAX_TEXT]
            screen.boxes = tuple(line.box for line in lines[: screen.text.count("\n") + 1])
            seen = screen.app, screen.title, screen.text
            if seen != self._last or screen.trigger != "timer" or keyframe:
                self._last = seen
                self._emit(screen)
