"""Vectors of frames and regions: where the edges are, and a sketch of the words.

Edges alone cannot tell two pages of one site apart, and words alone miss a picture.
"""

import re
from array import array
from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from deskstream.schemas.events import Screen
from deskstream.schemas.scenes import (
    FRAME_DIMENSIONS,
    GRID_CELLS,
    LOOK_CELLS,
    REGION_DIMENSIONS,
    ImageInstance,
)

Vector = NDArray[np.float32]

MAX_CACHED_LINES, MAX_CACHED_LINE = 16384, 400

_ASCII_WORDS = re.compile(rb"\w{2,}")
_WORDS = re.compile(r"(?=([\u3400-\u9fff]{2}))|([^\W\u3400-\u9fff]{2,})")


def frame_vector(screen: Screen) -> list[int]:
    return _vector(screen.grid, GRID_CELLS, screen.text.split("\n"), FRAME_DIMENSIONS)


def region_vector(region: ImageInstance, screen: Screen) -> list[int]:
    """Empty if there is nothing to know it by. A dialog is known by all the lines in it."""
    look, lines = b"", region.ocr_text.split("\n")
    if region.id.startswith("c"):
        shape = screen.shapes[int(region.id[1:]) - 1]
        look, lines = shape.look, [shape.label, shape.text]
        if shape.type == "dialog":
            lines = lines_within(screen, region.bbox)
    return vector_of_part(look, lines)


def vector_of_part(look: bytes, lines: Iterable[str]) -> list[int]:
    vector = _vector(look, LOOK_CELLS, lines, REGION_DIMENSIONS)
    return vector if any(vector) else []


def lines_within(screen: Screen, box: list[int]) -> list[str]:
    return [
        line
        for line, (left, top, right, bottom) in zip(
            screen.text.split("\n"), screen.boxes, strict=False
        )
        if box[0] <= (left + right) / 2 <= box[2] and box[1] <= (top + bottom) / 2 <= box[3]
    ]


def unit(vector: Vector) -> Vector:
    return vector / (float(vector @ vector) ** 0.5 or 1)


def _vector(cells: bytes, count: int, lines: Iterable[str], dimensions: int) -> list[int]:
    whole, size = np.zeros(dimensions, np.float32), dimensions - count
    if len(cells) == count:
        edges = np.sqrt(np.frombuffer(cells, np.uint8).astype(np.float32))
        whole[:count] = unit(edges - edges.mean())
    found = set[int]().union(*map(_hashes.__getitem__, lines))
    slots = np.bincount(np.fromiter(found, np.int64, len(found)) % (2 * size), minlength=2 * size)
    whole[count:] = unit((slots[1::2] - slots[::2]).astype(np.float32))
    whole *= 63 / (np.abs(whole).max() or 1)
    rounded: list[int] = np.rint(whole).astype(np.int8).tolist()
    return rounded


def direction_of(vector: Sequence[int]) -> Vector:
    return unit(np.frombuffer(array("b", vector), np.int8).astype(np.float32))


class _Hashes(dict[str, list[int]]):
    """Of each line's words. One screen is mostly the lines of the screen before it."""

    def __missing__(self, line: str) -> list[int]:
        if line.isascii():
            words = _ASCII_WORDS.findall(line.encode().lower())
        else:
            words = [(pair or word).encode() for pair, word in _WORDS.findall(line.lower())]
        hashes = list(map(crc32, words))
        if len(self) >= MAX_CACHED_LINES:
            self.clear()
        if len(line) <= MAX_CACHED_LINE:
            self[line] = hashes
        return hashes


_hashes = _Hashes()
