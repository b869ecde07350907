"""Events wait here, on disk, until the log has them."""

import contextlib
import logging
import secrets
import threading
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import msgspec

from deskstream.infra.files import replace_durably
from deskstream.schemas.events import Event, Frame, Screen

SHIPMENT_BYTES = 1 << 20
BLOCK_BYTES = 4096
MAX_HELD_BYTES = 16 << 20
AFTER_TRIM = 0.9
DISPENSABLE = {Frame: "pictures", Screen: "screens"}
"""In the order in which they are given up. Measured time never is."""

log = logging.getLogger(__name__)


class Spool:
    """A file for each batch, written whole and deleted once it is acknowledged."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self.folder, self._max_bytes = folder, max_bytes
        self._room = 0
        """Bytes that can be written before the files are measured again."""
        self._held: deque[tuple[Path, bytes]] = deque()
        """What a full disk refused."""
        self._lost = Counter[str]()
        self._lock = threading.Lock()

    @property
    def problem(self) -> str:
        lost = " and ".join(f"{count:,} {kind}" for kind, count in list(self._lost.items()))
        full = "the disk is full, so events wait in memory" if self._held else ""
        return "; ".join(filter(None, [full, lost and f"the spool gave up its oldest {lost}"]))

    def put(self, events: Sequence[Event]) -> None:
        with self._lock:
            if events:
                kinds = {DISPENSABLE.get(type(event), "events") for event in events}
                kind = kinds.pop() if len(kinds) == 1 else "events"
                lines = msgspec.json.Encoder().encode_lines(events)
                self._held.append(
                    (self.folder / f"{time.time_ns()}-{secrets.token_hex(4)}.{kind}.jsonl", lines)
                )
            while self._held and self._write(*self._held[0]):
                self._held.popleft()
            self._bound_memory()

    def waiting(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]*.jsonl"))

    @staticmethod
    def time_of(file: Path) -> float:
        return int(file.name.partition("-")[0]) / 1e9

    def clear_drafts(self) -> None:
        """Those that a crash left half written."""
        for draft in self.folder.glob(".[0-9]*"):
            draft.unlink(missing_ok=True)

    def rewrite(self, kept: Callable[[bytes], Sequence[Event]]) -> None:
        """A batch that is being sent meanwhile may come back, and a repeat does no harm."""
        for file in self.waiting():
            with contextlib.suppress(FileNotFoundError):
                lines = file.read_bytes()
                if not (left := msgspec.json.Encoder().encode_lines(kept(lines))):
                    file.unlink()
                elif left != lines:
                    replace_durably(file, left)

    async def ship(self, send: Callable[[bytes], Awaitable[None]]) -> None:
        """Sends all that waits, oldest first. If `send` raises, nothing is lost."""
        files = self.waiting()[::-1]
        while files:
            shipment, lines = [], b""
            while files and len(lines) < SHIPMENT_BYTES:
                shipment.append(files.pop())
                with contextlib.suppress(FileNotFoundError):
                    lines += shipment[-1].read_bytes()
            await send(lines)
            for file in shipment:
                _remove(file)
        with self._lock:
            held = list(self._held)
        if held:
            await send(b"".join(lines for _, lines in held))
            with self._lock:
                sent = {file for file, _ in held}
                self._held = deque(batch for batch in self._held if batch[0] not in sent)

    def _write(self, file: Path, lines: bytes) -> bool:
        self._room -= _on_disk(len(lines))
        if self._room < 0:
            self._room = self._trim(self._max_bytes - _on_disk(len(lines)))
        pictures = None
        while True:
            try:
                replace_durably(file, lines)
                return True
            except OSError:
                if pictures is None:
                    pictures = sorted(self.folder.glob("*.pictures.jsonl"), reverse=True)
                if not pictures:
                    return False
                self._give_up(pictures.pop())

    def _trim(self, limit: int) -> int:
        """Returns the room that is left, and at least some, so that this is seldom done."""
        sizes = {}
        for file in self.waiting():
            with contextlib.suppress(FileNotFoundError):
                sizes[file] = _on_disk(file.stat().st_size)
        total = sum(sizes.values())
        for kind in DISPENSABLE.values():
            if total > limit:
                for file in (file for file in sizes if _kind_of(file) == kind):
                    if total > AFTER_TRIM * limit:
                        self._give_up(file)
                        total -= sizes[file]
        return max(limit - total, self._max_bytes // 100)

    def _bound_memory(self) -> None:
        excess = sum(len(lines) for _, lines in self._held) - MAX_HELD_BYTES
        for kind in (*DISPENSABLE.values(), "events") if excess > 0 else ():
            for batch in [batch for batch in self._held if _kind_of(batch[0]) == kind]:
                if excess > 0:
                    self._held.remove(batch)
                    self._give_up(batch[0])
                    excess -= len(batch[1])

    def _give_up(self, file: Path) -> None:
        if _kind_of(file) not in self._lost:
            log.warning("The spool is full, and gives up its oldest %s", _kind_of(file))
        self._lost[_kind_of(file)] += 1
        _remove(file)


def _remove(file: Path) -> None:
    """Windows refuses while somebody reads it. It is then sent again, which does no harm."""
    with contextlib.suppress(FileNotFoundError, PermissionError):
        file.unlink()


def _kind_of(file: Path) -> str:
    return file.stem.rpartition(".")[2]


def _on_disk(size: int) -> int:
    return -(-size // BLOCK_BYTES) * BLOCK_BYTES
