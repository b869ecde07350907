"""The tray icon on macOS and Windows, whose toolkits want a process's main thread."""

import asyncio
import contextlib
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE

from deskstream.infra.errors import Unavailable
from deskstream.streams.capture.control import Control
from deskstream.streams.capture.tray.view import Tray

COMMAND = (sys.executable, "-P", "-m", "deskstream.streams.capture.tray.pystray_icon")
EXIT_SECONDS = 2


async def show(control: Control) -> None:
    """Runs until the child ends. A view goes to it on each line, and a choice comes back."""
    tray = Tray(control)
    child = await asyncio.create_subprocess_exec(*COMMAND, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    views, choices = child.stdin, child.stdout
    assert views and choices

    async def follow() -> None:
        async for view in tray.changes():
            views.write(json.dumps(view).encode() + b"\n")

    following = asyncio.create_task(follow())
    try:
        async for line in choices:
            tray.choose(line.decode(errors="replace").strip())
    finally:
        following.cancel()
        views.close()  # if it is killed, Windows goes on showing its icon
        try:
            await asyncio.wait_for(child.wait(), EXIT_SECONDS)
        except TimeoutError:
            with contextlib.suppress(ProcessLookupError):
                child.kill()
            await child.wait()
    raise Unavailable(f"`python -m {COMMAND[-1]}` ended with status {child.returncode}")
