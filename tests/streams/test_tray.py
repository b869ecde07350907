"""The tray icon: on a real session bus, and pystray's part on Xvfb, not on macOS or Windows."""

import asyncio
import json
import logging
import subprocess
import sys
from contextlib import contextmanager, suppress
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from jeepney import (
    DBusAddress,
    HeaderFields,
    MatchRule,
    MessageType,
    Properties,
    message_bus,
    new_method_call,
    new_method_return,
)
from jeepney.io.blocking import open_dbus_connection

from deskstream.infra.settings import Settings
from deskstream.schemas.answers import CaptureState
from deskstream.schemas.fields import utc_now
from deskstream.streams.capture import tray
from deskstream.streams.capture.control import Control
from deskstream.streams.capture.tray import child, pystray_icon, view
from deskstream.streams.capture.tray.icons import icon
from tests.support.cli import eventually

WATCHER = "org.kde.StatusNotifierWatcher"


@pytest.fixture
def control(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "deskstream")
    monkeypatch.setattr(view, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(tray, "RETRY_SECONDS", 0.1)
    control = Control(Settings(home=tmp_path / "home"))
    control.announce(CaptureState("recording", utc_now()))
    return control


@contextmanager
def session_bus(address):
    command = ["dbus-daemon", "--session", "--print-address", f"--address={address}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as daemon:
        daemon.stdout.readline()
        try:
            yield
        finally:
            daemon.terminate()


@pytest.fixture
def address(tmp_path_factory, monkeypatch):
    address = f"unix:path={tmp_path_factory.mktemp('bus')}/bus"
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
    return address


@contextmanager
def running(show, control):
    """Cancelled once, as capture does it. anyio's own tasks are cancelled at every await."""

    async def start():
        return [asyncio.create_task(show(control))]

    async def stop():
        task.cancel()
        await asyncio.wait([task])

    with start_blocking_portal() as portal:
        (task,) = portal.call(start)
        try:
            yield
            assert not task.done(), task.exception()
        finally:
            portal.call(stop)


class Panel:
    """Takes the watcher's name, and waits for an item to register."""

    def __init__(self, bus):
        self.bus = bus
        with bus.filter(MatchRule(member="RegisterStatusNotifierItem")) as calls:
            bus.send_and_get_reply(message_bus.RequestName(WATCHER))
            call = bus.recv_until_filtered(calls, timeout=10)
        bus.send(new_method_return(call))
        self.item = DBusAddress("/StatusNotifierItem", call.body[0], "org.kde.StatusNotifierItem")
        self.menu = DBusAddress(self.properties()["Menu"], call.body[0], "com.canonical.dbusmenu")

    def ask(self, call):
        return self.bus.send_and_get_reply(call, timeout=10)

    def call(self, method, signature, *arguments):
        return self.ask(new_method_call(self.menu, method, signature, arguments))

    def properties(self):
        (found,) = self.ask(Properties(self.item).get_all()).body
        return {name: value for name, (_, value) in found.items()}

    def entries(self):
        _, (_, _, children) = self.call("GetLayout", "iias", 0, -1, []).body
        return {p["label"][1]: (number, p["enabled"][1]) for _, (number, p, _) in children}

    def after(self, action):
        """The menu's first line, once the item has said that it changed."""
        rule = MatchRule(type="signal", member="NewIcon")
        self.ask(message_bus.AddMatch(rule))
        with self.bus.filter(rule) as signals:
            action()
            self.bus.recv_until_filtered(signals, timeout=10)
        return next(iter(self.entries()))

    def click(self, label):
        number, enabled = self.entries()[label]
        assert enabled
        return self.after(lambda: self.call("Event", "isvu", number, "clicked", ("i", 0), 0))


def test_the_icon_shows_the_state_and_its_menu_pauses(control, address):
    with session_bus(address), running(tray.show_tray, control), open_dbus_connection() as bus:
        panel = Panel(bus)
        width, height, red = panel.properties()["IconPixmap"][0]
        assert tuple(np.frombuffer(red, np.uint8).reshape(height, width, 4)[11, 11]) == (
            255, 0xE5, 0x48, 0x4D,
        )  # fmt: skip
        assert panel.entries()["Recording"][1] is panel.entries()["Resume"][1] is False

        for label, minutes in ("Pause for 15 minutes", 15), ("Pause for an hour", 60):
            assert panel.click(label) == f"Paused {control.why_paused()}"
            until = utc_now().fromisoformat((control.folder / "paused").read_text())
            assert (until - utc_now()).total_seconds() == pytest.approx(minutes * 60, abs=20)
        assert panel.click("Pause until resumed") == "Paused until resumed"
        assert panel.properties()["IconPixmap"][0][2] != red
        assert panel.click("Resume") == "Recording" and not control.paused()

        broken = CaptureState("unavailable", utc_now(), "<no> X_Y display")
        assert panel.after(lambda: control.announce(broken)) == "Unavailable: <no> X__Y display"
        assert panel.properties()["ToolTip"][3] == "Unavailable: &lt;no&gt; X_Y display"
        assert panel.after((control.folder / "state.json").unlink) == "Stopped"


def test_the_other_calls_of_a_panel_and_wrong_ones(control, address):
    with session_bus(address), running(tray.show_tray, control), open_dbus_connection() as bus:
        panel = Panel(bus)
        label = ("s", "Resume")
        assert panel.call("GetGroupProperties", "aias", [5, 9], ["label"]).body == (
            [(5, {"label": label})],
        )
        assert panel.call("GetProperty", "is", 5, "label").body == (label,)
        assert panel.call("AboutToShow", "i", 0).body == (False,)
        assert panel.ask(Properties(panel.menu).get("Version")).body == (("u", 3),)
        for wrong in ("GetLayout", "iias", 99, 1, []), ("Event", "s", "x"), ("Explode", "i", 1):
            header = panel.call(*wrong).header
            assert header.message_type is MessageType.error
            assert header.fields[HeaderFields.error_name].endswith(("Args", "Method"))
        panel.call("Event", "isvu", 4, "hovered", ("i", 0), 0)
        assert not control.paused()
        panel.call("EventGroup", "a(isvu)", [(4, "clicked", ("i", 0), 0)])
        assert control.paused()


def test_it_waits_for_a_bus_and_a_panel_and_outlives_both(control, address, caplog):
    with running(tray.show_tray, control):
        eventually(lambda: "no tray icon" in caplog.text, seconds=10, every=0.05)
        for _ in range(2):
            with session_bus(address):
                for _ in range(2):
                    with open_dbus_connection() as bus:
                        assert Panel(bus).properties()["Title"] == "deskstream: Recording"
    assert caplog.text.count("no tray icon") == 1


def test_a_bus_with_no_panel_is_one_line(control, address, caplog):
    with session_bus(address), running(tray.show_tray, control):
        eventually(lambda: caplog.messages, seconds=10, every=0.05)
    assert len(caplog.messages) == 1 and "no tray yet" in caplog.text


def test_a_state_that_cannot_be_read_shows_as_unavailable(control):
    (control.folder / "state.json").write_text("{")
    assert view.Tray(control).view().state == "unavailable"


def test_the_icons_differ_with_no_colour():
    states = ("recording", "paused", "unavailable", "stopped")
    shapes = [np.asarray(icon(state, 16))[..., 3] > 127 for state in states]
    assert min((one ^ other).mean() for one, other in combinations(shapes, 2)) > 0.15


def test_a_childs_choice_pauses_and_it_is_sent_the_new_view(control, monkeypatch, tmp_path):
    seen = tmp_path / "seen"
    program = f"print(input() and 'Pause until resumed'); open({str(seen)!r}, 'w').write(input())"
    monkeypatch.setattr(child, "COMMAND", (sys.executable, "-u", "-c", program))
    with pytest.raises(child.Unavailable, match="status 0"):
        asyncio.run(asyncio.wait_for(child.show(control), 10))
    assert json.loads(seen.read_text())[:2] == ["paused", "Paused until resumed"]


def test_pystrays_menu_prints_the_choice(control, monkeypatch, capsys):
    monkeypatch.setenv("PYSTRAY_BACKEND", "dummy")
    shown = SimpleNamespace()
    pystray_icon.show(shown, json.dumps(view.Tray(control).view()))
    assert [entry.enabled for entry in shown.menu] == [False, True, True, True, False]
    list(shown.menu)[2](shown)
    assert capsys.readouterr().out == "Pause for an hour\n"


def test_pystray_runs_in_a_child_that_ends_with_capture(control, desktop, monkeypatch):
    monkeypatch.setenv("DISPLAY", desktop.display)
    monkeypatch.setenv("PYSTRAY_BACKEND", "xorg")

    def children():
        with suppress(psutil.Error):
            return [p for p in psutil.Process().children() if child.COMMAND[-1] in p.cmdline()]

    with running(child.show, control):
        eventually(lambda: desktop.xdotool("search", "--class", "deskstream"), 15, 0.1)
        (process,) = children()
    assert not process.is_running()
    line = json.dumps(view.Tray(control).view()).encode()
    alone = subprocess.run(child.COMMAND, input=line, capture_output=True, timeout=20)
    assert alone.returncode == 0, alone.stderr
