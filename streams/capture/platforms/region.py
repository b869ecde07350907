"""Lets the person drag out a region. Tk needs a main thread, and so gets a process of its own."""

import json
import logging
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from deskstream.streams.capture.desktop import Area

PATIENCE_SECONDS = 30
FADE_SECONDS = 0.2

log = logging.getLogger(__name__)


def region_warnings() -> list[str]:
    if find_spec("_tkinter"):
        return []
    return ["this Python has no tkinter, so the hotkey takes the whole window; install tkinter"]


def select_region(monitors: list[Area]) -> Area | None:
    if region_warnings():
        return Area(0, 0, 0, 0)
    overlay = Path(__file__).with_name("region_overlay.py")
    try:
        done = subprocess.run(
            [sys.executable, "-P", overlay, json.dumps(monitors)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        log.warning("No region can be selected: %s", cause)
    if done.returncode or not done.stdout.strip():
        return None
    time.sleep(FADE_SECONDS)  # or the overlay is in the picture
    return Area(*map(int, done.stdout.split()))
