"""A Windows desktop, in physical pixels."""

import struct
import time
from collections.abc import Iterable
from functools import cached_property
from pathlib import PureWindowsPath

from deskstream.infra.errors import Unavailable
from deskstream.infra.hotkeys import read_hotkey
from deskstream.streams.capture.desktop import (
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
from deskstream.streams.capture.platforms.screenshots import Screenshots
from deskstream.streams.capture.platforms.windows_api import RAW_HEADER_BYTES, Win32

WS_VISIBLE, WS_MINIMIZE = 0x10000000, 0x20000000
WS_CAPTION, WS_THICKFRAME = 0xC00000, 0x40000
WS_EX_TOPMOST, WS_EX_TRANSPARENT, WS_EX_TOOLWINDOW, WS_EX_LAYERED = 0x8, 0x20, 0x80, 0x80000
MODIFIERS = {"alt": 1, "ctrl": 2, "shift": 4, "super": 8}
MOD_NOREPEAT, VK_F1 = 0x4000, 0x70
WTS_ACTIVE, WTS_SESSIONSTATE_LOCK = 0, 0
RIM_TYPEMOUSE, RIM_TYPEKEYBOARD, RI_KEY_BREAK = 0, 1, 1
BUTTONS_DOWN, WHEELS = 0x155, 0xC00
CORE_WINDOW = "Windows.UI.Core.CoreWindow"
WALLPAPER = ("Progman", "WorkerW")
# The taskbar, Alt+Tab and Task View, which show other windows' titles and pictures.
SWITCHERS = (
    "Shell_TrayWnd",
    "Shell_SecondaryTrayWnd",
    "MultitaskingViewFrame",
    "XamlExplorerHostIslandWindow",
)
FILETIME_OF_1970 = 11_644_473_600

MICROPHONE_MILLISECONDS = 5000
LONGEST_CALL_SECONDS = 8 * 3600


class Windows:
    def __init__(self, hotkey: str = "", api: Win32 | None = None) -> None:
        self._api = api or Win32()
        if not self._api.monitors():
            raise Unavailable("this Windows session has no screen; run capture as the person at it")
        self.warnings: list[str] = []
        self._screenshots = Screenshots()
        self._in_call, self._microphone_due = False, 0
        browsers.declare_language(self._api.language())
        if hotkey:
            self._register(hotkey)

    def sample(self) -> Sample:
        window, ticks = self.focused(), self._api.ticks()
        if ticks >= self._microphone_due:
            self._microphone_due = ticks + MICROPHONE_MILLISECONDS
            self._in_call = self._microphone_in_use(ticks)
        return Sample(
            window,
            _idle_seconds(ticks, self._api.last_input_tick()),
            locked=window.app == "LockApp" or self._locked(),
            inputs=_count(self._api.raw_input()) if self._counts_input else None,
            hotkey=self._api.hotkey_presses() > 0,
            in_call=self._in_call,
        )

    def focused(self) -> Window:
        handle = self._api.foreground()
        # A minimised window keeps the foreground if there is no other to take it.
        if not handle or not self._is_drawn(handle) or self._is_shell(handle):
            return Window(0, NO_WINDOW)
        return self._window(handle)

    def shown(self) -> list[Shown]:
        api, monitors = self._api, self.monitors()
        handles, foreground = api.top_level(), api.foreground()
        # Start, notifications and the task switcher lie above all that EnumWindows lists.
        shell = {*api.children(0, CORE_WINDOW), foreground} - {0, *handles}
        found = []
        for handle in [*sorted(shell), *handles]:
            if not self._is_drawn(handle) or api.kind(handle) in WALLPAPER:
                continue
            area = self._area(handle)
            if not area or not any(map(area.within, monitors)):
                continue
            if self._is_shell(handle):
                found.append(Shown(Window(handle, ""), area))
            elif handle == foreground:
                found.append(Shown(self._window(handle), area))
            elif not self._is_glass(handle, area, monitors):
                # What lies under a layered window may show through, so it vouches for nothing.
                solid = not api.extended_style(handle) & WS_EX_LAYERED
                named = solid and api.title(handle) and handle not in shell
                found.append(Shown(self._window(handle) if named else Window(handle, ""), area))
        return found[::-1]

    def open_windows(self) -> list[Window]:
        """Cloaked ones too, since that is how another virtual desktop's windows are hidden."""
        api = self._api
        return [
            self._window(handle)
            for handle in api.top_level()
            if api.style(handle) & WS_VISIBLE
            and not api.extended_style(handle) & WS_EX_TOOLWINDOW
            and api.title(handle)
            and api.kind(handle) not in (*WALLPAPER, CORE_WINDOW)
            and not self._is_suspended(handle)
        ]

    def monitors(self) -> list[Area]:
        return self._api.monitors()

    def pointer(self) -> tuple[int, int] | None:
        return self._api.pointer()

    def grab(self, area: Area) -> Pixels:
        if self._locked():
            raise NoPixels("Windows shows its lock screen or a secure prompt")
        return self._screenshots.grab(area, self.monitors())

    def select_region(self) -> Area | None:
        return region.select_region(self.monitors())

    def close(self) -> None:
        self._screenshots.close()
        self._api.close()

    @cached_property
    def _counts_input(self) -> bool:
        """A process has one listener, and the hotkey's desktop, never sampled, must not take it."""
        return self._api.listen_to_input()

    def _register(self, hotkey: str) -> None:
        held, key = read_hotkey(hotkey)
        code = VK_F1 + int(key[1:]) - 1 if key[1:] else ord(key.upper())
        if self._api.register_hotkey(MOD_NOREPEAT + sum(MODIFIERS[name] for name in held), code):
            self.warnings += region.region_warnings()
        else:
            self.warnings.append(f"the hotkey {hotkey} is taken; set `hotkey` to another")

    def _window(self, handle: int) -> Window:
        api = self._api
        # Windows allows half a surrogate pair, which nothing could encode.
        title = api.title(handle).encode(errors="replace").decode()
        process = api.process(handle)
        app = _app_name(api.program(process))
        if app == "ApplicationFrameHost":  # it draws the frame of every UWP app
            if inner := api.children(handle, CORE_WINDOW):
                process = api.process(inner[0])
                app = _app_name(api.program(process))
            else:  # starting or minimised, when the frame bears the app's name
                app = title or app
        return browsers.as_browser(Window(handle, app, title, process), self._looks_main(handle))

    def _looks_main(self, handle: int) -> bool:
        """Full screen takes a window's frame away, and picture-in-picture stays on top."""
        api, framed = self._api, WS_CAPTION | WS_THICKFRAME
        if api.style(handle) & framed != framed or api.owner(handle):
            return False
        if api.extended_style(handle) & (WS_EX_TOOLWINDOW | WS_EX_TOPMOST):
            return False
        area = self._area(handle)
        return bool(area and area.size[0] * 96 >= browsers.LEAST_MAIN_WIDTH * api.dpi(handle))

    def _area(self, handle: int) -> Area | None:
        return self._api.frame(handle) or self._api.rectangle(handle)

    def _is_drawn(self, handle: int) -> bool:
        visible = self._api.style(handle) & (WS_VISIBLE | WS_MINIMIZE) == WS_VISIBLE
        return visible and not self._api.cloaked(handle)

    def _is_shell(self, handle: int) -> bool:
        api, kind = self._api, self._api.kind(handle)
        if kind == CORE_WINDOW:  # Task View, on Windows 10
            return _app_name(api.program(api.process(handle))).lower() == "explorer"
        return kind in (*WALLPAPER, *SWITCHERS)

    def _is_suspended(self, handle: int) -> bool:
        """Windows starts some UWP apps ahead of need, in a frame that nobody sees."""
        api = self._api
        return (
            api.kind(handle) == "ApplicationFrameWindow"
            and api.cloaked(handle)
            and not api.children(handle, CORE_WINDOW)
        )

    def _is_glass(self, handle: int, area: Area, monitors: list[Area]) -> bool:
        """Graphics drivers and screen sharing lay a clear sheet over a monitor, to draw on."""
        clear = WS_EX_LAYERED | WS_EX_TRANSPARENT
        return self._api.extended_style(handle) & clear == clear and any(
            area.within(monitor) == monitor for monitor in monitors
        )

    def _locked(self) -> bool:
        """The lock screen's picture is on the ordinary desktop, so both have to be asked."""
        if self._api.input_desktop().lower() != "default":
            return True
        if not (session := self._api.session()):
            return False
        state, flags = struct.unpack_from("<12xii", session)
        return bool(state != WTS_ACTIVE or flags == WTS_SESSIONSTATE_LOCK)

    def _microphone_in_use(self, ticks: int) -> bool:
        """An app that crashed never wrote its stop, so an old start does not count."""
        earliest = time.time() - min(ticks / 1000, LONGEST_CALL_SECONDS)
        return any(
            not stop and start / 1e7 - FILETIME_OF_1970 > earliest
            for start, stop in self._api.microphone_uses()
        )


def _app_name(program: str) -> str:
    path = PureWindowsPath(program)
    folders = [part.lower() for part in path.parts[:-1]]
    match path.stem.lower():
        case "msedge":
            return "Microsoft Edge"
        case "firefox" if "tor browser" in folders:
            return "Tor Browser"
        case "browser" if "yandex" in folders:
            return "Yandex"
    return path.stem or "Unknown"


def _idle_seconds(ticks: int, last_input: int) -> float:
    """The last input's tick wraps every 49.7 days, and may be a little ahead of the clock's."""
    ahead = 60_000
    return max(0, (ticks - last_input + ahead) % 2**32 - ahead) / 1000


def _count(buffers: Iterable[tuple[memoryview, int]]) -> Inputs:
    """Of a key's record, only whether it went down is read."""
    keys = clicks = scrolls = 0
    for buffer, records in buffers:
        at = 0
        for _ in range(records):
            device, size = struct.unpack_from("<II", buffer, at)
            if device == RIM_TYPEKEYBOARD:
                keys += not buffer[at + RAW_HEADER_BYTES + 2] & RI_KEY_BREAK
            elif device == RIM_TYPEMOUSE:
                (buttons,) = struct.unpack_from("<H", buffer, at + RAW_HEADER_BYTES + 4)
                clicks += (buttons & BUTTONS_DOWN).bit_count()
                scrolls += bool(buttons & WHEELS)
            at += size + -size % 8
    return Inputs(keys, clicks, scrolls)
