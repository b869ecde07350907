"""A frame's regions: blocks of its lines, and the controls that the desktop saw."""

from collections.abc import Iterator, Sequence

from deskstream.schemas.events import Box, Screen
from deskstream.schemas.scenes import ImageInstance

MAX_BLOCKS = 100


def regions_of(screen: Screen) -> list[ImageInstance]:
    regions = list(_blocks(screen))
    for number, shape in enumerate(screen.shapes, 1):
        control = ImageInstance(
            id=f"c{number}",
            source="layout",
            ui_type=shape.type,
            bbox=[*shape.box],
            ocr_text=shape.text,
            confidence=shape.confidence,
        )
        regions.append(control)
        if shape.label and shape.label_box:
            control.associated_text_id = f"l{number}"
            label = ImageInstance(
                id=f"l{number}",
                source="layout",
                ui_type="label",
                bbox=[*shape.label_box],
                ocr_text=shape.label,
                confidence=shape.confidence,
            )
            regions.append(label)
    return regions


def lines_of(regions: Sequence[ImageInstance]) -> list[str]:
    return [line for r in regions if r.source == "OCR" for line in r.ocr_text.split("\n")]


def overlap(one: Sequence[int], other: Sequence[int]) -> float:
    """The share of two boxes' union that both cover."""
    if not (one and other):
        return 0.0
    across = max(0, min(one[2], other[2]) - max(one[0], other[0]))
    both = across * max(0, min(one[3], other[3]) - max(one[1], other[1]))
    return both / max(1, sum((b[2] - b[0]) * (b[3] - b[1]) for b in (one, other)) - both)


def _blocks(screen: Screen) -> Iterator[ImageInstance]:
    lines, boxes = screen.text.split("\n"), screen.boxes
    if len(boxes) != len(lines):
        boxes = ()
    starts = [0, *(n for n in range(1, len(boxes)) if not _follows(boxes[n - 1], boxes[n]))]
    del starts[MAX_BLOCKS:]
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], None], strict=True), 1):
        edges = list(zip(*boxes[start:end], strict=True))
        yield ImageInstance(
            id=f"t{number}",
            source="OCR",
            ui_type="text_block",
            bbox=[min(edges[0]), min(edges[1]), max(edges[2]), max(edges[3])] if edges else [],
            ocr_text="\n".join(lines[start:end]),
            confidence=1.0,
        )


def _follows(last: Box, box: Box) -> bool:
    """It is on the same row, or just below."""
    height = max(last[3] - last[1], box[3] - box[1])
    return box[1] > last[1] - height / 2 and box[1] - last[3] < 1.2 * height
