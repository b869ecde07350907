"""When a picture is worth keeping: where the text says too little."""

from collections.abc import Iterable

ENOUGH_BYTES = 120


def says_little(lines: Iterable[str]) -> bool:
    return sum(len(line.encode()) for line in lines) < ENOUGH_BYTES
