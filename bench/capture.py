"""What the real `capture` process costs on Xvfb, and what its events take on disk.

Usage: python -m bench.capture [--minutes 5] [--frames 10000]
"""

import argparse
import itertools
import random
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
from Xlib import X
from Xlib.display import Display

from bench.recording import SITTINGS, frames_of
from bench.workload import WORDS
from deskstream.streams.capture.reading.ocr import Ocr
from tests.support.desktop import Desktop, desktop
from tests.support.pictures import rendered
from tests.support.team import running_team

MONTH_HOURS = 176
SECONDS_A_FRAME = 5


class Screen(Desktop):
    """One window that shows recorded frames, while keys are really pressed."""

    SIZE = "1920x1080"

    def __init__(self):
        super().__init__()
        self._x = Display(self.display)
        screen = self._x.screen()
        self._window = screen.root.create_window(0, 0, 1920, 1080, 0, X.CopyFromParent)
        self._window.set_wm_class("work", "Work")
        self._window.set_wm_name("recorded")
        self._window.map()
        self._x.sync()
        self.focus(self.window("recorded"))
        self._pen = self._window.create_gc()

    def show(self, file, title):
        self._window.set_wm_name(title)
        self._window.put_pil_image(self._pen, 0, 0, Image.open(file).convert("RGB"))
        self._x.sync()


def cost(process, work):
    """The share of a core, and the peak in MB."""
    before, began, peak = sum(process.cpu_times()[:4]), time.monotonic(), 0
    for _ in work:
        peak = max(peak, process.memory_info().rss)
    share = (sum(process.cpu_times()[:4]) - before) / (time.monotonic() - began)
    return f"{share:.2%} of a core, {peak >> 20} MB"


def steady_work(screen, minutes):
    """A burst of keys, then a new frame, every five seconds."""
    sittings = (sitting for sitting in SITTINGS if sitting.width == 1920)
    frames = [frame for sitting in sittings for frame in frames_of(sitting, "held-aside")]
    for file, kind, _ in itertools.islice(itertools.cycle(frames), minutes * 60 // SECONDS_A_FRAME):
        due = time.monotonic() + SECONDS_A_FRAME
        screen.xdotool("type", "--delay", "200", "x" * 20)
        screen.show(file, kind)
        time.sleep(max(0, due - time.monotonic()))
        yield


def whole_process(minutes):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        team, screen = (
            stack.enter_context(running_team(folder, clickhouse=False)),
            stack.enter_context(desktop(Screen)),
        )
        machine = team.join("ada", "--send", "images")
        machine.env |= screen.variables
        machine.set(keyframes="always")
        process = psutil.Process(stack.enter_context(machine.running("up", ready="Capture is")).pid)
        cost(process, steady_work(screen, 1))  # start-up, and the budget that it begins with
        print("Steady work:", cost(process, steady_work(screen, minutes)), flush=True)
        cost(process, (time.sleep(1) for _ in range(90)))  # the last frame may wait for the budget
        print("Still screen:", cost(process, (time.sleep(1) for _ in range(120))), flush=True)
        print("Read:", team.operator.sql("SELECT type, count() FROM events GROUP BY type"))
        sizes = (
            "SELECT table, sum(bytes_on_disk) AS n FROM system.parts WHERE active GROUP BY table"
        )
        stored = {row["table"]: row["n"] for row in team.operator.sql(sizes)}
    month = {table: size * MONTH_HOURS * 60 / (minutes + 1) / 1e6 for table, size in stored.items()}
    print(f"A month: {sum(month.values()):.0f} MB, of which pictures are {month['frames']:.0f} MB")


def many_frames(count):
    """A terminal that scrolls by one new line a frame, with no budget and no waiting."""
    ocr, chance, pixels = Ocr(), random.Random(0), np.full((240, 700, 3), 255, np.uint8)
    for frame in range(1, count + 1):
        line = " ".join(chance.choices(WORDS, k=chance.randint(1, 12 if frame % 20 == 0 else 2)))
        pixels = np.vstack(
            [pixels[24:], rendered([(5, 0, f"{frame % 999} {line}")], size=(700, 24))]
        )
        ocr.read(pixels)
        if frame % (count // 5) == 0:
            print(
                f"The reader after {frame:,} frames: {psutil.Process().memory_info().rss >> 20} MB",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=int, default=5)
    parser.add_argument("--frames", type=int, default=10_000)
    options = parser.parse_args()
    if options.minutes:
        whole_process(options.minutes)
    if options.frames:
        many_frames(options.frames)
