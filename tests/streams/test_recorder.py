"""The capture loop on a scripted desktop, with its seconds taken out and a stand-in for OCR."""

import base64
import io
import json
import threading
from concurrent.futures import wait
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from PIL import Image

from deskstream.infra.settings import Settings
from deskstream.streams.activitywatch.watchers import Watchers
from deskstream.streams.capture import reader, recorder, snap
from deskstream.streams.capture.control import Control
from deskstream.streams.capture.desktop import Area, Inputs, Sample, Shown, Window
from deskstream.streams.capture.reader import Reader
from deskstream.streams.capture.reading.lines import Line

EDITOR = Shown(Window(1, "Code", "notes"), Area(0, 0, 400, 600))
BROWSER = Shown(Window(2, "firefox", "Overview", has_toolbar=True), Area(400, 0, 800, 600))


class Scripted:
    """A desktop, its OCR, and the event that stops capture. Each `yield` is one sample."""

    def __init__(self, home):
        self.home, self.warnings, self.stack = home, [], [BROWSER, EDITOR]
        self.now = Sample(EDITOR.window, 5, False, Inputs())
        self.texts, self.pieces = {(10, 300): "some words"}, []
        self._readings, self._ended = [], False

    def run(self, script, **settings):
        settings = Settings(home=self.home, user="me", **{"cpu_percent": 100} | settings)
        self.control, self._script = Control(settings), script
        recorder.Recorder(settings, self.control).run(self)

    def spooled(self, kind):
        lines = b"".join(file.read_bytes() for file in self.control.spool.waiting()).splitlines()
        return [event for event in map(json.loads, lines) if event["type"] == kind]

    def wait(self, seconds):
        for thread in threading.enumerate():
            if thread.name == "snap":
                thread.join()
        wait(self._readings)
        try:
            self._ended = next(self._script, "end") == "end"
        except AssertionError as error:  # capture would outlive it
            pytest.fail(str(error))
        return self._ended

    def is_set(self):
        return self._ended

    def sample(self):
        return self.now

    def focused(self):
        return self.now.window

    def shown(self):
        return self.stack

    def open_windows(self):
        return [window for window, _ in self.stack]

    def monitors(self):
        return [Area(0, 0, 800, 600)]

    def pointer(self):
        return None

    def grab(self, area):
        self._grabbed = area
        return np.full((*area.size[::-1], 3), 255, np.uint8)

    def read(self, pixels):
        left, top = self._grabbed[:2]
        places = ((x - left, y - top, text) for (x, y), text in self.texts.items())
        return [
            Line(text, (x, y, x + 200, y + 12))
            for x, y, text in places
            if 0 <= x < pixels.shape[1] and 0 <= y < len(pixels) and pixels[y, x].any()
        ]

    def close(self):
        pass


@pytest.fixture
def desk(tmp_path, monkeypatch):
    desk, glance = Scripted(tmp_path), Reader.glance

    def noted(*args):
        desk._readings.append(reading := glance(*args))
        return reading

    for module in recorder, snap:
        monkeypatch.setattr(module, "open_desktop", lambda *_: desk)
    monkeypatch.setattr(snap, "OUTLINE_SECONDS", 0)
    monkeypatch.setattr(Reader, "_ocr", desk)
    monkeypatch.setattr(Reader, "glance", noted)
    return desk


def test_a_return_from_being_idle_is_read(desk):
    def script():
        desk.now = desk.now._replace(idle_seconds=600)
        yield from range(5)
        assert not desk.spooled("screen")
        desk.now = desk.now._replace(idle_seconds=0.1)
        yield from range(4)

    desk.run(script())
    assert [screen.get("trigger") for screen in desk.spooled("screen")] == ["return"]


def test_edits_to_hours_and_exclusions_hold_at_once_and_a_mistake_is_told(desk):
    config, other_day = desk.home / "config.yaml", datetime.now(UTC) + timedelta(days=3)
    watchers = Watchers(Settings(home=desk.home), own_capture=False)

    def script():
        config.write_text("exclude: notes")
        yield from range(3)
        config.write_text("exclude: [notes")
        yield from range(3)
        assert "config.yaml:1" in desk.control.state().warnings[0]
        config.write_text(f"exclude: diary\nhours: {other_day:%a} 9-17")
        yield from range(3)

    desk.run(script())
    assert not desk.spooled("screen")
    watchers.report("aw-watcher-window_pc", [], timedelta())
    assert watchers._privacy.excludes("gedit", "diary")


def test_an_excluded_address_beside_the_focused_window_is_blanked(desk):
    desk.texts |= {(410, 60): "https://www.paypal.com/myaccount", (410, 300): "balance"}
    desk.run(iter(range(6)), area="screen")
    assert [screen["text"] for screen in desk.spooled("screen")] == ["some words"]


def test_a_page_that_only_mentions_an_excluded_address_is_read(desk):
    desk.now = desk.now._replace(window=BROWSER.window)
    desk.texts |= {(410, 60): "en.wikipedia.org/wiki/Fintech", (410, 300): "paypal.com/myaccount"}
    desk.run(iter(range(3)))
    assert desk.spooled("screen")


@pytest.mark.parametrize(
    ("area", "pauses", "shared"),
    [
        (Area(0, 299, 300, 311), False, ["some words"]),
        (Area(5, 5, 6, 6), False, ["some words\nthe rest"]),
        (Area(5, 5, 6, 6), True, []),
        (Area(400, 0, 800, 600), False, []),
    ],
)
def test_the_hotkey_takes_only_what_was_chosen_and_may_be_kept(desk, area, pauses, shared):
    desk.texts |= {(10, 400): "the rest", (410, 60): "https://www.paypal.com/myaccount"}
    desk.select_region = lambda: (pauses and desk.control.pause(), area)[1]
    desk.now = desk.now._replace(hotkey=True)
    desk.run(iter([0]))
    assert [event["text"] for event in desk.spooled("shared")] == shared


def test_a_keyframe_has_the_secrets_past_the_last_kept_line_blanked(desk, monkeypatch):
    monkeypatch.setattr(reader, "MAX_LINES", 1)
    desk.texts[10, 400] = "password: narwhal99"
    desk.run(iter(range(2)), model="any", keyframes="always")
    (frame,), (screen,) = desk.spooled("frame"), desk.spooled("screen")
    image = Image.open(io.BytesIO(base64.b64decode(frame["jpeg"]))).convert("L")
    assert screen["text"] == "some words" and image.getpixel((100, 406)) < 30


def test_a_fault_in_a_platform_is_named_and_capture_goes_on(desk):
    def script():
        desk.shown = lambda: {}["a private title"]
        yield from range(2)
        state = desk.control.state()
        assert "KeyError" in state.detail and "title" not in state.detail
        del desk.shown
        yield from range(4)

    desk.run(script())
    assert desk.spooled("screen")
