"""What a frame looks like, and its controls. A control is a flat rectangle, typed by its text."""

from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np

from deskstream.schemas.events import MAX_SHAPE_TEXT, MAX_SHAPES, Box, Screen, Shape
from deskstream.schemas.scenes import GRID, LOOK
from deskstream.streams.capture.desktop import Pixels
from deskstream.streams.capture.reading.lines import Line

EDGE = 10
WIDEST = 2000
"""A wider frame is looked at in every second pixel."""
MAX_RECTANGLES = 300


def add_layout(screen: Screen, pixels: Pixels, pieces: Sequence[Line]) -> None:
    """`pieces` are the runs of text before they are joined into lines. Redact afterwards."""
    height, width = pixels.shape[:2]
    if min(height, width) < 16:
        return
    step = -(-width // WIDEST)
    gray = cv2.cvtColor(np.ascontiguousarray(pixels[::step, ::step]), cv2.COLOR_BGR2GRAY)
    steps = cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    edges = cv2.threshold(steps, EDGE, 255, cv2.THRESH_BINARY)[1]
    unit = float(np.median([box[3] - box[1] for _, box in pieces] or 14))
    boxes = [_scaled(box, step) for box in _rectangles(edges, unit / step)]
    shapes = _controls(boxes, pieces, unit, width)
    shapes = [*_dialogs(boxes, shapes, pieces, width, height), *shapes]
    shapes += (Shape("picture", _scaled(box, step), 0.6) for box in _pictures(edges, unit / step))
    for shape in shapes[:MAX_SHAPES]:
        left, top, right, bottom = (edge // step for edge in shape.box)
        shape.look = _density(edges[top:bottom, left:right], LOOK)
    screen.size, screen.grid = (width, height), _density(edges, GRID)
    screen.shapes = tuple(shapes[:MAX_SHAPES])


def _density(edges: Any, cells: tuple[int, int]) -> bytes:
    return bytes(cv2.resize(edges, cells, interpolation=cv2.INTER_AREA).data)


def _scaled(box: Box, by: int) -> Box:
    return box[0] * by, box[1] * by, box[2] * by, box[3] * by


def _rectangles(edges: Any, unit: float) -> Iterator[Box]:
    """Flat areas whose four sides are straight. Their corners may be round."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.bitwise_not(edges), connectivity=4)
    large = np.flatnonzero(stats[:, 2:4].min(axis=1) >= max(6, 0.65 * unit))
    for label in large[large > 0][:MAX_RECTANGLES]:
        left, top, width, height = map(int, stats[label, :4])
        own, across, down = labels[top : top + height, left : left + width], width // 5, height // 3
        sides = (*own[[1, -2], across:-across], *own[down:-down, [1, -2]].T)
        if all((side == label).mean() > 0.85 for side in sides):
            yield left, top, left + width, top + height


def _pictures(edges: Any, unit: float) -> Iterator[Box]:
    """Busy areas that are higher than any line, with no gaps between rows."""
    small = cv2.resize(edges, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    side = max(4, round(unit * 1.5))
    busy = cv2.morphologyEx((small > 0).view(np.uint8), cv2.MORPH_OPEN, np.ones((side, side)))
    for contour in cv2.findContours(busy, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(contour)
        yield _scaled((left, top, left + width, top + height), 4)


def _holds(box: Box, part: Box) -> bool:
    return (
        box[0] <= (part[0] + part[2]) / 2 <= box[2] and box[1] <= (part[1] + part[3]) / 2 <= box[3]
    )


def _is_cell(box: Box, boxes: Sequence[Box]) -> bool:
    """A table's cells touch the ones above or below them."""
    return any(
        abs(box[0] - other[0]) < 3 and min(abs(box[1] - other[3]), abs(other[1] - box[3])) < 5
        for other in boxes
    )


def _controls(boxes: Sequence[Box], pieces: Sequence[Line], unit: float, whole: int) -> list[Shape]:
    low = [box for box in boxes if box[3] - box[1] <= 4.5 * unit and box[2] - box[0] < 0.95 * whole]
    free = [piece for piece in pieces if not any(_holds(box, piece.box) for box in low)]
    shapes = []
    for box in (box for box in low if not _is_cell(box, low)):
        left, top, right, bottom = box
        width, height = right - left, bottom - top
        inside = sorted((p for p in pieces if _holds(box, p.box)), key=lambda p: p.box[0])
        text = " ".join(piece.text for piece in inside)[:MAX_SHAPE_TEXT]
        before = inside[0].box[0] - left if inside else 0
        after = right - inside[-1].box[2] if inside else width
        if abs(width - height) < 3 and height < 1.8 * unit:
            if label := _beside(box, free, 1.5 * unit, right=True):
                shapes.append(Shape("checkbox", box, 0.6, "", *_named(label)))
        elif height < 1.2 * unit or any(p.box[1] > inside[0].box[3] for p in inside):
            continue
        elif inside and abs(before - after) < unit and len(text) <= 40:
            shapes.append(Shape("button", box, 0.8, text))
        elif width > 5 * unit and left > 2 and after > before:
            label = _beside(box, free, 14 * unit) or _above(box, free, unit)
            shapes.append(Shape("field", box, 0.8 if label else 0.5, text, *_named(label)))
    return shapes


def _named(label: Line | None) -> tuple[str, Box | None]:
    return (label.text[:MAX_SHAPE_TEXT], label.box) if label else ("", None)


def _beside(box: Box, pieces: Sequence[Line], reach: float, right: bool = False) -> Line | None:
    gaps = {
        piece: piece.box[0] - box[2] if right else box[0] - piece.box[2]
        for piece in pieces
        if box[1] <= (piece.box[1] + piece.box[3]) / 2 <= box[3]
    }
    return min((p for p in gaps if -2 <= gaps[p] <= reach), key=gaps.__getitem__, default=None)


def _above(box: Box, pieces: Sequence[Line], unit: float) -> Line | None:
    near = (
        p for p in pieces if abs(p.box[0] - box[0]) < unit and 0 <= box[1] - p.box[3] < 1.5 * unit
    )
    return next(near, None)


def _dialogs(
    boxes: Sequence[Box], controls: Sequence[Shape], pieces: Sequence[Line], width: int, height: int
) -> Iterator[Shape]:
    """A panel over the middle of the window, clear of its sides, with text and a button."""
    for box in boxes:
        clear = min(box[0], width - box[2]) > 0.08 * width and 8 < box[1] < box[3] < height - 8
        centred = abs(box[0] + box[2] - width) < 0.1 * width
        buttons = [
            s for s in controls if s.type == "button" and s.box != box and _holds(box, s.box)
        ]
        if clear and centred and buttons:
            inside = sorted((p for p in pieces if _holds(box, p.box)), key=lambda p: p.box[1])
            if len(inside) > len(buttons):
                yield Shape("dialog", box, 0.7, inside[0].text[:MAX_SHAPE_TEXT])
