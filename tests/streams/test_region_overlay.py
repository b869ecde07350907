"""The overlay and the screenshots of macOS and Windows, run on Xvfb, where they also work."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from deskstream.streams.capture.desktop import Area, NoPixels
from deskstream.streams.capture.platforms import region
from deskstream.streams.capture.platforms.screenshots import Screenshots
from tests.support import desktop as desktops
from tests.support.cli import eventually

MONITORS = [Area(0, 0, 640, 800), Area(640, 0, 1280, 800)]
needs_tk = pytest.mark.skipif(bool(region.region_warnings()), reason="this Python has no tkinter")


@pytest.fixture(scope="module")
def screen():
    with desktops.desktop() as running, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", running.display)
        yield running


@needs_tk
@pytest.mark.parametrize(
    ("gesture", "expected"),
    [
        ("mousemove 900 500 mousedown 1 mousemove 200 120 mouseup 1", Area(200, 120, 900, 500)),
        ("mousemove 700 300 click 1", Area(700, 300, 700, 300)),
        ("mousemove 300 300 click 3", None),
    ],
)
def test_dragging_clicking_and_giving_up(screen, gesture, expected):
    """Not Escape, since on X11 Tk gives a window with no frame no keyboard."""

    def sheets():
        return screen.xdotool("search", "--onlyvisible", "--name", "deskstream region").split()

    with ThreadPoolExecutor() as pool:
        selecting = pool.submit(region.select_region, MONITORS)
        eventually(lambda: len(sheets()) == 2, seconds=10, every=0.1)
        screen.xdotool("sleep", "0.2", *gesture.split())
        assert selecting.result(10) == expected
    assert not sheets()


@needs_tk
def test_an_overlay_that_is_left_alone_or_cannot_open_gives_nothing(screen, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(region, "PATIENCE_SECONDS", 0.5)
        assert region.select_region(MONITORS) is None
    monkeypatch.delenv("DISPLAY")
    assert region.select_region(MONITORS) is None
    assert "No region can be selected" in caplog.text


def test_with_no_tkinter_the_hotkey_counts_as_a_click(monkeypatch):
    monkeypatch.setattr(region, "find_spec", lambda _: None)
    assert "install tkinter" in region.region_warnings()[0]
    assert region.select_region(MONITORS).size == (0, 0)


def test_screenshots_are_writable_and_go_on_after_a_failure(screen):
    screen.terminal("white")
    with closing(Screenshots()) as screenshots:
        with pytest.raises(NoPixels):
            screenshots.grab(Area(5000, 0, 5100, 100), MONITORS)
        pixels = screenshots.grab(Area(100, 100, 301, 150), MONITORS)
    assert pixels.shape == (50, 201, 4) and pixels.flags.writeable
    assert pixels[..., :3].min() == 255
