"""Tries each step of capture once, and keeps nothing."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.answers import Check
from deskstream.streams.capture.platforms import open_desktop

WORDS = "deskstream reads this"


def self_test(settings: Settings) -> Iterator[Check]:
    step = "display"
    try:
        with closing(open_desktop()) as desktop:
            sample, monitors = desktop.sample(), desktop.monitors()
            yield Check(step, True, f"{type(desktop).__name__}; {sample.window.app} has the focus")
            yield from (Check(step, False, warning) for warning in desktop.warnings)
            step = "pixels"
            sizes = ("{1}×{0}".format(*desktop.grab(monitor).shape) for monitor in monitors)
            yield Check(step, bool(monitors), ", ".join(sizes) or "no monitor is on")
    except Problem as problem:
        by_watchers = step == "display" and bool(settings.activitywatch_port)
        yield Check(step, by_watchers, f"{problem}{'; watchers can report' * by_watchers}")
    else:
        yield _reading()


def _reading() -> Check:
    from PIL import Image, ImageDraw

    from deskstream.streams.capture.reading.ocr import Ocr

    image = Image.new("RGB", (320, 60), "white")
    ImageDraw.Draw(image).text((10, 20), WORDS, "black", font_size=18)
    read = " ".join(line.text for line in Ocr().read(np.array(image)))
    return Check("reading", read == WORDS, f"a test picture was read as {read!r}")
