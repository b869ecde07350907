"""Watchers, and a stand-in for the screenshot portal on a real session bus."""

import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import httpx
from jeepney import DBusAddress, HeaderFields, message_bus, new_method_return, new_signal
from jeepney.io.blocking import open_dbus_connection

from deskstream.infra.ports import free_port
from tests.support.pictures import rendered

REQUEST = DBusAddress(
    "/org/freedesktop/portal/desktop/request/1/t", interface="org.freedesktop.portal.Request"
)


@contextmanager
def portal(address, file, on_call):
    stop = threading.Event()

    def serve():
        while not stop.is_set():
            with suppress(TimeoutError):
                call = bus.receive(timeout=0.1)
                if call.header.fields.get(HeaderFields.member) == "Screenshot":
                    rendered([(20, 20, on_call())]).save(file)
                    bus.send(new_method_return(call, "o", (REQUEST.object_path,)))
                    bus.send(
                        new_signal(
                            REQUEST, "Response", "ua{sv}", (0, {"uri": ("s", file.as_uri())})
                        )
                    )

    with open_dbus_connection(address) as bus:
        bus.send_and_get_reply(message_bus.RequestName("org.freedesktop.portal.Desktop"))
        (thread := threading.Thread(target=serve)).start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


def test_a_picture_counts_only_if_its_window_is_not_private(desktop, deskstream, tmp_path):
    bus = desktop.start("dbus-daemon", "--session", "--print-address", stdout=subprocess.PIPE)
    deskstream.env["DBUS_SESSION_BUS_ADDRESS"] = address = bus.stdout.readline().decode().strip()
    deskstream.set(activitywatch_port=(port := free_port()), area="screen")
    url = f"http://127.0.0.1:{port}/api/0/buckets/aw-watcher-window_pc/heartbeat?pulsetime=5"
    file, calls = tmp_path / "屏幕 截图.png", []

    def on_call():
        calls.append(time.monotonic())
        return "vault walrus" if len(calls) == 1 else "quarterly totals"

    def texts():
        return [row["text"] for row in deskstream.lines("export") if row["type"] == "screen"]

    with deskstream.running("up"), portal(address, file, on_call):
        deadline = time.monotonic() + 90
        while len(calls) < 2 or not texts():
            # The focus moves to a password manager just as the first picture is taken.
            app = "KeePassXC" if calls and time.monotonic() - calls[0] < 3 else "gedit"
            beat = {
                "timestamp": datetime.now(UTC).isoformat(),
                "duration": 0,
                "data": {"app": app, "title": "notes"},
            }
            with suppress(httpx.ConnectError):
                httpx.post(url, json=beat, trust_env=False).raise_for_status()
            assert time.monotonic() < deadline
            time.sleep(0.3)
    assert texts() == ["quarterly totals"] and not file.exists()
