"""The Win32 calls that capture makes, and no decisions. For 64-bit Windows 10 1903 or later."""

import ctypes
import locale
import sys
from collections.abc import Iterator
from ctypes import byref, c_int, c_void_p, sizeof
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPARAM, LPCWSTR, MSG, POINT, RECT, UINT, USHORT
from importlib import import_module
from typing import Any

from deskstream.infra.errors import Unavailable
from deskstream.streams.capture.desktop import MAX_TITLE, Area

PER_MONITOR_AWARE_V2 = -4
GWL_STYLE, GWL_EXSTYLE = -16, -20
GW_OWNER = 4
DWMWA_EXTENDED_FRAME_BOUNDS, DWMWA_CLOAKED = 9, 14
PROCESS_QUERY_LIMITED_INFORMATION = 0x1000
DESKTOP_READOBJECTS, UOI_NAME = 1, 2
WTS_CURRENT_SESSION, WTS_SESSION_INFO_EX = 0xFFFFFFFF, 25
WM_HOTKEY, PM_REMOVE = 0x312, 1
HWND_MESSAGE = -3
RIDEV_REMOVE, RIDEV_INPUTSINK = 0x1, 0x100
GENERIC_DESKTOP, MOUSE, KEYBOARD = 1, 2, 6
RAW_HEADER_BYTES = 24
MICROPHONE_KEY = (
    r"Software\Microsoft\Windows\CurrentVersion\CapabilityAccessManager\ConsentStore\microphone"
)

_OUT = c_void_p
# Undeclared, ctypes would cut every handle to 32 bits. Each is (result, *arguments).
_SIGNATURES: dict[str, dict[str, tuple[Any, ...]]] = {
    "user32": {
        "CloseDesktop": (BOOL, HANDLE),
        "CreateWindowExW": (HANDLE, DWORD, LPCWSTR, LPCWSTR, DWORD, *[c_int] * 4, *[HANDLE] * 4),
        "DestroyWindow": (BOOL, HANDLE),
        "EnumDisplayMonitors": (BOOL, HANDLE, c_void_p, c_void_p, LPARAM),
        "EnumWindows": (BOOL, c_void_p, LPARAM),
        "FindWindowExW": (HANDLE, HANDLE, HANDLE, LPCWSTR, LPCWSTR),
        "GetClassNameW": (c_int, HANDLE, _OUT, c_int),
        "GetCursorPos": (BOOL, _OUT),
        "GetDpiForWindow": (UINT, HANDLE),
        "GetForegroundWindow": (HANDLE,),
        "GetLastInputInfo": (BOOL, _OUT),
        "GetRawInputBuffer": (c_int, _OUT, _OUT, UINT),
        "GetUserObjectInformationW": (BOOL, HANDLE, c_int, _OUT, DWORD, _OUT),
        "GetWindow": (HANDLE, HANDLE, UINT),
        "GetWindowLongW": (DWORD, HANDLE, c_int),
        "GetWindowRect": (BOOL, HANDLE, _OUT),
        "GetWindowTextW": (c_int, HANDLE, _OUT, c_int),
        "GetWindowThreadProcessId": (DWORD, HANDLE, _OUT),
        "OpenInputDesktop": (HANDLE, DWORD, BOOL, DWORD),
        "PeekMessageW": (BOOL, _OUT, HANDLE, UINT, UINT, UINT),
        "RegisterHotKey": (BOOL, HANDLE, c_int, UINT, UINT),
        "RegisterRawInputDevices": (BOOL, c_void_p, UINT, UINT),
        "SetProcessDpiAwarenessContext": (BOOL, HANDLE),
        "SetThreadDpiAwarenessContext": (HANDLE, HANDLE),
        "UnregisterHotKey": (BOOL, HANDLE, c_int),
    },
    "kernel32": {
        "CloseHandle": (BOOL, HANDLE),
        "GetTickCount64": (ctypes.c_uint64,),
        "GetUserDefaultUILanguage": (USHORT,),
        "OpenProcess": (HANDLE, DWORD, BOOL, DWORD),
        "QueryFullProcessImageNameW": (BOOL, HANDLE, DWORD, _OUT, _OUT),
    },
    "dwmapi": {"DwmGetWindowAttribute": (c_int, HANDLE, DWORD, _OUT, DWORD)},
    "wtsapi32": {
        "WTSFreeMemory": (None, c_void_p),
        "WTSQuerySessionInformationW": (BOOL, HANDLE, DWORD, c_int, _OUT, _OUT),
    },
}


