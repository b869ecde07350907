"""Pieces of text become lines, in the order in which a person reads them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from deskstream.schemas.events import Box

WORD_GAP = 3
"""Pieces of one row that are closer than this many line heights are one line."""
PANE_LINES = 4
CROSSING = 0.15
"""The share of pieces, such as a heading, that may lie across the gutter between two panes."""
TABLE = 0.7
"""If this share of the rows on one side has a partner on the other, they are a table's."""


class Line(NamedTuple):
    text: str
    box: Box


def in_reading_order(pieces: Sequence[Line]) -> list[Line]:
    """A sidebar comes whole before the page beside it, and a table goes row by row."""
    if (gutter := _gutter(pieces)) is None:
        return [line for row in _rows(pieces) for line in _joined(row)]
    lines: list[Line] = []
    left: list[Line] = []
    right: list[Line] = []
    for row in _rows(pieces):
        if any(piece.box[0] < gutter < piece.box[2] for piece in row):
            lines += [*in_reading_order(left), *in_reading_order(right), *_joined(row)]
            left, right = [], []
        else:
            for piece in row:
                (left if piece.box[2] <= gutter else right).append(piece)
    return [*lines, *in_reading_order(left), *in_reading_order(right)]


def _gutter(pieces: Sequence[Line]) -> int | None:
    boxes = [piece.box for piece in pieces]
    starts = Counter(box[0] // 8 * 8 - 1 for box in boxes)
    for x in sorted(x for x, count in starts.items() if count >= 2):
        left = [box for box in boxes if box[2] <= x]
        right = [box for box in boxes if box[0] >= x]
        fewer, more = sorted((left, right), key=len)
        if len(fewer) >= PANE_LINES and len(left) + len(right) >= (1 - CROSSING) * len(boxes):
            middles = {(box[1] + box[3]) // 2 + d for box in more for d in range(-3, 4)}
            if sum((box[1] + box[3]) // 2 in middles for box in fewer) < TABLE * len(fewer):
                return x
    return None


def _rows(pieces: Sequence[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for piece in sorted(pieces, key=lambda line: line.box[1] + line.box[3]):
        if rows and (piece.box[1] + piece.box[3]) / 2 < rows[-1][0].box[3]:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return rows


def _joined(row: list[Line]) -> list[Line]:
    """A secret is known by the word before it, so a row's pieces must be seen together."""
    first, *rest = sorted(row, key=lambda line: line.box[0])
    lines = [first]
    for text, (left, top, right, bottom) in rest:
        before, box = lines[-1]
        if left - box[2] < WORD_GAP * (bottom - top) or before.endswith((":", "：", "=")):
            box = box[0], min(box[1], top), max(box[2], right), max(box[3], bottom)
            lines[-1] = Line(f"{before} {text}", box)
        else:
            lines.append(Line(text, (left, top, right, bottom)))
    return lines
