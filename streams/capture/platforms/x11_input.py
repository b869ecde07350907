"""Input under X: counts of it, the hotkey, and dragging out a region."""

import select
import struct
import time
from collections import Counter
from typing import Any

from Xlib import XK, X, Xcursorfont, error
from Xlib.ext import ge, xinput

from deskstream.infra.hotkeys import read_hotkey
from deskstream.streams.capture.desktop import Area, Inputs

CHOOSE_SECONDS = 60
WHEEL = range(4, 8)

_MODIFIERS = {"ctrl": X.ControlMask, "alt": X.Mod1Mask, "shift": X.ShiftMask, "super": X.Mod4Mask}
_LOCKS = (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask)
_DETAIL = struct.Struct("=6xI")
"""After a raw event's device and time."""


class Input:
    def __init__(self, display: Any) -> None:
        self._display, self._root = display, display.screen().root
        self._counts, self._hotkey = Counter[str](), False
        self._counting = display.has_extension(xinput.extname)
        if self._counting:
            display.xinput_query_version()
            raw = xinput.RawKeyPressMask | xinput.RawButtonPressMask
            self._root.xinput_select_events([(xinput.AllMasterDevices, raw)])

    def grab_hotkey(self, text: str) -> bool:
        """False if another program has it."""
        hotkey, refusal = read_hotkey(text), error.CatchError()
        code = self._display.keysym_to_keycode(XK.string_to_keysym(hotkey.key))
        held = sum(_MODIFIERS[name] for name in hotkey.modifiers)
        for locks in _LOCKS if code else ():  # 0 would be every key
            mode = X.GrabModeAsync
            self._root.grab_key(code, held | locks, False, mode, mode, onerror=refusal)
        self._display.sync()
        return bool(code) and not refusal.get_error()

    def notice(self, event: Any) -> bool:
        """False if it is not input."""
        if event.type == X.KeyPress:
            self._hotkey = True
        elif event.type != ge.GenericEventCode:
            return bool(event.type == X.KeyRelease)
        elif event.evtype == xinput.RawKeyPress:
            self._counts["keys"] += 1
        elif event.evtype == xinput.RawButtonPress:
            self._counts[
                "scrolls" if _DETAIL.unpack_from(event.data)[0] in WHEEL else "clicks"
            ] += 1
        return True

    def take(self) -> tuple[Inputs | None, bool]:
        """The counts, and whether the hotkey was pressed, since the last call."""
        taken = Inputs(**self._counts) if self._counting else None, self._hotkey
        self._counts, self._hotkey = Counter(), False
        return taken


def select_region(display: Any) -> Area | None:
    """Any key or another button gives up."""
    root, mode, font = display.screen().root, X.GrabModeAsync, display.open_font("cursor")
    shape = Xcursorfont.crosshair
    cross = font.create_glyph_cursor(font, shape, shape + 1, (0, 0, 0), (65535,) * 3)
    wanted = X.ButtonPressMask | X.ButtonReleaseMask | X.Button1MotionMask
    if root.grab_pointer(False, wanted, mode, mode, X.NONE, cross, X.CurrentTime):
        return None
    root.grab_keyboard(False, mode, mode, X.CurrentTime)
    edges = [
        root.create_window(
            0, 0, 1, 1, 0, X.CopyFromParent, background_pixel=0xE04040, override_redirect=True
        )
        for _ in range(4)
    ]
    corner, deadline = None, time.monotonic() + CHOOSE_SECONDS
    try:
        while display.pending_events() or (
            display.flush()
            or select.select([display], [], [], max(0, deadline - time.monotonic()))[0]
        ):
            event = display.next_event()
            if event.type == X.KeyPress or (event.type == X.ButtonPress and event.detail != 1):
                return None
            if event.type == X.ButtonPress:
                corner = event.root_x, event.root_y
            elif corner and event.type in (X.MotionNotify, X.ButtonRelease):
                (left, right), (top, bottom) = map(
                    sorted, zip(corner, (event.root_x, event.root_y), strict=True)
                )
                if event.type == X.ButtonRelease:
                    return Area(left, top, right, bottom)
                _outline(edges, Area(left, top, right, bottom))
        return None
    finally:
        for edge in edges:
            edge.destroy()
        display.ungrab_pointer(X.CurrentTime)
        display.ungrab_keyboard(X.CurrentTime)
        display.sync()


def _outline(edges: list[Any], area: Area) -> None:
    (left, top, right, bottom), (width, height) = area, area.size
    places = (
        (left, top, width, 0),
        (left, bottom, width, 0),
        (left, top, 0, height),
        (right, top, 0, height),
    )
    for edge, (x, y, across, down) in zip(edges, places, strict=True):
        edge.configure(x=x, y=y, width=across + 2, height=down + 2)
        edge.map()