class _RawInputDevice(ctypes.Structure):
    _fields_ = (("page", USHORT), ("usage", USHORT), ("flags", DWORD), ("target", HANDLE))


# 64-bit Windows has one calling convention.
_EachWindow = ctypes.CFUNCTYPE(BOOL, HANDLE, LPARAM)
_EachMonitor = ctypes.CFUNCTYPE(BOOL, HANDLE, HANDLE, ctypes.POINTER(RECT), LPARAM)


def _library(name: str) -> Any:
    if sys.platform != "win32":
        raise Unavailable("this is not Windows")
    library = ctypes.WinDLL(name)
    for call, (result, *arguments) in _SIGNATURES[name].items():
        function = getattr(library, call)
        function.restype, function.argtypes = result, arguments
    return library


def _area(rect: RECT) -> Area:
    return Area(rect.left, rect.top, rect.right, rect.bottom)


class Win32:
    """Belongs to the thread that made it, as the hotkey and the input queue do."""

    def __init__(self) -> None:
        self._user, self._kernel, self._dwm, self._wts = map(_library, _SIGNATURES)
        self._text = ctypes.create_unicode_buffer(MAX_TITLE + 1)
        self._raw = (ctypes.c_uint64 * 2048)()
        self._sink: int | None = None
        # Otherwise Windows scales some coordinates and not others. The first call fails if the
        # process has already chosen, and the second covers that.
        self._user.SetProcessDpiAwarenessContext(PER_MONITOR_AWARE_V2)
        self._user.SetThreadDpiAwarenessContext(PER_MONITOR_AWARE_V2)

    def foreground(self) -> int:
        return self._user.GetForegroundWindow() or 0

    def top_level(self) -> list[int]:
        """From the top down."""
        found: list[int] = []

        def each(handle: int, _: int) -> bool:
            found.append(handle)
            return True

        self._user.EnumWindows(_EachWindow(each), 0)
        return found

    def children(self, parent: int, kind: str) -> list[int]:
        """Those of one class. The parent 0 is the desktop."""
        found: list[int] = []
        handle = None
        while (handle := self._user.FindWindowExW(parent, handle, kind, None)) and (
            handle not in found
        ):
            found.append(handle)
        return found

    def title(self, handle: int) -> str:
        return self._text.value if self._user.GetWindowTextW(handle, self._text, MAX_TITLE) else ""

    def kind(self, handle: int) -> str:
        return self._text.value if self._user.GetClassNameW(handle, self._text, MAX_TITLE) else ""

    def style(self, handle: int) -> int:
        return int(self._user.GetWindowLongW(handle, GWL_STYLE))

    def extended_style(self, handle: int) -> int:
        return int(self._user.GetWindowLongW(handle, GWL_EXSTYLE))

    def owner(self, handle: int) -> int:
        return self._user.GetWindow(handle, GW_OWNER) or 0

    def dpi(self, handle: int) -> int:
        return int(self._user.GetDpiForWindow(handle))

    def cloaked(self, handle: int) -> bool:
        reason = DWORD()
        self._dwm.DwmGetWindowAttribute(handle, DWMWA_CLOAKED, byref(reason), sizeof(reason))
        return bool(reason.value)

    def frame(self, handle: int) -> Area | None:
        rect = RECT()
        failed = self._dwm.DwmGetWindowAttribute(
            handle, DWMWA_EXTENDED_FRAME_BOUNDS, byref(rect), sizeof(rect)
        )
        return None if failed else _area(rect)

    def rectangle(self, handle: int) -> Area | None:
        """With the invisible borders that are there for resizing."""
        rect = RECT()
        return _area(rect) if self._user.GetWindowRect(handle, byref(rect)) else None

    def process(self, handle: int) -> int:
        process = DWORD()
        self._user.GetWindowThreadProcessId(handle, byref(process))
        return process.value

    def program(self, process: int) -> str:
        if not (opened := self._kernel.OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process)):
            return ""
        size = DWORD(MAX_TITLE)
        told = self._kernel.QueryFullProcessImageNameW(opened, 0, self._text, byref(size))
        self._kernel.CloseHandle(opened)
        return self._text.value if told else ""

    def monitors(self) -> list[Area]:
        found: list[Area] = []

        def each(_monitor: int, _context: int, rect: Any, _: int) -> bool:
            found.append(_area(rect.contents))
            return True

        self._user.EnumDisplayMonitors(None, None, _EachMonitor(each), 0)
        return found

    def pointer(self) -> tuple[int, int] | None:
        point = POINT()
        return (point.x, point.y) if self._user.GetCursorPos(byref(point)) else None

    def ticks(self) -> int:
        """Milliseconds since the system started."""
        return int(self._kernel.GetTickCount64())

    def last_input_tick(self) -> int:
        """Only the low 32 bits."""
        info = (DWORD * 2)(8, 0)
        self._user.GetLastInputInfo(info)
        return int(info[1])

    def input_desktop(self) -> str:
        """Empty if we may not open it."""
        if not (desktop := self._user.OpenInputDesktop(0, 0, DESKTOP_READOBJECTS)):
            return ""
        told = self._user.GetUserObjectInformationW(desktop, UOI_NAME, self._text, MAX_TITLE, None)
        self._user.CloseDesktop(desktop)
        return self._text.value if told else ""

    def session(self) -> bytes:
        """A WTSINFOEXW, or nothing."""
        info, size = c_void_p(), DWORD()
        if not self._wts.WTSQuerySessionInformationW(
            None, WTS_CURRENT_SESSION, WTS_SESSION_INFO_EX, byref(info), byref(size)
        ):
            return b""
        copy = ctypes.string_at(info, size.value)
        self._wts.WTSFreeMemory(info)
        return copy

    def language(self) -> str:
        return locale.windows_locale.get(self._kernel.GetUserDefaultUILanguage(), "")

    def microphone_uses(self) -> list[tuple[int, int]]:
        """Each app's last start and stop, as FILETIMEs."""
        registry = import_module("winreg")
        uses = []
        for path in (MICROPHONE_KEY, MICROPHONE_KEY + r"\NonPackaged"):
            try:
                with registry.OpenKey(registry.HKEY_CURRENT_USER, path) as apps:
                    count = registry.QueryInfoKey(apps)[0]
                    names = [registry.EnumKey(apps, index) for index in range(count)]
            except OSError:
                continue
            for name in names:
                try:
                    with registry.OpenKey(registry.HKEY_CURRENT_USER, rf"{path}\{name}") as app:
                        start, _ = registry.QueryValueEx(app, "LastUsedTimeStart")
                        stop, _ = registry.QueryValueEx(app, "LastUsedTimeStop")
                except OSError:
                    continue  # it has never used one
                uses.append((start, stop))
        return uses

    def register_hotkey(self, modifiers: int, key: int) -> bool:
        return bool(self._user.RegisterHotKey(None, 1, modifiers, key))

    def hotkey_presses(self) -> int:
        presses, message = 0, MSG()
        while self._user.PeekMessageW(byref(message), None, WM_HOTKEY, WM_HOTKEY, PM_REMOVE):
            presses += 1
        return presses

    def listen_to_input(self) -> bool:
        """Raw Input queues up for us, and unlike a hook cannot delay anyone's typing."""
        self._sink = self._user.CreateWindowExW(
            0, "STATIC", None, 0, 0, 0, 0, 0, HWND_MESSAGE, None, None, None
        )
        return bool(self._sink) and self._register_devices(RIDEV_INPUTSINK, self._sink)

    def raw_input(self) -> Iterator[tuple[memoryview, int]]:
        """Buffers of RAWINPUT records, and how many each holds. Each is wiped after its turn."""
        while True:
            size = UINT(sizeof(self._raw))
            count = self._user.GetRawInputBuffer(self._raw, byref(size), RAW_HEADER_BYTES)
            if count <= 0:
                return
            yield memoryview(self._raw).cast("B"), count
            ctypes.memset(self._raw, 0, sizeof(self._raw))

    def close(self) -> None:
        self._user.UnregisterHotKey(None, 1)
        if self._sink:
            self._register_devices(RIDEV_REMOVE, None)
            self._user.DestroyWindow(self._sink)
            self._sink = None

    def _register_devices(self, flags: int, target: int | None) -> bool:
        devices = (_RawInputDevice * 2)(
            *(_RawInputDevice(GENERIC_DESKTOP, usage, flags, target) for usage in (MOUSE, KEYBOARD))
        )
        return bool(self._user.RegisterRawInputDevices(devices, 2, sizeof(_RawInputDevice)))
