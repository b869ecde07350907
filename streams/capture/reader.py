"""Turns frames into screen events, on a thread of its own, so that focus time stays exact."""

import logging
import threading
import time
from collections.abc import Callable
from functools import cached_property

from deskstream.schemas.events import Frame, Screen
from deskstream.streams.capture.desktop import Pixels
from deskstream.streams.capture.keyframes import Keyframes
from deskstream.streams.capture.ocr import Line, Ocr
from deskstream.streams.privacy import Privacy

MAX_WAITING = 4
MAX_LINES = 400
MAX_LINE = 160
REST = 2
"""After a read, the reader rests for this many times as long: a third of a core at most."""

log = logging.getLogger(__name__)


class Reader:
    def __init__(
        self, privacy: Privacy, keyframes: Keyframes, emit: Callable[[Screen | Frame], None]
    ) -> None:
        self._privacy, self._keyframes, self._emit = privacy, keyframes, emit
        self._waiting: dict[int, tuple[Screen, Pixels]] = {}
        self._urgent: list[tuple[Pixels, Callable[[list[Line]], None]]] = []
        self._changed = threading.Condition()
        self._stopping = False
        self._last: tuple[str, str, str] | None = None
        self._thread = threading.Thread(target=self._work, name="reader", daemon=True)
        self._thread.start()

    def offer(self, window: int, screen: Screen, pixels: Pixels) -> None:
        """Takes a screen that lacks its text. Only each window's newest frame waits."""
        with self._changed:
            self._waiting[window] = screen, pixels
            if len(self._waiting) > MAX_WAITING:
                del self._waiting[next(iter(self._waiting))]
            self._changed.notify()

    def glance(self, pixels: Pixels, then: Callable[[list[Line]], None]) -> None:
        """Reads ahead of the waiting frames, and records nothing."""
        with self._changed:
            self._urgent.append((pixels, then))
            self._changed.notify()

    def close(self) -> None:
        """Reads what still waits."""
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join()

    @cached_property
    def _ocr(self) -> Ocr:
        return Ocr()

    def _work(self) -> None:
        rested = 0.0
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._urgent or self._waiting or self._stopping)
                rest = max(0.0, rested - time.monotonic())
                self._changed.wait_for(lambda: self._urgent or self._stopping, rest)
                urgent = self._urgent.pop(0) if self._urgent else None
                if not urgent:
                    if not self._waiting:
                        return
                    screen, pixels = self._waiting.pop(next(iter(self._waiting)))
            try:
                if urgent:
                    urgent[1](self._ocr.read(urgent[0]))
                else:
                    ocr, began = self._ocr, time.thread_time()
                    self._read(ocr, screen, pixels)
                    rested = time.monotonic() + REST * (time.thread_time() - began)
            except Exception as error:  # one unreadable frame must not end all reading
                log.warning("Could not read a frame: %r", error)

    def _read(self, ocr: Ocr, screen: Screen, pixels: Pixels) -> None:
        lines = ocr.read(pixels)[:MAX_LINES]
        screen.text = "\n".join(line.text for line in lines)
        screen.boxes = tuple(line.box for line in lines)
        if self._privacy.clean(screen):
            if keyframe := self._keyframes.of(screen, lines, pixels):
                self._emit(keyframe)
            screen.text = "\n".join(line[:MAX_LINE] for line in screen.text.split("\n"))
            if (seen := (screen.app, screen.title, screen.text)) != self._last:
                self._last = seen
                self._emit(screen)
