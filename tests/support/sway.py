"""A real headless sway, driven like the X desktop."""

import json
import os
import re
import shutil
import socket
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.cli import eventually
from tests.support.desktop import Desktop

SIZE = tuple(map(int, Desktop.SIZE.split("x")))
NOBODY = 65534
CONFIG = f"""
xwayland disable
output * resolution {Desktop.SIZE}
focus_follows_mouse no
for_window [app_id=".*"] floating enable
"""


class Sway(Desktop):
    def __init__(self):
        self._folder = folder = Path(tempfile.mkdtemp(prefix="sway"))
        (folder / "config").write_text(CONFIG)
        (folder / "config").chmod(0o644)
        self.variables = {
            "XDG_RUNTIME_DIR": str(folder),
            "SWAYSOCK": str(folder / "ipc"),
            "WAYLAND_DISPLAY": "wayland-1",
        }
        headless = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman"}
        self.env = dict(os.environ, LC_ALL="C.UTF-8", **self.variables)
        user = NOBODY if os.geteuid() == 0 else None  # sway will not run as root
        if user:
            os.chown(folder, user, user)
        env = {"PATH": os.defpath, "HOME": str(folder), **self.variables, **headless}
        command = ["sway", "--config", folder / "config"]
        self.server = subprocess.Popen(
            command, env=env, user=user, group=user, stderr=subprocess.DEVNULL
        )
        self._processes = [self.server]
        eventually(lambda: (folder / "wayland-1").exists() and self.tell("-t", "get_outputs"))
        self._pointer = _Pointer(folder / "wayland-1")
        self.start("wtype", "-s", "9999999", "")  # so that the seat always has a keyboard

    def tell(self, *command):
        done = subprocess.run(["swaymsg", *command], env=self.env, capture_output=True)
        return json.loads(done.stdout or "null")

    def window(self, title):
        def find(node):
            children = (*node["nodes"], *node["floating_nodes"])
            own = node["id"] if node.get("pid") and re.search(title, node["name"] or "") else None
            return own or next(filter(None, map(find, children)), None)

        return eventually(lambda: find(self.tell("-t", "get_tree")))

    def terminal(self, title, app="XTerm", place="52x8+20+20", shows=""):
        size, left, top = place.split("+")
        script = ("sh", "-c", 'printf %s "$0"; cat >/dev/null', shows)
        self.start(
            "foot",
            "-a",
            app,
            "-T",
            title,
            "-W",
            size,
            "-f",
            "DejaVu Sans Mono:pixelsize=19",
            *script,
        )
        self.tell(f"[con_id={(window := self.window(title))}] move absolute position {left} {top}")
        return window

    def focus(self, window):
        self.tell(f"[con_id={window}] focus")
        return time.time()

    def type(self, text):
        command = ["wtype", "-s", "200", "-d", "15", text, "-k", "Return"]
        subprocess.run(command, env=self.env, check=True)

    def press(self, keys):
        *held, key = keys.split("+")
        down, up = ([part for name in held for part in (flag, name)] for flag in ("-M", "-m"))
        # Its keyboard stays, since slurp crashes on a seat whose last one has gone.
        self.start("wtype", "-s", "200", *down, "-k", key, *up, "-s", "9999999", "")

    def drag(self, left, top, right, bottom):
        self._pointer.drag((left, top), (right, bottom))

    def quit(self, window):
        self.tell(f"[con_id={window}] kill")

    def cover(self, below, above):
        """A floating window is raised with the focus, and a tiled one is not."""
        self.tell(f"[con_id={below}] floating disable, focus")

    def close(self):
        self._pointer.socket.close()
        super().close()
        shutil.rmtree(self._folder)


class _Pointer:
    """wlr-virtual-pointer, spoken directly, since a headless seat has no mouse."""

    DISPLAY, REGISTRY, MANAGER, POINTER = 1, 2, 3, 4
    INTERFACE = b"zwlr_virtual_pointer_manager_v1\0"
    LEFT_BUTTON = 0x110

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(str(path))
        self._send(self.DISPLAY, 1, self.REGISTRY)
        offers = b""
        while self.INTERFACE not in offers:
            offers += self.socket.recv(1 << 16)
        at = offers.index(self.INTERFACE)
        named = struct.unpack("=10I", offers[at - 8 : at + len(self.INTERFACE)])
        self._send(self.REGISTRY, 0, *named, 1, self.MANAGER)
        self._send(self.MANAGER, 0, 0, self.POINTER)

    def drag(self, start, end):
        for place, pressed in (start, 1), (end, 0):
            for opcode, *arguments in (1, *place, *SIZE), (2, self.LEFT_BUTTON, pressed):
                self._send(self.POINTER, opcode, 0, *arguments)
                self._send(self.POINTER, 4)
                time.sleep(0.1)

    def _send(self, target, opcode, *numbers):
        size = 8 + 4 * len(numbers)
        self.socket.sendall(
            struct.pack(f"={len(numbers) + 2}I", target, size << 16 | opcode, *numbers)
        )
