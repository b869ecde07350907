"""What X says about its windows. Answers are kept until it tells of a change."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast

from Xlib import X, error
from Xlib.xobject.drawable import Window as XWindow

from deskstream.streams.capture.desktop import MAX_TITLE, NO_WINDOW, Area, Shown, Window

_COMPOUND_RUN = re.compile(
    rb"\x1b%G([^\x1b]*)|(\x1b\$\([A-D][!-~]*)|\x1b[ -/]*[0-~]|([^\x1b]+?)(?=\x1b|\Z)"
)
_NAMES = ("WM_CLASS", "WM_NAME", "_NET_WM_NAME", "WM_WINDOW_ROLE", "_NET_WM_STATE", "_NET_WM_PID")
_OF_ROOT = ("_NET_ACTIVE_WINDOW", "_NET_CLIENT_LIST")
_UNOWNED = Window(0, "")

F = TypeVar("F", bound=Callable[..., Any])


def _kept(method: F) -> F:
    @wraps(method)
    def answer(self: "Windows", *args: int) -> Any:
        if (key := (method.__name__, *args)) not in self.kept:
            self.kept[key] = method(self, *args)
        return self.kept[key]

    return cast(F, answer)


class Windows:
    def __init__(self, display: Any) -> None:
        self._display, self._root = display, display.screen().root
        self.kept: dict[tuple[object, ...], Any] = {}
        self._atoms = {display.get_atom(name) for name in (*_NAMES, *_OF_ROOT)}
        changes = X.PropertyChangeMask | X.SubstructureNotifyMask | X.StructureNotifyMask
        self._root.change_attributes(event_mask=changes)

    def notice(self, event: Any) -> None:
        if event.type != X.PropertyNotify or event.atom in self._atoms:
            self.kept.clear()

    def focused(self) -> Window:
        with suppress(error.XError):  # it closed as we asked
            if number := self._active() if self._managed() else self._with_input():
                return self._described(number)
        return Window(0, NO_WINDOW)

    @_kept
    def screen(self) -> Area:
        return self._area(self._root)

    @_kept
    def open(self) -> list[Window]:
        if not self._managed():
            return [window for window, _ in self.shown() if window.app]
        windows = []
        for number in self._property(self._root, "_NET_CLIENT_LIST") or ():
            with suppress(error.XError):
                windows.append(self._described(number))
        return windows

    @_kept
    def shown(self) -> list[Shown]:
        """A frame has no owner, so that its title bar is never read."""
        clients: dict[int, list[int]] = {}
        for number in self._property(self._root, "_NET_CLIENT_LIST") or ():
            with suppress(error.XError):
                clients.setdefault(self._frame_of(number), []).append(number)
        stack = []
        for top, area, unmanaged in self._top_levels():
            stack.append(Shown(_UNOWNED, area))
            for number in clients.get(top, [] if unmanaged or self._managed() else [top]):
                with suppress(error.XError):
                    if not self._is_furniture(window := self._window(number)):
                        stack.append(Shown(self._described(number), self._area(window)))
        return stack

    @_kept
    def locker_on_top(self) -> bool:
        """Screen lockers cover everything with a window that the window manager leaves alone."""
        for _, area, unmanaged in reversed(self._top_levels()):
            if not unmanaged:
                return False
            if area.within(self.screen()) == self.screen():
                return True
        return False

    @_kept
    def _top_levels(self) -> list[tuple[int, Area, bool]]:
        found = []
        for window in self._root.query_tree().children:
            with suppress(error.XError):
                attributes = window.get_attributes()
                if attributes.map_state == X.IsViewable and attributes.win_class == X.InputOutput:
                    found.append(
                        (window.id, self._area(window), bool(attributes.override_redirect))
                    )
        return found

    @_kept
    def _managed(self) -> bool:
        return any(self._property(self._root, name) is not None for name in _OF_ROOT)

    @_kept
    def _active(self) -> int:
        return int(next(iter(self._property(self._root, "_NET_ACTIVE_WINDOW") or ()), 0))

    def _with_input(self) -> int:
        """With no window manager to ask, the focus may be on a nameless child."""
        window = self._display.get_input_focus().focus
        while isinstance(window, XWindow) and window.id != self._root.id:
            if self._text(window, "WM_CLASS"):
                return window.id
            window = window.query_tree().parent
        return 0

    @_kept
    def _described(self, number: int) -> Window:
        window = self._window(number)
        changes = X.PropertyChangeMask | X.StructureNotifyMask
        window.change_attributes(event_mask=changes, onerror=error.CatchError())
        app = self._text(window, "WM_CLASS").rstrip("\0").split("\0")[-1] or "Unknown"
        title = self._text(window, "_NET_WM_NAME") or self._text(window, "WM_NAME")
        process, *_ = self._property(window, "_NET_WM_PID") or [0]
        is_browser = self._text(window, "WM_WINDOW_ROLE") == "browser"
        toolbar = is_browser and not self._has(window, "_NET_WM_STATE", "FULLSCREEN")
        return Window(number, app, title, process, toolbar)

    def _is_furniture(self, window: XWindow) -> bool:
        kinds = "DOCK", "DESKTOP", "NOTIFICATION"
        return self._has(window, "_NET_WM_WINDOW_TYPE", *kinds)

    def _has(self, window: XWindow, name: str, *values: str) -> bool:
        found = self._property(window, name) or ()
        return any(self._display.get_atom(f"{name}_{value}") in found for value in values)

    def _frame_of(self, number: int) -> int:
        while (parent := self._window(number).query_tree().parent.id) != self._root.id:
            number = parent
        return number

    def _area(self, window: XWindow) -> Area:
        size, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        return Area(corner.x, corner.y, corner.x + size.width, corner.y + size.height)

    def _window(self, number: int) -> XWindow:
        window: XWindow = self._display.create_resource_object("window", number)
        return window

    def _property(self, window: XWindow, name: str) -> Any:
        """Its numbers. A program may have put text there instead."""
        found = window.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        return found.value if found and found.format == 32 else None

    def _text(self, window: XWindow, name: str) -> str:
        found = window.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        if not found or not isinstance(found.value, bytes):
            return ""
        if found.property_type == self._display.get_atom("UTF8_STRING"):
            return found.value.decode(errors="replace")[:MAX_TITLE]
        return _compound_text(found.value)[:MAX_TITLE]


def _compound_text(data: bytes) -> str:
    """What xterm uses: Latin-1, with runs of UTF-8 and of ISO 2022 between escape codes."""
    return "".join(
        (utf8 + iso2022).decode("utf-8" if utf8 else "iso2022_jp_2", "replace")
        + plain.decode("latin-1")
        for utf8, iso2022, plain in _COMPOUND_RUN.findall(data)
    )
