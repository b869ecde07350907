"""Finds where the text is, with no neural net: screen text is sharp, level and dense in edges."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import cv2
import numpy as np

from deskstream.schemas.events import Box
from deskstream.streams.capture.desktop import Pixels

EDGE = 24
"""The least step in brightness. Inside a picture it is raised until the text stands alone."""
MIN_HEIGHT, MAX_HEIGHT = 6, 110
RULE = 64
"""An upright edge of this length is a rule or a border."""
LETTER_GAP = 6
WORD_GAP = 1.3
"""In line heights."""
ALIKE = 1.6
MAX_PIECES = 20_000
_BAND = 16


def find_text(gray: Pixels) -> list[Box]:
    steps = cv2.absdiff(gray[:, 1:], gray[:, :-1])
    pieces = list(islice(_pieces(steps, EDGE, 0, 0), MAX_PIECES))
    # Like joins like first, and then lines take in dots and commas, on either side.
    for any_size in False, True, True:
        pieces = _strung(pieces, any_size)
    lines = (box for box in pieces if box[3] - box[1] >= MIN_HEIGHT and box[2] - box[0] > 3)
    return [_without_bars(steps, box) for box in lines]


def _without_bars(steps: Any, box: Box) -> Box:
    """A cursor or a field's border reaches above and below the text, and would be read as `l`."""
    left, top, right, bottom = box
    edges = steps[top:bottom, left:right] > EDGE
    bars = edges[1] & edges[-2] & (edges.sum(axis=0) > 0.6 * len(edges))
    if bars.any():
        edges[:, bars] = False
        x, y, width, height = cv2.boundingRect(edges.view(np.uint8))
        if height >= MIN_HEIGHT and y > 0 and top + y + height < bottom:
            start, end = (
                x + bars[max(0, x - 1)],
                x + width + 1 - bars[x + width : x + width + 1].sum(),
            )
            return left + int(start), top + y, left + int(end), top + y + height
    return box


def _pieces(steps: Any, edge: int, x0: int, y0: int) -> Iterator[Box]:
    """Runs of letters."""
    edges = cv2.threshold(steps, edge, 1, cv2.THRESH_BINARY)[1]
    edges -= cv2.morphologyEx(
        edges, cv2.MORPH_OPEN, np.ones((RULE + 1, 1), np.uint8), borderValue=0
    )
    runs = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((1, LETTER_GAP + 1), np.uint8))
    for contour in cv2.findContours(runs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        if width <= 2 and height > 20:
            continue
        inside = np.s_[y : y + height, x : x + width]
        for top, bottom in _rows(edges[inside]) if height > 18 else [(0, height)]:
            if bottom - top <= MAX_HEIGHT:
                yield x0 + x, y0 + y + top, x0 + x + width + 1, y0 + y + bottom
            elif edge < 96:
                yield from _pieces(steps[inside][top:bottom], 2 * edge, x0 + x, y0 + y + top)


def _rows(edges: Any) -> Iterator[tuple[int, int]]:
    """Parts lines whose letters touch."""
    height, width = edges.shape
    counts = edges.sum(axis=1)
    full = np.flatnonzero(counts > 0.15 * counts.max())
    top = 0
    for at in np.flatnonzero(np.diff(full) > 1) if width > 2 * height else ():
        cut = int(full[at] + 1 + counts[full[at] + 1 : full[at + 1]].argmin())
        dense = np.count_nonzero((full >= top) & (full < cut)), np.count_nonzero(full >= cut)
        if min(dense) >= MIN_HEIGHT:
            yield top, cut
            top = cut
    yield top, height


def _strung(pieces: list[Box], any_size: bool) -> list[Box]:
    """Joins neighbours, from left to right."""
    lines: list[list[int]] = []
    by_band: defaultdict[int, dict[int, list[int]]] = defaultdict(dict)
    tallest = max((bottom - top for _, top, _, bottom in pieces), default=0)
    for left, top, right, bottom in sorted(pieces):
        height, near = bottom - top, by_band[(top + bottom) // 2 // _BAND]
        for line in reversed([*near.values()]):
            tall = line[3] - line[1]
            if left - line[2] >= WORD_GAP * max(tall, tallest):
                del near[id(line)]  # no later piece can reach it, and dots make thousands
                continue
            small, large = (height, tall) if height < tall else (tall, height)
            shared = min(bottom, line[3]) - max(top, line[1])
            if shared < 0.6 * small or left - line[2] >= WORD_GAP * large:
                continue
            # An icon stands beside two lines, and must not tie them together.
            widths = right - left, line[2] - line[0]
            of_small, of_large = widths if height < tall else widths[::-1]
            if large <= ALIKE * small or (
                any_size and (of_large > 1.5 * large or of_small < large)
            ):
                line[1:] = min(top, line[1]), max(right, line[2]), max(bottom, line[3])
                break
        else:
            lines.append(line := [left, top, right, bottom])
        for band in range(line[1] // _BAND, line[3] // _BAND + 1):
            by_band[band][id(line)] = line
    return [(left, top, right, bottom) for left, top, right, bottom in lines]
