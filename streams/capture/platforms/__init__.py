"""One file for each kind of desktop, and the choice between them."""

import os
import sys

from deskstream.infra.errors import Unavailable
from deskstream.streams.capture.desktop import Desktop


def open_desktop(hotkey: str = "") -> Desktop:
    if sys.platform == "win32":
        from deskstream.streams.capture.platforms.windows import Windows

        return Windows(hotkey)
    if sys.platform == "darwin":
        from deskstream.streams.capture.platforms.macos import MacOS

        return MacOS(hotkey)
    if sys.platform != "linux":
        raise Unavailable(f"capture does not run on {sys.platform}; `ingest` works everywhere")
    if os.environ.get("SWAYSOCK"):
        from deskstream.streams.capture.platforms.sway import Sway

        return Sway(hotkey)
    from deskstream.streams.capture.platforms.x11 import X11

    return X11(hotkey)
