"""macOS, on replies written from its API documentation. They are not recordings, and none of this
was run on macOS."""

import os
from collections import Counter

import pytest

from deskstream.infra.errors import Unavailable
from deskstream.streams.capture.desktop import Area, Inputs, NoPixels, Window
from deskstream.streams.capture.platforms import macos, macos_hotkey
from deskstream.streams.capture.platforms.macos import MacOS
from deskstream.streams.privacy import Privacy
from tests.support.cli import eventually

SCREEN = Area(0, 0, 1512, 982)
PROGRAMS = {
    1: "/Applications/Visual Studio Code.app/Contents/MacOS/Electron",
    2: "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    3: "/System/Applications/Passwords.app/Contents/MacOS/Passwords",
    4: "/System/Library/CoreServices/Dock.app/Contents/MacOS/Dock",
    5: "/Applications/Safari.app/Contents/MacOS/Safari",
    6: "/Applications/Firefox.app/Contents/MacOS/firefox",
    7: "",
}
CODE, CHROME, PASSWORDS, DOCK, SAFARI, FIREFOX, SYSTEM = PROGRAMS


def listed(process, title=None, area=(100, 60, 1200, 800), layer=0, alpha=1.0):
    return {
        "kCGWindowOwnerPID": process,
        "kCGWindowOwnerName": "Übersetzt",
        "kCGWindowLayer": layer,
        "kCGWindowAlpha": alpha,
        "kCGWindowBounds": dict(zip(("X", "Y", "Width", "Height"), map(float, area), strict=True)),
    } | ({} if title is None else {"kCGWindowName": title})


class Replies:
    """Windows are numbered from 1, from the front to the back."""

    def __init__(self, *windows, elsewhere=(), **replies):
        self.on_screen, self.elsewhere = list(windows), list(elsewhere)
        self.events, self.audio, self.asked = Counter(), {}, Counter()
        self.replies = {
            "session": {"kCGSSessionOnConsoleKey": True},
            "may_record": True,
            "ask_to_record": None,
            "language": "zh-Hans-CN",
            "idle_seconds": 0.5,
            "monitors": [SCREEN, Area(-1920, -200, 0, 880)],
        } | replies

    def __getattr__(self, name):
        self.asked[name] += 1
        return lambda: self.replies[name]

    def windows(self, on_screen):
        found = self.on_screen + ([] if on_screen else self.elsewhere)
        return [window | {"kCGWindowNumber": number} for number, window in enumerate(found, 1)]

    def program(self, process):
        return PROGRAMS[process]

    def event_count(self, kind):
        return self.events[kind]

    def audio_property(self, owner, selector):
        return self.audio.get((owner, selector), [])


def desktop_of(*windows, **replies):
    return MacOS(api=Replies(*windows, **replies))


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", {})


def test_the_focus_what_is_shown_and_what_is_open():
    desktop = desktop_of(
        listed(SYSTEM, "Cursor", (300, 300, 20, 20), layer=2147483630),
        listed(SYSTEM, "Menubar", (0, 0, 1512, 37), layer=24),
        listed(SYSTEM, "Notification Center", (0, 0, 1512, 982), layer=23),
        listed(DOCK, "Dock", (0, 0, 1512, 982), layer=20),
        listed(CHROME, "invisible", alpha=0.0),
        listed(CODE, "", (300, 100, 400, 200)),
        listed(CODE, "账单.py — billing"),
        listed(PASSWORDS, "Alle", (-1500, -100, 900, 700)),
        listed(CODE, "see-through", alpha=0.8),
        elsewhere=[listed(CHROME, "minimised"), listed(CHROME, "", (0, 0, 500, 500))],
    )
    focus = desktop.sample().window
    assert focus == Window(7, "Visual Studio Code", "账单.py — billing", CODE)
    shown = desktop.shown()
    assert [(window.id, window.app) for window, _ in shown] == [
        (9, ""), (8, "Passwords"), (7, focus.app), (6, ""), (3, ""), (2, ""),
    ]  # fmt: skip
    assert shown[1].area == Area(-1500, -100, -600, 600) and shown[2].window == focus
    assert Privacy().excludes(shown[1].window.app, "Alle")
    assert [window.id for window in desktop.open_windows()] == [7, 8, 9, 10]
    assert desktop_of().focused() == Window(0, "Desktop")
    assert desktop_of(listed(SYSTEM, "plot")).focused().app == "Übersetzt"


@pytest.mark.parametrize(
    ("area", "has_toolbar"),
    [
        ((0, 38, 1512, 870), True),
        ((0, 0, 1512, 982), False),
        ((0, 124, 1512, 858), False),
        ((760, 37, 752, 945), False),
        ((-1920, -200, 1920, 1080), False),
        ((200, 100, 500, 600), False),
    ],
)
def test_chrome_has_no_toolbar_in_full_screen_or_a_pop_up(area, has_toolbar):
    window = desktop_of(listed(CHROME, "News", area)).focused()
    assert window == Window(1, "Google Chrome", "News", CHROME, has_toolbar)


