"""Windows, on replies written from its API documentation. They are not recordings, and none of
this was run on Windows."""

import ctypes
import os
import struct
import sys
import time
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest

from deskstream.infra.errors import Unavailable
from deskstream.streams.capture.desktop import Area, Inputs, NoPixels, Window
from deskstream.streams.capture.platforms import windows_api
from deskstream.streams.capture.platforms.windows import Windows
from deskstream.streams.catalogue import recognise
from deskstream.streams.privacy import Privacy

MAIN, LEFT = Area(0, 0, 3840, 2160), Area(-1920, 0, 0, 1080)
OVERLAPPED, POPUP, MINIMISED = 0x10CF0000, 0x90000000, 0x30CF0000
CHROME = r"C:\Program Files\Google\Chrome\Application\chrome.exe"
FRAME_HOST = r"C:\Windows\System32\ApplicationFrameHost.exe"
CORE = "Windows.UI.Core.CoreWindow"


@dataclass
class Hwnd:
    program: str = r"C:\Apps\Code.exe"
    title: str = "账单.py - billing - Visual Studio Code"
    kind: str = "Chrome_WidgetWin_1"
    style: int = OVERLAPPED
    extended_style: int = 0
    owner: int = 0
    dpi: int = 192
    cloaked: bool = False
    frame: Area | None = field(default=Area(100, 100, 2100, 1500))
    rectangle: Area | None = field(default=Area(89, 100, 2111, 1511))
    parent: int = 0
    enumerated: bool = True


class Replies:
    """Windows are numbered from 1, from the top down. The first has the foreground."""

    def __init__(self, *windows, **replies):
        self.windows = dict(enumerate(windows, 1))
        self.registered = []
        self.replies = {
            "foreground": min(self.windows, default=0),
            "monitors": [MAIN, LEFT],
            "language": "ru_RU",
            "listen_to_input": True,
            "ticks": 3_600_000,
            "last_input_tick": 3_598_500,
            "input_desktop": "Default",
            "session": session(),
            "microphone_uses": [],
            "raw_input": [],
            "hotkey_presses": 0,
            "free": True,
        } | replies

    def __getattr__(self, name):
        return lambda *hwnd: getattr(self.windows[hwnd[0]], name) if hwnd else self.replies[name]

    def top_level(self):
        return [n for n, w in self.windows.items() if w.enumerated and not w.parent]

    def children(self, parent, kind):
        return [n for n, w in self.windows.items() if (w.parent, w.kind) == (parent, kind)]

    def process(self, handle):
        return handle + 100

    def program(self, process):
        return self.windows[process - 100].program

    def register_hotkey(self, modifiers, key):
        self.registered.append((modifiers, key))
        return self.replies["free"]


def session(state=0, flags=1):
    return struct.pack("<I4xIii", 1, 2, state, flags).ljust(232, b"\0")


def desktop_of(*windows, **replies):
    return Windows(api=Replies(*windows, **replies))


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", {})


def test_the_focus_is_named_as_the_catalogue_knows_it():
    sample = desktop_of(Hwnd()).sample()
    assert sample.window == Window(1, "Code", Hwnd.title, 101)
    assert recognise(sample.window.app, sample.window.title).subject == "账单.py (billing)"
    assert sample[1:6] == (1.5, False, Inputs(), False, False)
    assert desktop_of(Hwnd("", "half \ud83d")).focused()[1:3] == ("Unknown", "half ?")


@pytest.mark.parametrize(
    "windows",
    [
        [],
        [Hwnd(kind="Progman")],
        [Hwnd(style=MINIMISED)],
        [Hwnd(cloaked=True)],
        [Hwnd(kind="XamlExplorerHostIslandWindow")],
        [Hwnd(r"C:\Windows\Explorer.EXE", "Task View", CORE)],
    ],
)
def test_nothing_has_the_focus(windows):
    desktop = desktop_of(*windows)
    assert desktop.focused() == Window(0, "Desktop")
    assert not any(shown.window.app for shown in desktop.shown())


def test_a_uwp_app_is_found_behind_its_frame():
    frame = Hwnd(FRAME_HOST, "Vault", "ApplicationFrameWindow")
    inner = Hwnd(r"C:\Program Files\WindowsApps\x\Bitwarden.exe", kind=CORE, parent=1)
    assert desktop_of(frame, inner).focused() == Window(1, "Bitwarden", "Vault", 102)
    assert desktop_of(frame).focused().app == "Vault"


def test_what_is_shown_and_what_is_open():
    desktop = desktop_of(
        Hwnd(title="NVIDIA overlay", extended_style=0x800A8, frame=MAIN),
        Hwnd(title="", kind="#32768", style=POPUP, frame=None, rectangle=Area(5, 5, 90, 90)),
        Hwnd(title="focused"),
        Hwnd(title="on the left", frame=Area(-900, 10, -100, 700)),
        Hwnd(title="see-through", extended_style=0x80000),
        Hwnd(title="other desktop", cloaked=True),
        Hwnd(title="minimised", style=MINIMISED),
        Hwnd(title="hidden", style=0xCF0000),
        Hwnd(FRAME_HOST, "Settings", "ApplicationFrameWindow", cloaked=True),
        Hwnd(title="Program Manager", kind="Progman", frame=MAIN),
        Hwnd(title="New notification", kind=CORE, enumerated=False),
        foreground=3,
    )
    shown = desktop.shown()
    assert [(w.id, w.app) for w, _ in shown] == [
        (5, ""), (4, "Code"), (3, "Code"), (2, ""), (11, ""),
    ]  # fmt: skip
    assert shown[2] == (desktop.focused(), Hwnd.frame)
    assert shown[3].area == Area(5, 5, 90, 90)
    assert [window.id for window in desktop.open_windows()] == [3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("difference", "has_toolbar"),
    [
        ({}, True),
        ({"style": 0x100B0000, "frame": MAIN}, False),
        ({"frame": Area(0, 0, 1000, 1200)}, False),
        ({"frame": Area(0, 0, 1000, 1200), "dpi": 96}, True),
        ({"extended_style": 0x8}, False),
        ({"owner": 7}, False),
    ],
)
def test_only_a_browsers_main_window_has_a_toolbar(difference, has_toolbar):
    window = desktop_of(Hwnd(CHROME, "News - Google Chrome", **difference)).focused()
    assert (window.app, window.has_toolbar) == ("chrome", has_toolbar)


