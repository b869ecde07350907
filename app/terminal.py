"""Results go to stdout, and all else to stderr."""

import re
import sys

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """A window title must not be able to send escape codes to the reader's terminal."""
    return _CONTROLS.sub("\ufffd", text)


def write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def show(text: str) -> None:
    write(harmless(text).encode())


def warn(text: str) -> None:
    print(harmless(" ".join(text.splitlines())), file=sys.stderr)
