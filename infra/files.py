"""Writes that survive a crash."""

import os
from pathlib import Path


def replace_durably(path: Path, data: bytes) -> None:
    """After a crash or power cut, the file holds all of the old content or all of the new."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