@pytest.mark.parametrize(
    ("process", "title", "language", "private"),
    [
        (SAFARI, "News", "en-US", True),
        (FIREFOX, "News", "it-IT", False),
        (FIREFOX, "News — Navigazione anonima", "it-IT", True),
        (FIREFOX, "News — Private Browsing", "en-US", True),
        (FIREFOX, "os — Python documentation", "en-US", False),
    ],
)
def test_other_browsers_private_windows(process, title, language, private):
    window = desktop_of(listed(process, title), language=language).focused()
    assert Privacy().excludes(window.app, window.title) == private
    assert os.environ["LANGUAGE"] == language[:2]


def test_without_permission_focus_goes_on_and_every_browser_is_private():
    replies = Replies(listed(CODE), listed(FIREFOX), listed(CHROME), may_record=False)
    desktop = MacOS(api=replies)
    assert "Screen Recording" in desktop.warnings[0] and replies.asked["ask_to_record"] == 1
    assert desktop.sample().window == Window(1, "Visual Studio Code", "", CODE)
    assert [window.app for window in desktop.open_windows()[1:]] == ["Private", "Private"]
    with pytest.raises(NoPixels, match="Screen Recording"):
        desktop.grab(SCREEN)


@pytest.mark.parametrize(
    "session",
    [
        {"kCGSSessionOnConsoleKey": True, "CGSSessionScreenIsLocked": True},
        {"kCGSSessionOnConsoleKey": False},
    ],
)
def test_locked_or_switched_away(session):
    desktop = desktop_of(listed(CODE, "a"), session=session)
    assert desktop.sample().locked and not desktop_of().sample().locked
    with pytest.raises(NoPixels, match="locked"):
        desktop.grab(SCREEN)


def test_a_login_with_no_desktop_is_named():
    with pytest.raises(Unavailable, match="graphical login"):
        desktop_of(session=None)


def test_input_is_counted_since_the_last_sample():
    replies = Replies()
    replies.events.update({10: 9000, 1: 500})
    desktop = MacOS(api=replies)
    replies.events.update({10: 7, 11: 7, 1: 2, 3: 1, 5: 80, 22: 4})
    assert desktop.sample().inputs == Inputs(keys=7, clicks=3, scrolls=4)
    replies.events.clear()
    assert desktop.sample().inputs == Inputs()


def test_a_still_desktop_is_listed_less_often(monkeypatch):
    replies, clock = Replies(listed(CODE, "one"), idle_seconds=60), [100]
    monkeypatch.setattr(macos.time, "monotonic", lambda: clock[0])
    desktop = MacOS(api=replies)
    desktop.sample()
    replies.on_screen = [listed(CODE, "two")]
    assert (desktop.focused().title, desktop.sample().window.title) == ("two", "one")
    clock[0] += 3
    assert desktop.sample().window.title == "two"
    replies.on_screen, replies.replies["idle_seconds"] = [listed(CODE, "three")], 0.1
    assert desktop.sample().window.title == "three"


@pytest.mark.parametrize("taking_input", [0, 1])
def test_a_headset_that_only_plays_is_no_call(taking_input):
    replies = Replies()
    replies.audio = {(1, b"dIn "): [70], (70, b"gone"): [1], (1, b"prs#"): [90, 91]}
    replies.audio |= {(90, b"piri"): [0], (91, b"piri"): [taking_input]}
    assert MacOS(api=replies).sample().in_call == taking_input


@pytest.mark.parametrize(
    ("hotkey", "codes"),
    [
        ("ctrl+option+s", (1, 0x1800)),
        ("cmd+shift+5", (0x17, 0x300)),
        ("cmd+m", (0x2E, 0x100)),
        ("cmd+k", (0x28, 0x100)),
        ("F5", (0x60, 0)),
    ],
)
def test_a_press_comes_from_the_listener_once(hotkey, codes, monkeypatch, tmp_path):
    monkeypatch.setattr(macos_hotkey, "LISTENER", listener := tmp_path / "listener.py")
    listener.write_text(
        f"import sys\nassert tuple(map(int, sys.argv[1:])) == {codes}\n"
        "print('pressed', flush=True)\nsys.stdin.read()"
    )
    desktop = MacOS(hotkey, Replies())
    assert eventually(lambda: desktop.sample().hotkey, seconds=10, every=0.02)
    assert not desktop.sample().hotkey
    desktop.close()


@pytest.mark.parametrize(("program", "warning"), [("print('taken')", "is taken"), ("", "stopped")])
def test_a_listener_that_fails_is_named_once(program, warning, monkeypatch, tmp_path):
    monkeypatch.setattr(macos_hotkey, "LISTENER", listener := tmp_path / "listener.py")
    listener.write_text(program)
    desktop = MacOS("ctrl+alt+s", Replies())
    desktop.warnings.clear()
    eventually(lambda: desktop.sample() and desktop.warnings, seconds=10, every=0.02)
    desktop.sample()
    desktop.close()
    assert len(desktop.warnings) == 1 and warning in desktop.warnings[0]
