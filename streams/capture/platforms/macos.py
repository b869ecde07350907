"""A macOS desktop, in points.

The focus comes from the window list: NSWorkspace's front app goes stale with no run loop.
"""

import re
import time
from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from deskstream.infra.errors import Unavailable
from deskstream.streams.capture.desktop import (
    MAX_TITLE,
    NO_WINDOW,
    Area,
    Inputs,
    NoPixels,
    Pixels,
    Sample,
    Shown,
    Window,
)
from deskstream.streams.capture.platforms import browsers, region
from deskstream.streams.capture.platforms.macos_api import AUDIO_SYSTEM_OBJECT, Quartz
from deskstream.streams.capture.platforms.macos_hotkey import MacHotkey
from deskstream.streams.capture.platforms.screenshots import Screenshots

NORMAL_LAYER, MODAL_LAYER, DOCK_LAYER, CURSOR_LAYER = 0, 8, 20, 2147483630
KEY_DOWN, MOUSE_DOWNS, SCROLL_WHEEL = (10,), (1, 3, 25), (22,)
NO_PERMISSION = (
    "macOS withholds window titles and pixels; under System Settings > Privacy & Security >"
    " Screen Recording, allow the program that starts deskstream, and restart capture"
)

LEAST_SIDE = 50
"""Apps keep smaller windows for their own purposes."""
STILL_SECONDS = 3
MICROPHONE_SECONDS = 5
# The languages in which the privacy rules know Firefox's words for a private window.
FIREFOX_LANGUAGES = ("en", "zh", "ja", "de", "fr", "es")

_BUNDLE = re.compile(r"/([^/]+?)\.app(?:\.bundle)?/")


class _Listed(NamedTuple):
    id: int
    layer: int
    process: int
    owner: str
    title: str
    area: Area
    alpha: float

    @property
    def is_ordinary(self) -> bool:
        return self.layer in (NORMAL_LAYER, MODAL_LAYER) and min(self.area.size) >= LEAST_SIDE

    @property
    def is_solid(self) -> bool:
        """Notification Centre, for one, is a clear sheet through which all else shows."""
        return self.is_ordinary and bool(self.title) and self.alpha == 1


