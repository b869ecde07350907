"""Triggers and privacy on a real X server and a real sway."""

import base64
import io
import json
import shutil
import threading
import time
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial

import numpy as np
import pytest
from PIL import Image
from Xlib import Xatom
from Xlib.display import Display

from deskstream.infra.settings import Settings
from deskstream.streams.capture import framing, triggers
from deskstream.streams.capture.control import Control
from deskstream.streams.capture.platforms import open_desktop
from deskstream.streams.capture.reading.ocr import Ocr
from deskstream.streams.capture.recorder import Recorder
from tests.support.cli import eventually
from tests.support.events import recent_hour
from tests.support.stored_text import holders_of

TOKEN = "ghp_" + "aB3dE5gH7jK9mN2pQ2sT4vW6yZ8cF5hJ"


@pytest.fixture(scope="module")
def ocr():
    return Ocr()


@contextmanager
def recording(home, **settings):
    """Gives a function that lists the spooled events of one type."""
    settings = Settings(home=home, user="me", cpu_percent=100, **settings)
    control, stop = Control(settings), threading.Event()
    thread = threading.Thread(target=Recorder(settings, control).run, args=[stop])

    def spooled(kind):
        lines = (
            line for file in control.spool.waiting() for line in file.read_bytes().splitlines()
        )
        return [event for event in map(json.loads, lines) if event["type"] == kind]

    thread.start()
    try:
        eventually(lambda: control.state().state == "recording")
        yield spooled
    finally:
        stop.set()
        thread.join()


def words_in(ocr, picture):
    return [line.text for line in ocr.read(picture.pixels) if len(line.text) > 2] if picture else []


def test_each_trigger(any_desktop, tmp_path, monkeypatch):
    desktop = any_desktop
    notes = desktop.terminal("notes", shows="first words\n")
    chat = desktop.terminal(
        "team", "Slack", "52x8+20+300", shows="Lunch tomorrow at 1pm\n\nnot this"
    )
    desktop.focus(notes)

    with recording(tmp_path) as spooled:

        def next_screen(after):
            known = len(spooled("screen"))
            after()
            return eventually(lambda: spooled("screen")[known:])[0]

        assert "first words" in eventually(lambda: spooled("screen"))[0]["text"]
        typed = next_screen(lambda: desktop.type("the quick brown fox " * 6 + "ends"))
        assert "trigger" not in typed, "the timer's, which is the default"
        eventually(lambda: "ends" in spooled("screen")[-1]["text"])
        assert len(spooled("screen")) <= 3, "typing was left to settle"

        switched = next_screen(lambda: desktop.focus(chat))
        assert (switched["trigger"], switched["app"]) == ("focus", "Slack") and switched["process"]
        started = next_screen(
            lambda: desktop.terminal("sums", "Calculator", "20x3+700+20", "12 and 30")
        )
        assert started["trigger"] == "app_start"
        eventually(lambda: spooled("screen")[-1]["app"] == "Calculator")
        ended = next_screen(lambda: (desktop.quit(desktop.window("sums")), desktop.focus(chat)))
        assert ended["trigger"] == "app_exit"

        monkeypatch.setattr(triggers, "BREAK", 3)
        time.sleep(6)
        assert next_screen(lambda: desktop.drag(300, 450, 300, 450))["trigger"] == "return"

        desktop.press("ctrl+alt+s")

        def dragged():
            time.sleep(2.5)
            return spooled("shared") or desktop.drag(10, 290, 600, 358)

        shared = eventually(dragged)[0]
        assert (shared["text"], shared["app"]) == ("Lunch tomorrow at 1pm", "Slack")

    if "DISPLAY" in desktop.variables:
        keys, clicks, _ = map(
            sum, zip(*(e["inputs"] for e in spooled("focus") if "inputs" in e), strict=True)
        )
        assert 125 <= keys <= 130 and clicks >= 1
        assert any("pointer" in screen for screen in spooled("screen"))


@pytest.mark.parametrize(
    ("any_desktop", "area"),
    [("desktop", "screen"), ("sway", "window")],
    indirect=["any_desktop"],
)
def test_a_secret_and_an_excluded_window_appear_nowhere(any_desktop, deskstream, model, ocr, area):
    desktop = any_desktop
    deskstream.env |= desktop.variables
    deskstream.set(area=area, keyframes="always", cpu_percent=100)
    model.serve(deskstream)
    deskstream.file("home/config.yaml", "exclude: ['title: diary']")
    desktop.terminal("beside", place="30x2+700+600", shows="neighbour")
    work = desktop.terminal("work", shows=f"floor plan\n{TOKEN}\npassword: narwhal99")
    diary = desktop.terminal("walrus diary", place="20x2+200+130", shows="walrus")
    desktop.cover(work, diary)

    with deskstream.running("up"):
        eventually(lambda: deskstream.value("SELECT count() FROM frames"))
        desktop.focus(diary)
        time.sleep(3)
    # The same events two hours earlier, so that their windows close and the model is asked.
    events = deskstream.lines("export")
    earlier = [event | moved(event, events) for event in events]
    deskstream.ingest(earlier)

    texts = [event["text"] for event in events if event["type"] == "screen"]
    assert "floor plan" in texts[0] and "[redacted]" in texts[0]
    assert ("neighbour" in texts[0]) <= (area == "screen")
    assert "Private" in {event.get("app") for event in events}
    assert {"events", "stored_summaries_2min", "prompt-logs"} <= holders_of(
        "floor plan", deskstream.home
    )
    for secret in TOKEN[6:14], TOKEN[-8:], "narwhal", "walrus":
        assert not holders_of(secret, deskstream.home) - {"config.yaml"}
        assert secret not in json.dumps(model.requests)
    for frame in (event for event in events if event["type"] == "frame"):
        image = Image.open(io.BytesIO(base64.b64decode(frame["jpeg"])))
        text = " ".join(line.text for line in ocr.read(np.asarray(image)))
        assert "floor" in text and not [w for w in ("ghp", "narwhal", "walrus") if w in text]


