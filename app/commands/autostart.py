"""`deskstream autostart`. Run as a program, this is what it has the system start at login."""

import io
import os
import shlex
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from deskstream.app.commands.options import group
from deskstream.app.terminal import show, warn
from deskstream.infra.errors import Problem
from deskstream.infra.settings import load_settings, team_folder

LOG = "up.log"
MAX_LOG_BYTES = 1 << 20
CARRIED = ("DESKSTREAM_HOME", "DESKSTREAM_TEAM")
"""Folders only. Any other variable may hold a password."""

commands = group()


@commands.command()
def autostart(
    switch: Annotated[
        Literal["on", "off"] | None, typer.Argument(help="Left out, says which it is.")
    ] = None,
) -> None:
    """Start `deskstream up` at every login."""
    from deskstream.infra.autostart import login_entry

    entry = login_entry()
    if switch is None:
        show(f"Autostart is on, in {entry.place}\n" if entry.is_on() else "Autostart is off\n")
        return
    if switch == "off":
        entry.turn_off()
        warn("Autostart is off. If capture is running, it goes on; `deskstream pause` holds it")
        return
    home = load_settings().home
    folders = [home, team_folder(home)] if os.environ.get("DESKSTREAM_TEAM") else [home]
    command = [sys.executable, "-P", "-m", __name__, *map(str, folders)]
    if any(character < " " for character in "".join(command)):
        raise Problem("a path with a control character cannot be started at login; rename it")
    entry.turn_on(command)
    warn(f"From the next login, `deskstream up` starts by itself and logs to {home / LOG}")
    if sys.platform == "linux":
        warn(f"On sway, add to its config: exec gio launch {shlex.quote(entry.place)}")
    own = sorted(name for name in os.environ if name.startswith(("DESKSTREAM_", "OPENAI_")))
    if left := [name for name in own if name not in CARRIED]:
        warn(
            f"These are not carried over: {', '.join(left)}. Put settings in"
            f" {home / 'config.yaml'}, and keys in your login's environment"
        )


class BoundedLog(io.TextIOBase):
    """Keeps one full file beside the current one. A full disk loses lines, and stops nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def write(self, text: str) -> int:
        with suppress(OSError):
            with self._path.open("ab") as file:
                file.write(text.encode(errors="replace")[:MAX_LOG_BYTES])
                full = file.tell() >= MAX_LOG_BYTES
            if full:
                self._path.replace(f"{self._path}.1")
        return len(text)


def _up_at_login(folders: list[str]) -> None:
    os.umask(0o077)
    os.environ.update(zip(CARRIED, folders, strict=False))
    home = Path(folders[0])
    home.mkdir(parents=True, exist_ok=True)
    sys.stdout = sys.stderr = BoundedLog(home / LOG)
    warn(f"Started at login, {datetime.now().astimezone():%Y-%m-%d %H:%M}")

    from deskstream.app.cli import main

    sys.argv = ["deskstream", "up"]
    main()


if __name__ == "__main__":
    _up_at_login(sys.argv[1:])
