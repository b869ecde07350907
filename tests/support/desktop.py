"""A real X server with a window manager, and real windows on it."""

import os
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

from jeepney import HeaderFields, MessageType, message_bus, new_method_return
from jeepney.io.blocking import open_dbus_connection

from tests.support.cli import eventually


class Desktop:
    SIZE = "1280x800"

    def __init__(self):
        self._processes = []
        self.env = dict(os.environ, LC_ALL="C.UTF-8")
        server = self.start(
            *("Xvfb", "-displayfd", "1", "-screen", "0", f"{self.SIZE}x24", "-nolisten", "tcp"),
            "-noreset",
            stdout=subprocess.PIPE,
        )
        self.server = server
        self.display = self.env["DISPLAY"] = ":" + server.stdout.readline().decode().strip()
        self.variables = {"DISPLAY": self.display}
        self.start("openbox")
        eventually(lambda: self.xdotool("get_num_desktops"))

    def start(self, *command, stdout=subprocess.DEVNULL):
        process = subprocess.Popen(command, env=self.env, stdout=stdout, stderr=subprocess.DEVNULL)
        self._processes.append(process)
        return process

    def xdotool(self, *args):
        done = subprocess.run(["xdotool", *args], env=self.env, capture_output=True, text=True)
        return done.stdout.strip()

    def window(self, title):
        def shown():
            # Openbox sits on a request that came while it was starting, until it gets another.
            self.xdotool("set_num_desktops", "4")
            return self.xdotool("search", "--onlyvisible", "--name", title)

        return eventually(shown).split()[-1]

    def terminal(self, title, app="XTerm", place="52x8+20+20", shows=""):
        """A window that shows what is typed into it."""
        looks = ("-fa", "DejaVu Sans Mono", "-fs", "14", "-bg", "white", "-fg", "black")
        script = ("sh", "-c", 'printf %s "$0"; cat >/dev/null', shows)
        self.start("xterm", "-class", app, "-T", title, "-geometry", place, *looks, "-e", *script)
        return self.window(title)

    def chromium(self, profile, page, *options):
        quiet = "--disable-background-networking --disable-component-update --disable-sync"
        flags = f"--disable-gpu --disable-quic --no-first-run {quiet}".split()
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        address = page if isinstance(page, str) else page.as_uri()
        return self.start("chromium", *flags, f"--user-data-dir={profile}", *options, address)

    def focus(self, window):
        """Returns the time at which it had the focus."""
        self.xdotool("windowactivate", "--sync", window)
        return time.time()

    def type(self, text):
        self.xdotool("type", "--delay", "15", text)
        self.xdotool("key", "Return")

    def press(self, keys):
        self.xdotool("key", keys)

    def drag(self, left, top, right, bottom):
        moves = "mousemove", left, top, "mousedown", 1, "mousemove", right, bottom, "mouseup", 1
        self.xdotool(*map(str, moves))

    def quit(self, window):
        self.xdotool("windowkill", window)

    def cover(self, below, above):
        """Gives the focus to a window that lies under another."""
        self.xdotool("windowfocus", "--sync", below, "windowraise", above)

    def close(self):
        for process in reversed(self._processes):
            process.terminate()
            process.wait()


@contextmanager
def desktop(kind=Desktop):
    running = kind()
    try:
        yield running
    finally:
        running.close()


@contextmanager
def notification_server(address):
    """Stands where a desktop's own would, so that `notify-send` has somebody to call."""
    answers = {"GetServerInformation": ("ssss", ("test", "", "1", "1.2")), "Notify": ("u", (1,))}
    stop = threading.Event()

    def serve():
        while not stop.is_set():
            with suppress(TimeoutError):
                call = bus.receive(timeout=0.1)
                if call.header.message_type is MessageType.method_call:
                    answer = answers.get(call.header.fields[HeaderFields.member], ("as", ([],)))
                    bus.send(new_method_return(call, *answer))

    with open_dbus_connection(address) as bus:
        bus.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
