"""Drives the installed `deskstream` command as a user would."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

COMMAND = str(Path(sys.executable).parent / "deskstream")
READY = {
    "up": "The page is at",
    "web": "The page is at",
    "worker": "worker is running",
    "capture": "Capture is",
}
LEVELS = ("2min", "10min", "1h")


def eventually(check, seconds=60, every=0.3):
    """The first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.monotonic()
        if value := check():
            return value
        now = time.monotonic()
        assert now < deadline, f"still false after {seconds} s"
        # A costly check must leave the cores to what it waits for.
        time.sleep(every and max(every, min(3, 2 * (now - began))))


def stop(process):
    if process.poll() is None:
        process.send_signal(signal.SIGTERM)
    try:
        return process.wait(40)
    except subprocess.TimeoutExpired:
        process.kill()
        raise


class Deskstream:
    """One home folder, with its settings."""

    def __init__(self, home, command=COMMAND, **settings):
        self.home, self.command = Path(home), command
        self.home.mkdir(parents=True, exist_ok=True)
        own = (
            "DESKSTREAM_",
            "OPENAI_",
            "DISPLAY",
            "WAYLAND_",
            "SWAYSOCK",
            "DBUS_",
            "LANG",
            "LC_",
            "PYTHONPATH",
        )
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(own)}
        self.set(home=home, port=0, user="me", models=self.home / "no-models", **settings)
        self.env["TZ"] = "UTC"
        self.env["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1"  # brokers here live briefly

    def set(self, **settings):
        self.env |= {f"DESKSTREAM_{name.upper()}": str(value) for name, value in settings.items()}

    def run(self, *args, status=0, timeout=150, **options):
        done = subprocess.run(
            [self.command, *map(str, args)],
            env=self.env,
            cwd=self.home.parent,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
            **({} if "input" in options else {"stdin": subprocess.DEVNULL}) | options,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    def lines(self, *args):
        return [json.loads(line) for line in self.run(*args).stdout.split("\n") if line]

    def sql(self, query):
        return self.lines("sql", query, "--format", "jsonl")

    def value(self, query):
        return next(iter(self.sql(query)[0].values()))

    def rows(self, where="1", but="revision, cause"):
        query = "SELECT * EXCEPT ({}) FROM summaries_{} WHERE {} ORDER BY user, window_start"
        return {level: self.sql(query.format(but, level, where)) for level in LEVELS}

    def file(self, name, content):
        path = self.home.parent / name
        if not isinstance(content, str | bytes):
            content = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def ingest(self, events, *args, **options):
        return self.run("ingest", self.file("events.jsonl", events), *args, **options)

    def spawn(self, *args, **options):
        return subprocess.Popen([self.command, *map(str, args)], env=self.env, **options)

    @contextmanager
    def running(self, command, ready=None):
        """Starts a long-running command, and checks that it is still well at the end."""
        log = self.home / f"{command}-{time.monotonic_ns()}.log"
        with log.open("w") as file:
            process = self.spawn(command, stderr=file)
        try:
            eventually(
                lambda: (ready or READY[command]) in log.read_text() or process.poll() is not None
            )
            assert process.poll() is None
            yield process
        finally:
            status = stop(process)
            print(log.read_text())
        assert status in (0, -signal.SIGKILL)
        assert "Traceback" not in log.read_text()
