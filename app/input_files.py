"""Files that a command reads more than once. `-` is stdin."""

import contextlib
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

PIPE_MEMORY_BYTES = 256 << 20


class InputFiles(contextlib.ExitStack):
    """Opens each file as often as needed. A pipe can be read only once, so it is copied."""

    def __init__(self) -> None:
        super().__init__()
        self._copies: dict[Path, IO[bytes]] = {}

    @contextlib.contextmanager
    def open(self, path: Path) -> Iterator[IO[bytes]]:
        if path not in self._copies:
            piped = str(path) == "-"
            with contextlib.nullcontext(sys.stdin.buffer) if piped else path.open("rb") as file:
                if not piped and file.seekable():
                    yield file
                    return
                copy = self.enter_context(SpooledTemporaryFile(PIPE_MEMORY_BYTES))  # noqa: SIM115
                shutil.copyfileobj(file, copy)
                self._copies[path] = copy
        self._copies[path].seek(0)
        yield self._copies[path]
