"""An X11 desktop."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import mss
import numpy as np
from mss.exception import ScreenShotError
from Xlib import X, error
from Xlib.display import Display
from Xlib.ext import screensaver
from Xlib.xobject.drawable import Window

from deskstream.infra.errors import Unavailable
from deskstream.streams.capture.desktop import Frame, Sample, toolbar_height

MAX_TITLE = 2000
MIN_SIDE = 16

_COMPOUND_RUN = re.compile(
    rb"\x1b%G([^\x1b]*)|(\x1b\$\([A-D][!-~]*)|\x1b[ -/]*[0-~]|([^\x1b]+?)(?=\x1b|\Z)"
)


class _Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def within(self, other: "_Area") -> "_Area | None":
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return _Area(left, top, right, bottom) if left < right and top < bottom else None


def _compound_text(data: bytes) -> str:
    """What xterm uses: Latin-1, with runs of UTF-8 and of ISO 2022 between escape codes."""
    return "".join(
        (utf8 + iso2022).decode("utf-8" if utf8 else "iso2022_jp_2", "replace")
        + plain.decode("latin-1")
        for utf8, iso2022, plain in _COMPOUND_RUN.findall(data)
    )


class X11:
    def __init__(self) -> None:
        name = os.environ.get("DISPLAY")
        if not name:
            raise Unavailable("DISPLAY is not set; capture needs an X11 session")
        try:
            self._display: Any = Display(name)
        except (error.DisplayError, error.ConnectionClosedError, OSError, OverflowError):
            raise Unavailable(f"cannot open the X display {name}; check DISPLAY") from None
        extensions = self._display.list_extensions()
        if "XWAYLAND" in extensions or screensaver.extname not in extensions:
            self._display.close()
            raise Unavailable(f"display {name} cannot tell focus and idle; use an X11 session")
        self._root = self._display.screen().root
        self._screen = mss.MSS()

    def sample(self) -> Sample:
        with self._connected():
            saver = self._root.screensaver_query_info()
            idle, blanked = saver.idle / 1000, saver.state == screensaver.StateOn
            locked = blanked or self._locker_on_top()
            try:
                if window := self._focused():
                    app, title = self._names(window)
                    toolbar = self._has_toolbar(window)
                    process, *_ = self._property(window, "_NET_WM_PID") or [0]
                    return Sample(window.id, app, title, idle, locked, toolbar, process)
            except error.XError:
                pass  # the window closed as we asked
            return Sample(0, "Desktop", "", idle, locked)

    def grab(self, sample: Sample) -> Frame | None:
        with self._connected():
            try:
                return self._grab(self._window(sample.window), sample) if sample.window else None
            except (error.XError, ScreenShotError):
                return None

    def exists(self, window: int) -> bool:
        with self._connected():
            try:
                self._window(window).get_attributes()
            except error.XError:
                return False
            return True

    def close(self) -> None:
        self._screen.close()
        try:
            self._display.close()
        except error.ConnectionClosedError:
            return

    def _grab(self, window: Window, sample: Sample) -> Frame | None:
        whole = self._area(window)
        area = whole.within(self._area(self._root))
        if not area or window.get_attributes().map_state != X.IsViewable:
            return None
        width, height = area.right - area.left, area.bottom - area.top
        if min(width, height) < MIN_SIDE:
            return None
        covers = self._covers(window)
        shot = self._screen.grab(area)
        focused = self._focused()
        same = focused and focused.id == window.id and self._area(window) == whole
        if not same or self._names(window) != (sample.app, sample.title):
            return None
        pixels = np.frombuffer(shot.raw, np.uint8).reshape(height, width, 4)
        whole_top = (area.top, area.right) == (whole.top, whole.right)
        for cover in {*covers, *self._covers(window)}:
            if hidden := cover.within(area):
                top, left = hidden.top - area.top, hidden.left - area.left
                pixels[top : hidden.bottom - area.top, left : hidden.right - area.left] = 0
                whole_top = whole_top and top >= toolbar_height(height)
        return Frame(pixels, whole_top)

    def _focused(self) -> Window | None:
        active = self._property(self._root, "_NET_ACTIVE_WINDOW")
        if active is not None:
            return self._window(active[0]) if len(active) and active[0] else None
        # With no window manager to ask, the focus may be on a nameless child.
        window = self._display.get_input_focus().focus
        while isinstance(window, Window) and window.id != self._root.id:
            if self._property(window, "WM_CLASS"):
                return window
            window = window.query_tree().parent
        return None

    def _names(self, window: Window) -> tuple[str, str]:
        names = self._text(window, "WM_CLASS").rstrip("\0").split("\0")
        title = self._text(window, "_NET_WM_NAME") or self._text(window, "WM_NAME")
        return names[-1] or "Unknown", title

    def _has_toolbar(self, window: Window) -> bool:
        states = self._property(window, "_NET_WM_STATE") or ()
        full_screen = self._display.get_atom("_NET_WM_STATE_FULLSCREEN") in states
        return not full_screen and self._text(window, "WM_WINDOW_ROLE") == "browser"

    def _covers(self, window: Window) -> list[_Area]:
        while (parent := window.query_tree().parent).id != self._root.id:
            window = parent
        stack = self._root.query_tree().children
        above = stack[[other.id for other in stack].index(window.id) + 1 :]
        return [area for _, area in self._shown(above)]

    def _locker_on_top(self) -> bool:
        """Screen lockers cover everything with a window that the window manager leaves alone."""
        screen = self._area(self._root)
        for attributes, area in self._shown(self._root.query_tree().children[::-1]):
            if not attributes.override_redirect:
                return False
            if area.within(screen) == screen:
                return True
        return False

    def _shown(self, windows: list[Window]) -> Iterator[tuple[Any, _Area]]:
        for window in windows:
            try:
                attributes = window.get_attributes()
                if attributes.map_state == X.IsViewable and attributes.win_class == X.InputOutput:
                    yield attributes, self._area(window)
            except error.XError:
                continue  # closed since it was listed

    def _area(self, window: Window) -> _Area:
        size, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        return _Area(corner.x, corner.y, corner.x + size.width, corner.y + size.height)

    def _window(self, number: int) -> Window:
        window: Window = self._display.create_resource_object("window", number)
        return window

    def _property(self, window: Window, name: str) -> Any:
        found = window.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        return found.value if found else None

    def _text(self, window: Window, name: str) -> str:
        found = window.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        if not found or not isinstance(found.value, bytes):
            return ""
        if found.property_type == self._display.get_atom("UTF8_STRING"):
            return found.value.decode(errors="replace")[:MAX_TITLE]
        return _compound_text(found.value)[:MAX_TITLE]

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except (error.ConnectionClosedError, OSError):
            raise Unavailable("the X display has closed") from None
