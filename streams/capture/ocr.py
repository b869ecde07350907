"""Reads the lines of text in a picture."""

from typing import Any, NamedTuple

import numpy as np

from deskstream.schemas.events import Box
from deskstream.streams.capture.desktop import Pixels

WORD_GAP = 3
"""Pieces of one row that are closer than this many line heights are one line."""


class Line(NamedTuple):
    text: str
    box: Box


class Ocr:
    def __init__(self) -> None:
        from rapidocr import RapidOCR

        self._engine = RapidOCR(
            params={
                "Global.use_cls": False,
                "Global.log_level": "error",
                "Det.limit_side_len": 64,  # screen text is sharp: enlarging it only costs time
                "Rec.rec_batch_num": 1,
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
                "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            }
        )

    def read(self, pixels: Pixels) -> list[Line]:
        found: Any = self._engine(np.ascontiguousarray(pixels[:, :, :3]))
        if not getattr(found, "txts", None):
            return []
        pieces = []
        for text, corners in zip(found.txts, found.boxes, strict=True):
            (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
            pieces.append(
                Line(" ".join(text.split()), (int(left), int(top), int(right), int(bottom)))
            )
        return _joined(pieces)


def _joined(pieces: list[Line]) -> list[Line]:
    """A secret is known by the word before it, so a row's pieces must be seen together."""
    rows: list[list[Line]] = []
    for piece in sorted(pieces, key=lambda line: line.box[1] + line.box[3]):
        if rows and (piece.box[1] + piece.box[3]) / 2 < rows[-1][0].box[3]:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    lines: list[Line] = []
    for row in rows:
        row.sort(key=lambda line: line.box[0])
        lines.append(row[0])
        for text, (left, top, right, bottom) in row[1:]:
            before, box = lines[-1]
            if left - box[2] < WORD_GAP * (bottom - top) or before.endswith((":", "：", "=")):
                box = box[0], min(box[1], top), right, max(box[3], bottom)
                lines[-1] = Line(f"{before} {text}", box)
            else:
                lines.append(Line(text, (left, top, right, bottom)))
    return lines
