"""Who holds a home folder's store, and how others reach them.

Embedded ClickHouse can be open in one process only. `up` and `worker` hold it and serve the API.
Any other command holds it for a moment, or calls that API.
"""

import logging
import secrets
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from deskstream.infra.files import replace_durably
from deskstream.infra.ports import LOOPBACK
from deskstream.infra.settings import Settings

log = logging.getLogger(__name__)


class Home:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._state = settings.folder("state")
        self._port = self._state / "port"
        self._token = settings.home / "token"
        self.exclusive = not (settings.kafka and settings.clickhouse)
        """False if all state is on servers, so that any number of processes can work."""

    def token(self) -> str:
        if not self._token.exists():
            replace_durably(self._token, secrets.token_urlsafe(32).encode())
        return self._token.read_text().strip()

    def announce(self, port: int) -> None:
        replace_durably(self._port, str(port).encode())

    def served_on(self) -> int | None:
        """The port of the process that serves this home folder, if one does."""
        with self.hold() as port:
            if self.exclusive or not self._port.exists():
                return port
        with socket.socket() as probe:
            port = int(self._port.read_text())
            return None if probe.connect_ex((LOOPBACK, port)) else port

    def changed_at(self) -> int:
        """Moves whenever the embedded runner writes, or a server starts."""
        files = [*self._state.glob("open-windows-*.json"), *self._state.glob("port")]
        return max((file.stat().st_mtime_ns for file in files), default=0)

    @contextmanager
    def hold(self) -> Iterator[int | None]:
        """Gives None once the store is ours, or the port of the server that holds it."""
        lock = FileLock(self._state / "lock")
        if not self.exclusive:
            yield None
        elif port := self._acquire(lock):
            yield port
        else:
            try:
                self._port.unlink(missing_ok=True)
                self.token()
                # Inserts pass through temporary files, which a crash must not leave in /tmp.
                shutil.rmtree(self._settings.folder("tmp"))
                tempfile.tempdir = str(self._settings.folder("tmp"))
                yield None
            finally:
                tempfile.tempdir = None
                self._port.unlink(missing_ok=True)
                lock.release()

    def _acquire(self, lock: FileLock) -> int | None:
        patience: float | None = time.monotonic() + 5
        while True:
            try:
                lock.acquire(timeout=0)
                return None
            except Timeout:
                try:
                    return int(self._port.read_text())
                except FileNotFoundError:
                    if patience and time.monotonic() > patience:
                        patience = None
                        log.info("Waiting for another deskstream command to finish")
                    time.sleep(0.05)
