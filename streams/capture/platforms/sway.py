"""A Wayland desktop under sway: windows from its socket, pixels from grim, input from swayidle."""

import re
import select
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from deskstream.infra.errors import Unavailable
from deskstream.infra.hotkeys import read_hotkey
from deskstream.streams.capture.desktop import (
    NO_WINDOW,
    Area,
    NoPixels,
    Pixels,
    Sample,
    Shown,
    Window,
)
from deskstream.streams.capture.platforms.microphone import in_call
from deskstream.streams.capture.platforms.sway_ipc import (
    COMMAND,
    GET_TREE,
    SUBSCRIBE,
    Connection,
    Node,
)

LOCKERS = {"swaylock", "gtklock", "waylock", "hyprlock"}
GRAB_SECONDS = 3
CHOOSE_SECONDS = 60
PRESSED = "nop deskstream"

_MODIFIERS = {"ctrl": "Ctrl", "alt": "Mod1", "shift": "Shift", "super": "Mod4"}
_PPM = re.compile(rb"P6\s(\d+)\s(\d+)\s255\s")


class Sway:
    def __init__(self, hotkey: str = "") -> None:
        if not shutil.which("swayidle"):
            raise Unavailable(
                "`swayidle` was not found, and only it can tell idle time; install it"
            )
        self._requests, self._events = Connection(), Connection()
        self._idleness: _Idleness | None = None
        self._last_focus = 0
        self.warnings: list[str] = []
        self._keys = ""
        if hotkey:
            modifiers, key = read_hotkey(hotkey)
            self._keys = "+".join([*(_MODIFIERS[name] for name in sorted(modifiers)), key])
            self._events.ask(SUBSCRIBE, '["binding", "workspace"]', object)
            self._bind()
            if not shutil.which("slurp"):
                self.warnings.append("`slurp` was not found, and the hotkey needs it; install it")

    def sample(self) -> Sample:
        self._idleness = self._idleness or _Idleness()
        tree = self._tree()
        window, blind = _focus_in(tree), any(view.inhibit_idle for view in tree.views())
        idle = self._idleness.seconds(blind and window.id == self._last_focus)
        self._last_focus = window.id
        # A locker takes the focus from every node, as a launcher does.
        locked = not any(node.focused for node, _ in tree.walk()) and _locker_runs()
        return Sample(window, idle, locked, None, self._pressed(), in_call(idle), blind)

    def focused(self) -> Window:
        return _focus_in(self._tree())

    def shown(self) -> list[Shown]:
        return [part for view in self._tree().views() if view.visible for part in view.shown()]

    def open_windows(self) -> list[Window]:
        return [view.window() for view in self._tree().views()]

    def monitors(self) -> list[Area]:
        return [output.rect.area() for output in self._tree().nodes if output.name != "__i3"]

    def pointer(self) -> None:
        """Wayland tells only the window under it."""

    def grab(self, area: Area) -> Pixels:
        place = "{},{} {}x{}".format(area.left, area.top, *area.size)
        done = _run("grim", "-g", place, "-t", "ppm", "-", seconds=GRAB_SECONDS)
        if not (header := _PPM.match(done.stdout)):
            raise NoPixels(
                f"`grim` gave no picture ({done.stderr.decode(errors='replace').strip()})"
            )
        rgb = np.frombuffer(done.stdout, np.uint8, offset=header.end())
        return np.asarray(
            cv2.cvtColor(rgb.reshape(int(header[2]), -1, 3), cv2.COLOR_RGB2BGR), np.uint8
        )

    def select_region(self) -> Area | None:
        done = _run("slurp", "-f", "%x %y %w %h", seconds=CHOOSE_SECONDS)
        if done.returncode and b"cancel" in done.stderr:
            return None
        if done.returncode:
            raise NoPixels(f"`slurp` failed ({done.stderr.decode(errors='replace').strip()})")
        left, top, width, height = map(int, done.stdout.split())
        return Area(left, top, left + width, top + height)

    def close(self) -> None:
        if self._idleness:
            self._idleness.close()
        if self._keys:
            with suppress(Unavailable):
                self._requests.ask(COMMAND, f"unbindsym {self._keys}", object)
        self._requests.socket.close()
        self._events.socket.close()

    def _tree(self) -> Node:
        return self._requests.ask(GET_TREE, "", Node)

    def _bind(self) -> None:
        self._requests.ask(COMMAND, f"bindsym --no-repeat {self._keys} {PRESSED}", object)

    def _pressed(self) -> bool:
        pressed = False
        while select.select([self._events.socket], [], [], 0)[0]:
            event = self._events.receive(dict[str, Any])
            pressed |= event.get("binding", {}).get("command") == PRESSED
            if event.get("change") == "reload":
                self._bind()
        return pressed


class _Idleness:
    """swayidle says when input has stopped for a second, and when it starts again."""

    def __init__(self) -> None:
        command = ["swayidle", "-C", "/dev/null", "timeout", "1", "printf 0", "resume", "printf 1"]
        self._process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
        )
        self._active, self._last_input = True, _clock()

    def seconds(self, unreliable: bool) -> float:
        pipe: Any = self._process.stdout
        news = b""
        if select.select([pipe], [], [], 0)[0]:
            if not (news := pipe.read(4096)):
                raise Unavailable("`swayidle` has ended; check WAYLAND_DISPLAY")
            self._active = news.endswith(b"1")
        # Input may have both started and stopped since the last sample.
        if b"1" in news or (self._active and not unreliable):
            self._last_input = _clock()
        return _clock() - self._last_input

    def close(self) -> None:
        with self._process:
            self._process.kill()


def _clock() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def _focus_in(tree: Node) -> Window:
    """When a split has the focus, none of its windows does."""
    return next((view.window() for view in tree.views() if view.focused), Window(0, NO_WINDOW))


def _locker_runs() -> bool:
    for name in Path("/proc").glob("[0-9]*/comm"):
        with suppress(OSError):
            if name.read_bytes().strip().decode(errors="replace") in LOCKERS:
                return True
    return False


def _run(*command: str, seconds: float) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, check=False
        )
    except FileNotFoundError:
        raise NoPixels(f"`{command[0]}` was not found; install it") from None
    except subprocess.TimeoutExpired:
        raise NoPixels(f"`{command[0]}` did not answer; is the monitor off?") from None
