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
MAX_PIECES, MAX_LINES = 20_000, 1500
_BAND = 16


def find_text(gray: Pixels) -> list[Box]:
    steps = cv2.absdiff(gray[:, 1:], gray[:, :-1])
    edges, rules = _edges(steps, EDGE)
    pieces = list(islice(_pieces(steps, edges, EDGE, 0, 0), MAX_PIECES))
    # Like joins like first, and then lines take in dots and commas, on either side.
    for any_size in False, True, True:
        pieces = _strung(pieces, rules, any_size)
    lines = [
        (left, top + upper, right, top + lower)
        for left, top, right, bottom in pieces
        if bottom - top >= MIN_HEIGHT and right - left > 3
        for upper, lower in _rows(edges[top:bottom, left:right])
    ]
    return [_without_bars(steps, box) for box in _outermost(lines[:MAX_LINES])]


def _edges(steps: Any, edge: int) -> tuple[Any, Any]:
    """Those that may be letters', and those of rules. Where rules cross, they have a short gap."""
    edges = cv2.threshold(steps, edge, 1, cv2.THRESH_BINARY)[1]
    bridged = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((3, 1), np.uint8))
    rules = cv2.morphologyEx(
        bridged, cv2.MORPH_OPEN, np.ones((RULE + 1, 1), np.uint8), borderValue=0
    )
    return cv2.subtract(edges, rules), rules


def _outermost(boxes: list[Box]) -> list[Box]:
    """Leaves out the stray part of a letter that lies inside its line."""
    left, top, right, bottom = np.array(boxes, np.int32).reshape(-1, 4).T
    across = np.minimum(right, right[:, None]) - np.maximum(left, left[:, None])
    down = np.minimum(bottom, bottom[:, None]) - np.maximum(top, top[:, None])
    area = (right - left) * (bottom - top)
    inside = (across.clip(0) * down.clip(0) > 0.7 * area) & (area[:, None] > area)
    return [box for box, nested in zip(boxes, inside.any(axis=0), strict=True) if not nested]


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


def _pieces(steps: Any, edges: Any, edge: int, x0: int, y0: int) -> Iterator[Box]:
    """Runs of letters."""
    runs = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((1, LETTER_GAP + 1), np.uint8))
    for contour in cv2.findContours(runs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        if width <= 2 and height > 20:
            continue
        inside = np.s_[y : y + height, x : x + width]
        for top, bottom in _rows(edges[inside]):
            if bottom - top <= MAX_HEIGHT:
                yield x0 + x, y0 + y + top, x0 + x + width + 1, y0 + y + bottom
            elif edge < 96:
                part = steps[inside][top:bottom]
                yield from _pieces(part, _edges(part, 2 * edge)[0], 2 * edge, x0 + x, y0 + y + top)


def _rows(edges: Any) -> Iterator[tuple[int, int]]:
    """Parts lines whose letters touch."""
    height, width = edges.shape
    if height <= 3 * MIN_HEIGHT:
        yield 0, height
        return
    counts = edges.sum(axis=1)
    full = np.flatnonzero(counts > 0.15 * counts.max())
    top = 0
    for at in np.flatnonzero(np.diff(full) > 1) if width > 2 * height else ():
        cut = int(full[at] + 1 + counts[full[at] + 1 : full[at + 1]].argmin())
        dense = np.count_nonzero((full >= top) & (full < cut)), np.count_nonzero(full >= cut)
        if min(dense) >= MIN_HEIGHT:
            yield top, cut
            top = cut
    # A border or a cursor may hang from a line, further than any letter does.
    body = np.count_nonzero(full >= top)
    hangs = width > height and body >= MIN_HEIGHT and height - full[-1] > 1.2 * body
    yield top, int(full[-1] + 1 + body // 4) if hangs else height


def _strung(pieces: list[Box], rules: Any, any_size: bool) -> list[Box]:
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
            if left - line[2] > 2 and rules[(top + bottom) // 2, line[2] : left].any():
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
