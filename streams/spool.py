"""Events wait here, on disk, until the log has them."""

import contextlib
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import msgspec

from deskstream.infra.files import replace_durably
from deskstream.schemas.events import Event

SHIPMENT_BYTES = 1 << 20


class Spool:
    """A file for each batch, written whole and deleted once it is acknowledged."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self.folder, self._max_bytes = folder, max_bytes

    def put(self, events: Sequence[Event]) -> None:
        if events:
            lines = msgspec.json.Encoder().encode_lines(events)
            replace_durably(self.folder / f"{time.time_ns()}-{id(lines):x}.jsonl", lines)

    def waiting(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]*.jsonl"))

    @staticmethod
    def time_of(file: Path) -> float:
        return int(file.name.partition("-")[0]) / 1e9

    def rewrite(self, kept: Callable[[bytes], Sequence[Event]]) -> None:
        """A batch that is being sent meanwhile may come back, and a repeat does no harm."""
        for file in self.waiting():
            with contextlib.suppress(FileNotFoundError):
                replace_durably(file, msgspec.json.Encoder().encode_lines(kept(file.read_bytes())))

    async def ship(self, send: Callable[[bytes], Awaitable[None]]) -> None:
        """Sends all that waits, oldest first. If `send` raises, nothing is lost."""
        files = self.waiting()[::-1]
        while files:
            shipment, lines = [], b""
            while files and len(lines) < SHIPMENT_BYTES:
                shipment.append(files.pop())
                lines += shipment[-1].read_bytes()
            await send(lines)
            for file in shipment:
                file.unlink()
