"""Each platform's way to run a command at login."""

import os
import plistlib
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Protocol

from deskstream.infra.errors import Problem
from deskstream.infra.files import replace_durably

NAME = "deskstream"
RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
APPROVED_KEY = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
MAX_RUN_COMMAND = 260


class LoginEntry(Protocol):
    place: str

    def is_on(self) -> bool: ...

    def turn_on(self, command: Sequence[str]) -> None: ...

    def turn_off(self) -> None: ...


def login_entry() -> LoginEntry:
    if sys.platform == "win32":
        return RunKey()
    return LaunchAgent() if sys.platform == "darwin" else XdgEntry()


class _File:
    def __init__(self, path: Path) -> None:
        self._path, self.place = path, str(path)

    def is_on(self) -> bool:
        return self._path.exists()

    def turn_off(self) -> None:
        self._path.unlink(missing_ok=True)

    def _write(self, content: bytes) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        replace_durably(self._path, content)


class XdgEntry(_File):
    def __init__(self) -> None:
        config = Path(os.environ.get("XDG_CONFIG_HOME", ""))
        config = config if config.is_absolute() else Path.home() / ".config"
        super().__init__(config / "autostart" / f"{NAME}.desktop")

    def is_on(self) -> bool:
        """A desktop's settings switch an entry off by adding a line."""
        off = rb"(?m)^(?:Hidden=true|X-GNOME-Autostart-enabled=false)"
        return super().is_on() and not re.search(off, self._path.read_bytes())

    def turn_on(self, command: Sequence[str]) -> None:
        # Launchers cannot find a program whose path has either, but pass it on as an argument.
        through = ["nice", "-n", "0"] if re.search("[%=]", command[0]) else []
        lines = (
            "[Desktop Entry]",
            "Type=Application",
            f"Name={NAME}",
            "Comment=Keeps a work log of this desktop",
            f"Exec={' '.join(map(_exec_argument, [*through, *command]))}",
            "Terminal=false",
        )
        self._write("\n".join([*lines, ""]).encode())


def _exec_argument(text: str) -> str:
    """Quoted as an argument, and then escaped again as a string value."""
    if not re.fullmatch(r"[\w./-]+", text, re.ASCII):
        text = '"' + re.sub(r'["`$\\]', r"\\\g<0>", text) + '"'
    return text.replace("\\", "\\\\").replace("%", "%%")


class LaunchAgent(_File):
    def __init__(self) -> None:
        super().__init__(Path.home() / "Library" / "LaunchAgents" / f"{NAME}.plist")

    def turn_on(self, command: Sequence[str]) -> None:
        agent = {
            "Label": NAME,
            "ProgramArguments": list(command),
            "RunAtLoad": True,
            "LimitLoadToSessionType": "Aqua",
            # Not after every failure: a bad setting would restart it every ten seconds.
            "KeepAlive": {"Crashed": True},
        }
        self._write(plistlib.dumps(agent))


class RunKey:
    place = rf"HKEY_CURRENT_USER\{RUN_KEY}"

    def __init__(self) -> None:
        self._registry = import_module("winreg")

    def is_on(self) -> bool:
        """Task Manager switches an entry off with an odd first byte under another key."""
        approval = self._read(APPROVED_KEY)
        refused = isinstance(approval, bytes) and int.from_bytes(approval[:1]) % 2
        return bool(self._read(RUN_KEY)) and not refused

    def turn_on(self, command: Sequence[str]) -> None:
        python, *arguments = command
        windowless = Path(python).with_name("pythonw.exe")
        if not windowless.exists():
            raise Problem(f"{windowless} is missing; install deskstream in a Python that has it")
        line = subprocess.list2cmdline([windowless, *arguments])
        if len(line) > MAX_RUN_COMMAND:
            raise Problem(
                f"Windows runs at most {MAX_RUN_COMMAND} characters at login, and this takes"
                f" {len(line)}; move deskstream or DESKSTREAM_HOME to a shorter path"
            )
        registry = self._registry
        with registry.CreateKey(registry.HKEY_CURRENT_USER, RUN_KEY) as key:
            registry.SetValueEx(key, NAME, 0, registry.REG_SZ, line)
        self._delete(APPROVED_KEY)

    def turn_off(self) -> None:
        self._delete(RUN_KEY)
        self._delete(APPROVED_KEY)

    def _read(self, path: str) -> object:
        registry = self._registry
        with suppress(FileNotFoundError), registry.OpenKey(registry.HKEY_CURRENT_USER, path) as key:
            return registry.QueryValueEx(key, NAME)[0]
        return None

    def _delete(self, path: str) -> None:
        registry = self._registry
        with (
            suppress(FileNotFoundError),
            registry.OpenKey(registry.HKEY_CURRENT_USER, path, 0, registry.KEY_SET_VALUE) as key,
        ):
            registry.DeleteValue(key, NAME)
