"""The macOS calls that capture makes, and no decisions. None of them needs a run loop."""

import ctypes
from collections.abc import Callable
from typing import Any

from deskstream.streams.capture.desktop import Area

MAX_DISPLAYS = 32
PROC_PIDPATHINFO_MAXSIZE = 4096
AUDIO_SYSTEM_OBJECT = 1
_WINDOW_KEYS: dict[str, Callable[[Any], Any]] = {
    "kCGWindowNumber": int,
    "kCGWindowLayer": int,
    "kCGWindowAlpha": float,
    "kCGWindowOwnerPID": int,
    "kCGWindowOwnerName": str,
    "kCGWindowName": str,
    "kCGWindowBounds": lambda bounds: {str(key): float(bounds[key]) for key in bounds},
}


class Quartz:
    """What Cocoa allocates is freed only with a pool, and capture's thread has none of its own."""

    def __init__(self) -> None:
        import objc
        import Quartz as quartz

        self._quartz, self._pool = quartz, objc.autorelease_pool
        self._system = ctypes.CDLL("/usr/lib/libSystem.B.dylib")
        self._audio = ctypes.CDLL("/System/Library/Frameworks/CoreAudio.framework/CoreAudio")

    def windows(self, on_screen: bool) -> list[dict[str, Any]]:
        """Those on screen come from the front to the back."""
        quartz = self._quartz
        options = quartz.kCGWindowListExcludeDesktopElements
        if on_screen:
            options |= quartz.kCGWindowListOptionOnScreenOnly
        with self._pool():
            return [
                {
                    key: plain(value)
                    for key, plain in _WINDOW_KEYS.items()
                    if (value := window.get(key)) is not None
                }
                for window in quartz.CGWindowListCopyWindowInfo(options, 0) or ()
            ]

    def session(self) -> dict[str, bool] | None:
        """None outside a graphical login."""
        with self._pool():
            if (session := self._quartz.CGSessionCopyCurrentDictionary()) is None:
                return None
            keys = ("kCGSSessionOnConsoleKey", "CGSSessionScreenIsLocked")
            return {key: bool(session[key]) for key in keys if key in session}

    def program(self, process: int) -> str:
        path = ctypes.create_string_buffer(PROC_PIDPATHINFO_MAXSIZE)
        self._system.proc_pidpath(process, path, len(path))
        return path.value.decode(errors="replace")

    def idle_seconds(self) -> float:
        quartz = self._quartz
        return float(
            quartz.CGEventSourceSecondsSinceLastEventType(
                quartz.kCGEventSourceStateCombinedSessionState, quartz.kCGAnyInputEventType
            )
        )

    def event_count(self, kind: int) -> int:
        state = self._quartz.kCGEventSourceStateCombinedSessionState
        return int(self._quartz.CGEventSourceCounterForEventType(state, kind))

    def may_record(self) -> bool:
        return bool(self._quartz.CGPreflightScreenCaptureAccess())

    def ask_to_record(self) -> None:
        """The system prompts only once, and from then on lists the program in its settings."""
        self._quartz.CGRequestScreenCaptureAccess()

    def monitors(self) -> list[Area]:
        """A display that sleeps is not among them."""
        with self._pool():
            failed, displays, count = self._quartz.CGGetActiveDisplayList(MAX_DISPLAYS, None, None)
            bounds = [] if failed else map(self._quartz.CGDisplayBounds, displays[:count])
            return [
                Area(round(x), round(y), round(x + width), round(y + height))
                for (x, y), (width, height) in bounds
            ]

    def pointer(self) -> tuple[int, int]:
        with self._pool():
            x, y = self._quartz.CGEventGetLocation(self._quartz.CGEventCreate(None))
            return round(x), round(y)

    def language(self) -> str:
        """Such as `zh-Hans-CN`."""
        from Foundation import NSLocale

        with self._pool():
            return str(next(iter(NSLocale.preferredLanguages()), ""))

    def audio_property(self, owner: int, selector: bytes) -> list[int]:
        """One that is made of 32-bit numbers. Empty if the owner has no such property."""
        address = (ctypes.c_uint32 * 3)(int.from_bytes(selector), int.from_bytes(b"glob"), 0)
        size, owner_id = ctypes.c_uint32(), ctypes.c_uint32(owner)
        request = (owner_id, address, 0, None, ctypes.byref(size))
        if self._audio.AudioObjectGetPropertyDataSize(*request):
            return []
        values = (ctypes.c_uint32 * (size.value // 4))()
        failed = self._audio.AudioObjectGetPropertyData(*request, values)
        return [] if failed else list(values)[: size.value // 4]