class MacOS:
    def __init__(self, hotkey: str = "", api: Quartz | None = None) -> None:
        self._api = api or Quartz()
        self._locked()
        self._may_record = self._api.may_record()
        self.warnings = [] if self._may_record else [NO_PERMISSION]
        if not self._may_record:
            self._api.ask_to_record()
        self._language = self._api.language().partition("-")[0]
        browsers.declare_language(self._language)
        self._app = lru_cache(maxsize=256)(self._app_of)
        self._screenshots = Screenshots()
        self._counters = self._read_counters()
        self._focus, self._focus_due = Window(0, NO_WINDOW), 0.0
        self._in_call, self._microphone_due = False, 0.0
        self._hotkey = MacHotkey(hotkey) if hotkey else None
        self.warnings += region.region_warnings() if hotkey else []

    def sample(self) -> Sample:
        locked, idle, now = self._locked(), self._api.idle_seconds(), time.monotonic()
        # The list is the dear part, and with no input the focus seldom moves.
        if idle < STILL_SECONDS or now >= self._focus_due:
            self._focus, self._focus_due = self.focused(), now + STILL_SECONDS
        if now >= self._microphone_due:
            self._in_call, self._microphone_due = self._microphone(), now + MICROPHONE_SECONDS
        return Sample(self._focus, idle, locked, self._inputs(), self._pressed(), self._in_call)

    def focused(self) -> Window:
        front = _front(self._listed(on_screen=True))
        return self._window(front, self.monitors()) if front else Window(0, NO_WINDOW)

    def shown(self) -> list[Shown]:
        listed, monitors = self._listed(on_screen=True), self.monitors()
        front = _front(listed)
        return [
            Shown(
                self._window(one, monitors) if one.is_solid or one is front else Window(one.id, ""),
                one.area,
            )
            for one in reversed(listed)
            if any(map(one.area.within, monitors)) and not self._is_glass(one)
        ]

    def open_windows(self) -> list[Window]:
        """Only a title tells a real window from those that an app keeps in reserve."""
        monitors = self.monitors()
        return [
            self._window(one, monitors)
            for one in self._listed(on_screen=False)
            if one.is_ordinary and (one.title or not self._may_record)
        ]

    def monitors(self) -> list[Area]:
        return self._api.monitors()

    def pointer(self) -> tuple[int, int] | None:
        return self._api.pointer()

    def grab(self, area: Area) -> Pixels:
        # With no permission the call succeeds, and gives the wallpaper.
        if not (self._may_record and self._api.may_record()):
            raise NoPixels(NO_PERMISSION)
        if self._locked():
            raise NoPixels("the screen is locked")
        return self._screenshots.grab(area, self.monitors())

    def select_region(self) -> Area | None:
        return region.select_region(self.monitors())

    def close(self) -> None:
        self._screenshots.close()
        hotkey, self._hotkey = self._hotkey, None
        if hotkey:
            hotkey.close()

    def _listed(self, on_screen: bool) -> list[_Listed]:
        return [one for one in map(_read, self._api.windows(on_screen)) if one.alpha]

    def _window(self, one: _Listed, monitors: list[Area]) -> Window:
        window = Window(one.id, self._app(one.process, one.owner), one.title, one.process)
        # Here Firefox ends only a private window's title with a dash, and some words of its own.
        unread = " — " in one.title and self._language not in FIREFOX_LANGUAGES
        if unread and browsers.TITLE_TELLS.match(window.app):
            return browsers.private(window)
        # Nothing says that a window is in full screen, where its top is the page and not the
        # toolbar. Whole or split, with a notch or none, it then ends at its monitor's edge.
        maybe_full = any(one.area.within(m) and one.area.bottom == m.bottom for m in monitors)
        wide = one.area.size[0] >= browsers.LEAST_MAIN_WIDTH
        return browsers.as_browser(window, one.layer == NORMAL_LAYER and wide and not maybe_full)

    def _app_of(self, process: int, owner: str) -> str:
        """The owner's name is translated, and would slip past the list of password managers."""
        bundle = _BUNDLE.search(self._api.program(process))
        return bundle[1] if bundle else owner or "Unknown"

    def _is_glass(self, one: _Listed) -> bool:
        """The Dock's window is as large as its monitor, and the pointer is in no screenshot."""
        dock = one.layer == DOCK_LAYER and self._app(one.process, one.owner) == "Dock"
        return dock or one.layer == CURSOR_LAYER

    def _locked(self) -> bool:
        """Also while another person has the screen."""
        if (session := self._api.session()) is None:
            raise Unavailable("there is no macOS desktop here; run capture in a graphical login")
        return session.get("CGSSessionScreenIsLocked", False) or not session.get(
            "kCGSSessionOnConsoleKey", False
        )

    def _read_counters(self) -> list[int]:
        kinds = (KEY_DOWN, MOUSE_DOWNS, SCROLL_WHEEL)
        return [sum(map(self._api.event_count, kind)) for kind in kinds]

    def _inputs(self) -> Inputs:
        before, self._counters = self._counters, self._read_counters()
        return Inputs(*(max(0, new - old) for new, old in zip(self._counters, before, strict=True)))

    def _pressed(self) -> bool:
        if not self._hotkey:
            return False
        pressed = self._hotkey.pressed()
        if self._hotkey.warning and self._hotkey.warning not in self.warnings:
            self.warnings.append(self._hotkey.warning)
        return pressed

    def _microphone(self) -> bool:
        """A headset also runs while it only plays, so some process must be taking input."""
        ask = self._api.audio_property

        def any_has(owners: bytes, flag: bytes) -> bool:
            return any(any(ask(owner, flag)) for owner in ask(AUDIO_SYSTEM_OBJECT, owners))

        # The default input device IsRunningSomewhere, and a process object IsRunningInput.
        return any_has(b"dIn ", b"gone") and any_has(b"prs#", b"piri")


def _read(window: dict[str, Any]) -> _Listed:
    x, y, width, height = (window["kCGWindowBounds"][key] for key in ("X", "Y", "Width", "Height"))
    return _Listed(
        window["kCGWindowNumber"],
        window["kCGWindowLayer"],
        window["kCGWindowOwnerPID"],
        window.get("kCGWindowOwnerName", ""),
        window.get("kCGWindowName", "")[:MAX_TITLE].encode(errors="replace").decode(),
        Area(round(x), round(y), round(x + width), round(y + height)),
        window.get("kCGWindowAlpha", 1),
    )


def _front(listed: list[_Listed]) -> _Listed | None:
    """A sheet or a list of suggestions has no title, and stands for the window under it."""
    if not (ordinary := [one for one in listed if one.is_ordinary]):
        return None
    first = ordinary[0]
    own = takewhile(lambda one: one.process == first.process, ordinary)
    return next((one for one in own if one.title and one.area.within(first.area)), first)