def test_browsers_that_go_by_other_names():
    def focus(program, title="News"):
        return desktop_of(Hwnd(program, title)).focused()

    assert focus(r"C:\Edge\msedge.exe") == Window(1, "Microsoft Edge", "News", 101, True)
    assert focus(r"C:\Yandex\YandexBrowser\browser.exe").app == "Yandex"
    for program in r"D:\Tor Browser\Browser\firefox.exe", r"C:\360\360se.exe", r"C:\Arc.exe":
        assert Privacy().excludes(*focus(program)[1:3])
    assert os.environ["LANGUAGE"] == "ru_RU"


@pytest.mark.parametrize(
    ("ticks", "last_input", "seconds"),
    [(2**32 + 500, 2**32 - 1500, 2), (3 * 2**32 + 9000, 2000, 7), (5000, 5016, 0)],
)
def test_idle_time_across_the_wrap(ticks, last_input, seconds):
    assert desktop_of(ticks=ticks, last_input_tick=last_input).sample().idle_seconds == seconds


@pytest.mark.parametrize(
    "replies",
    [
        {"session": session(flags=0)},
        {"session": session(state=4)},
        {"input_desktop": ""},
        {"input_desktop": "Screen-saver"},
    ],
)
def test_locked_switched_away_or_on_the_secure_desktop(replies):
    desktop = desktop_of(Hwnd(), **replies)
    assert desktop.sample().locked
    with pytest.raises(NoPixels, match="lock screen"):
        desktop.grab(MAIN)


def test_a_session_that_does_not_tell_is_not_locked_and_one_with_no_screen_is_named():
    assert not desktop_of(session=b"").sample().locked
    assert not desktop_of(session=session(flags=-1)).sample().locked
    with pytest.raises(Unavailable, match="no screen"):
        desktop_of(monitors=[])


def test_input_is_counted():
    def key(flags):
        return struct.pack("<II16xHHHHII", 1, 40, 0x1E, flags, 0, 0x41, 0x100, 0)

    def mouse(buttons):
        return struct.pack("<II16xH2xHh16x", 0, 48, 0, buttons, 0)

    pad = struct.pack("<II16x11x5x", 2, 35)
    first = [key(0), key(1), pad, key(2), key(3), mouse(0), mouse(0x1), mouse(0x2)]
    buffers = [(memoryview(b"".join(r)), len(r)) for r in (first, [mouse(0x404), mouse(0x800)])]
    assert desktop_of(raw_input=buffers).sample().inputs == Inputs(keys=2, clicks=2, scrolls=2)
    assert desktop_of(listen_to_input=False).sample().inputs is None


def test_a_second_desktop_leaves_the_input_to_the_one_that_is_sampled():
    listeners, replies = [], Replies()
    replies.listen_to_input = lambda: listeners.append("one") or True
    recording = Windows("", replies)
    recording.sample()
    Windows("", replies).focused()
    recording.sample()
    assert listeners == ["one"]


def test_the_hotkey():
    replies = Replies(hotkey_presses=2)
    assert Windows("ctrl+alt+s", replies).sample().hotkey
    replies.replies["free"] = False
    assert "win+shift+F12 is taken" in Windows("win+shift+F12", replies).warnings[0]
    assert replies.registered == [(0x4003, 0x53), (0x400C, 0x7B)]


@pytest.mark.parametrize(
    ("started_ago", "stop", "in_call"), [(60, 0, True), (60, 1, False), (7200, 0, False)]
)
def test_a_microphone_in_use_since_the_system_started(started_ago, stop, in_call):
    start = int((time.time() - started_ago) * 1e7) + 116444736000000000
    assert desktop_of(microphone_uses=[(0, 0), (start, stop)]).sample().in_call == in_call


def test_every_call_fits_its_declared_types_and_survives_failing(monkeypatch):
    called = set()

    def library(name):
        def failing(call, result, *types):
            return ctypes.CFUNCTYPE(result, *types)(lambda *_: called.add(call) or 0)

        declared = windows_api._SIGNATURES[name]
        return SimpleNamespace(**{call: failing(call, *types) for call, types in declared.items()})

    def missing(*_):
        raise FileNotFoundError

    monkeypatch.setattr(windows_api, "_library", library)
    monkeypatch.setitem(
        sys.modules, "winreg", SimpleNamespace(HKEY_CURRENT_USER=1, OpenKey=missing)
    )
    api = windows_api.Win32()
    of_a_window = "title kind style extended_style owner dpi cloaked rectangle process program"
    of_all = (
        "foreground top_level monitors pointer ticks last_input_tick input_desktop session"
        " language microphone_uses hotkey_presses listen_to_input close"
    )
    assert not any(getattr(api, name)(2**31 + 8) for name in of_a_window.split())
    assert not any(getattr(api, name)() for name in of_all.split())
    assert not any([api.children(0, CORE), api.register_hotkey(3, 83), list(api.raw_input())])
    assert api.frame(8) == Area(0, 0, 0, 0)  # an HRESULT of 0 is success
    assert {"RegisterHotKey", "GetRawInputBuffer", "SetThreadDpiAwarenessContext"} <= called
