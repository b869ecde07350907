"""This machine's browser and clipboard."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from deskstream.infra.errors import Problem

BROWSER_START_SECONDS = 3
_OPEN = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.argv[1]))"


def need_display() -> None:
    names = ("DISPLAY", "WAYLAND_DISPLAY")
    if sys.platform == "linux" and not any(map(os.environ.get, names)):
        raise Problem("there is no desktop here; confirm it on one")


def need_browser() -> None:
    if not os.environ.get("BROWSER"):
        need_display()


def open_in_browser(url: str) -> str:
    """From a process of its own, since `webbrowser` waits for some browsers to be closed."""
    nowhere = subprocess.DEVNULL
    opener = subprocess.Popen(
        [sys.executable, "-I", "-c", _OPEN, url],
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        start_new_session=True,
    )
    with suppress(subprocess.TimeoutExpired):
        if opener.wait(BROWSER_START_SECONDS):
            raise Problem("no browser could be started; set BROWSER")
    return f"Opened {url}"


def copy_to_clipboard(text: str) -> str:
    import pyperclip

    with _clipboard():
        pyperclip.copy(text)
    if read_clipboard() != text:  # pyperclip does not notice when its program fails
        raise Problem("the clipboard did not take the text")
    return "Copied to the clipboard"


def read_clipboard() -> str:
    import pyperclip

    with _clipboard():
        return pyperclip.paste()


@contextmanager
def _clipboard() -> Iterator[None]:
    """xclip stays on to serve the text, and would hold our output open for whoever reads it."""
    import pyperclip

    # Only Linux has it, and at login on Windows there is no output to copy.
    kept = {number: os.dup(number) for number in (1, 2) if sys.platform == "linux"}
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        for number in kept:
            os.dup2(nowhere.fileno(), number)
    try:
        yield
    except pyperclip.PyperclipException:
        raise Problem("there is no clipboard program; install xclip or wl-clipboard") from None
    finally:
        for number, copy in kept.items():
            os.dup2(copy, number)
            os.close(copy)
