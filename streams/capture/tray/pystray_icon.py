"""A program that shows each view on its input and prints each choice, until its input closes."""

import json
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any

from deskstream.streams.capture.tray.icons import icon

ICON_SIZE = 64


def _chosen(_tray: Any, entry: Any) -> None:
    print(entry.text, flush=True)


def show(tray: Any, line: str) -> None:
    from pystray import Menu, MenuItem

    state, label, menu = json.loads(line)
    tray.icon, tray.title = icon(state, ICON_SIZE), f"deskstream: {label}"
    tray.menu = Menu(*(MenuItem(text, _chosen, enabled=enabled) for text, enabled in menu))
    tray.visible = True


def _on_main_thread(function: Callable[..., None], *arguments: Any) -> None:
    """AppKit may be touched from no other. Windows does not mind."""
    if sys.platform == "darwin":
        from PyObjCTools import AppHelper

        AppHelper.callAfter(function, *arguments)
    else:
        function(*arguments)


def _follow(tray: Any) -> None:
    """Not ended by pystray's `stop`, which can leave its loop waiting and this process behind."""
    try:
        for line in sys.stdin:
            _on_main_thread(show, tray, line)
        _on_main_thread(setattr, tray, "visible", False)
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def main() -> None:
    import pystray

    if sys.platform == "darwin":  # no icon in the Dock
        import AppKit

        application = AppKit.NSApplication.sharedApplication()
        application.setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)
    pystray.Icon("deskstream").run(_follow)


if __name__ == "__main__":
    main()
