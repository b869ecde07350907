"""An X11 desktop."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import mss
import numpy as np
from mss.exception import ScreenShotError
from Xlib import error
from Xlib.display import Display
from Xlib.ext import screensaver

from deskstream.infra.errors import Unavailable
from deskstream.streams.capture.desktop import Area, NoPixels, Pixels, Sample, Shown, Window
from deskstream.streams.capture.platforms import x11_input
from deskstream.streams.capture.platforms.microphone import in_call
from deskstream.streams.capture.platforms.x11_windows import Windows

OTHER_WAYLAND = (
    "this Wayland desktop tells no program what has the focus; set `activitywatch_port` and run"
    " a watcher, or use an X11 or sway session"
)


class X11:
    def __init__(self, hotkey: str = "") -> None:
        name = os.environ.get("DISPLAY")
        if not name:
            wayland = os.environ.get("WAYLAND_DISPLAY")
            raise Unavailable(
                OTHER_WAYLAND if wayland else "DISPLAY is not set; capture needs a desktop"
            )
        try:
            self._display: Any = Display(name)
        except (error.DisplayError, error.ConnectionClosedError, OSError, OverflowError):
            raise Unavailable(f"cannot open the X display {name}; check DISPLAY") from None
        extensions = self._display.list_extensions()
        if "XWAYLAND" in extensions or screensaver.extname not in extensions:
            self._display.close()
            lacking = f"display {name} cannot tell idle time; turn its {screensaver.extname} on"
            raise Unavailable(OTHER_WAYLAND if "XWAYLAND" in extensions else lacking)
        self._root = self._display.screen().root
        self._camera: tuple[Area, mss.MSS] | None = None
        self.warnings: list[str] = []
        with _connected():
            self._windows, self._input = Windows(self._display), x11_input.Input(self._display)
            if hotkey and not self._input.grab_hotkey(hotkey):
                self.warnings.append(f"another program has {hotkey}; change the `hotkey` setting")

    def sample(self) -> Sample:
        with _connected():
            saver = self._root.screensaver_query_info()
            self._take_events()
            locked = saver.state == screensaver.StateOn or self._windows.locker_on_top()
            idle = saver.idle / 1000
            return Sample(self._windows.focused(), idle, locked, *self._input.take(), in_call(idle))

    def focused(self) -> Window:
        with self._up_to_date():
            return self._windows.focused()

    def shown(self) -> list[Shown]:
        with self._up_to_date():
            return self._windows.shown()

    def open_windows(self) -> list[Window]:
        with _connected():
            return self._windows.open()

    def monitors(self) -> list[Area]:
        """X has one picture for them all."""
        with _connected():
            return [self._windows.screen()]

    def pointer(self) -> tuple[int, int]:
        with _connected():
            found = self._root.query_pointer()
            return found.root_x, found.root_y

    def grab(self, area: Area) -> Pixels:
        (screen,) = self.monitors()
        try:
            if not self._camera or self._camera[0] != screen:  # its buffer is of the old size
                self._close_camera()
                self._camera = screen, mss.MSS()
            shot = self._camera[1].grab(area)
        except ScreenShotError as cause:
            self._close_camera()
            raise NoPixels(f"the X server gave no pixels ({cause!s:.100})") from None
        return np.frombuffer(shot.raw, np.uint8).reshape(shot.height, shot.width, 4)

    def select_region(self) -> Area | None:
        with _connected():
            area = x11_input.select_region(self._display)
            self._windows.kept.clear()
            return area

    def close(self) -> None:
        self._close_camera()
        with suppress(error.ConnectionClosedError):
            self._display.close()

    def _close_camera(self) -> None:
        camera, self._camera = self._camera, None
        if camera:
            with suppress(ScreenShotError):
                camera[1].close()

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        with _connected():
            self._display.sync()
            self._take_events()
            yield

    def _take_events(self) -> None:
        """After a reply, X has sent every event that came before it."""
        for _ in range(self._display.pending_events()):
            if not self._input.notice(event := self._display.next_event()):
                self._windows.notice(event)


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except (error.ConnectionClosedError, OSError):
        raise Unavailable("the X display has closed") from None
