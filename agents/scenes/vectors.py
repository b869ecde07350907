"""Vectors of frames and regions: where the edges are, and a sketch of the words.

Edges alone cannot tell two pages of one site apart, and words alone miss a picture.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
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
    edges = np.zeros(count, np.float32)
    if len(cells) == count:
        edges = np.sqrt(np.frombuffer(cells, np.uint8).astype(np.float32))
        edges = unit(edges - edges.mean())
    hashes = np.fromiter({*chain.from_iterable(map(_hashes, lines))}, np.int64)
    size = dimensions - count
    words = np.bincount((hashes >> 1) % size, (hashes & 1) * 2 - 1, size).astype(np.float32)
    whole = np.concatenate([edges, unit(words)])
    rounded: list[int] = np.rint(whole * (63 / (np.abs(whole).max() or 1))).astype(np.int8).tolist()
    return rounded


def _hashes(line: str) -> tuple[int, ...]:
    return _remembered(line) if len(line) < 400 else _remembered.__wrapped__(line)


@lru_cache(maxsize=32768)
def _remembered(line: str) -> tuple[int, ...]:
    return tuple(crc32((pair or word).encode()) for pair, word in _WORDS.findall(line.lower()))
