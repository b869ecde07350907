"""A program that holds one hotkey, and prints `pressed` for each press, until its input closes.

Carbon's hotkeys need no permission and see no other key, but only a main thread receives them.
"""

import ctypes
import os
import sys
import threading
from ctypes import byref, c_double, c_uint32, c_ulong, c_void_p

EXCLUSIVE, HOT_KEY_PRESSED, FOREVER = 1, 5, -1.0


class _Pair(ctypes.Structure):
    """An EventHotKeyID or an EventTypeSpec."""

    _fields_ = (("code", c_uint32), ("number", c_uint32))


def _end_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def main(key: int, modifiers: int) -> None:
    import AppKit

    threading.Thread(target=_end_with_parent, daemon=True).start()
    application = AppKit.NSApplication.sharedApplication()
    application.setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)  # no Dock icon
    carbon = ctypes.CDLL("/System/Library/Frameworks/Carbon.framework/Carbon")
    carbon.GetEventDispatcherTarget.restype = c_void_p
    target = c_void_p(carbon.GetEventDispatcherTarget())
    name, held, event = _Pair(int.from_bytes(b"dskS"), 1), c_void_p(), c_void_p()
    if carbon.RegisterEventHotKey(key, modifiers, name, target, EXCLUSIVE, byref(held)):
        print("taken", flush=True)
        os._exit(1)  # Python cannot shut down while a thread reads its input
    carbon.GetEventClass.restype = carbon.GetEventKind.restype = c_uint32
    wanted = int.from_bytes(b"keyb"), HOT_KEY_PRESSED
    while not carbon.ReceiveNextEvent(c_ulong(0), None, c_double(FOREVER), True, byref(event)):
        if (carbon.GetEventClass(event), carbon.GetEventKind(event)) == wanted:
            print("pressed", flush=True)
        else:
            carbon.SendEventToEventTarget(event, target)
        carbon.ReleaseEvent(event)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