def moved(event, events):
    first = min(datetime.fromisoformat(e.get("start") or e["at"]) for e in events)
    times = {
        name: datetime.fromisoformat(event[name]) for name in event.keys() & {"start", "end", "at"}
    }
    return {name: (time - first + recent_hour()).isoformat() for name, time in times.items()}


def test_covers_a_moved_focus_closed_windows_and_locks(any_desktop, ocr):
    desktop = any_desktop
    below = desktop.terminal("café 笔记 ok ✓", shows="visible words")
    above = desktop.terminal("vault", "KeePassXC", "20x2+200+120", shows="walrus\n")
    desktop.cover(below, above)
    with closing(open_desktop()) as own:
        window = eventually(lambda: (found := own.sample().window).id == int(below) and found)
        assert (window.app, window.title, own.sample().locked) == ("XTerm", "café 笔记 ok ✓", False)
        eventually(lambda: words_in(ocr, framing.of_window(own, window)) == ["visible words"])
        everything = partial(framing.of_region, own, None, window, lambda _: True)
        eventually(lambda: words_in(ocr, everything()) == ["visible words", "walrus"])  # no titles

        grab = own.grab
        own.grab = lambda area: (desktop.focus(above), grab(area))[1]
        assert framing.of_window(own, window) is None
        desktop.quit(below)
        desktop.quit(above)
        eventually(lambda: own.sample().window.app == "Desktop" and not own.open_windows())
        assert framing.of_window(own, window) is None

        desktop.start(*(["i3lock", "--nofork"] if "DISPLAY" in desktop.variables else ["swaylock"]))
        eventually(lambda: own.sample().locked)


def test_monitors_come_scale_and_change_on_sway(sway, ocr, monkeypatch):
    for name, value in sway.variables.items():
        monkeypatch.setenv(name, value)
    with closing(open_desktop()) as own:

        def reads():
            return words_in(ocr, framing.of_window(own, own.focused())) == ["sharp text"]

        sway.tell("output HEADLESS-1 position 0 0")
        sway.tell("create_output")
        sway.tell("output HEADLESS-2 resolution 2560x1440 scale 2 position 1280 0")
        window = sway.terminal("notes", place="30x3+1400+100", shows="sharp text")
        sway.focus(window)
        eventually(reads)
        picture = framing.of_window(own, own.focused())
        assert picture.area.left >= 1280 and picture.pixels.shape[1] == 2 * picture.area.size[0]

        sway.tell("output HEADLESS-1 resolution 1920x1080")
        sway.tell("output HEADLESS-2 position 1920 0")
        sway.tell(f"[con_id={window}] move to workspace 1, focus, move position 1300 900")
        eventually(reads)
        assert own.monitors() == [(0, 0, 1920, 1080), (1920, 0, 3200, 720)]


def test_the_resolution_changes_on_x11(desktop, ocr, monkeypatch):
    monkeypatch.setenv("DISPLAY", desktop.display)

    def resize(size):
        desktop.start("xrandr", "--output", "screen", "--off", "--fb", size).wait()

    resize("640x480")
    with closing(open_desktop()) as own:
        assert own.grab(*own.monitors()).shape[:2] == (480, 640)
        resize("1280x800")
        desktop.focus(desktop.terminal("notes", place="30x3+800+600", shows="far corner"))
        eventually(lambda: words_in(ocr, framing.of_window(own, own.focused())) == ["far corner"])


def test_a_window_with_text_where_x11_expects_numbers(desktop, monkeypatch):
    monkeypatch.setenv("DISPLAY", desktop.display)
    window = desktop.terminal("odd")
    with closing(Display()) as display, closing(open_desktop()) as own:
        odd = display.create_resource_object("window", int(window))
        odd.change_text_property(display.get_atom("_NET_WM_WINDOW_TYPE"), Xatom.STRING, "normal")
        display.sync()
        assert "odd" in [shown.window.title for shown in own.shown()]


def test_with_no_pixels_the_focus_is_still_recorded_and_the_cause_named(sway, deskstream, tmp_path):
    (programs := tmp_path / "bin").mkdir()
    for name in "sh", "swayidle", "slurp":
        (programs / name).symlink_to(shutil.which(name))
    deskstream.env |= sway.variables | {"PATH": str(programs)}
    sway.focus(sway.terminal("notes", shows="unseen"))
    with deskstream.running("up"):
        eventually(lambda: "`grim` was not found" in deskstream.run("status").stdout)
        assert "FAIL  pixels" in deskstream.run("doctor", status=1).stdout
    assert {(event["type"], event["title"]) for event in deskstream.lines("export")} == {
        ("focus", "notes")
    }
