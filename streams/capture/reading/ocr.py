"""Reads a desktop's frames. A line's text is reused only if its pixels are the very same."""

from collections import OrderedDict
from collections.abc import Iterator

import cv2
import numpy as np
import xxhash

from deskstream.streams.capture.desktop import Pixels
from deskstream.streams.capture.reading.finder import find_text
from deskstream.streams.capture.reading.lines import Line, in_reading_order
from deskstream.streams.capture.reading.recogniser import Recogniser

KEPT_LINES = 20_000
MAX_NEW_PARTS = 1000
"""In one frame, which bounds the cost of noise that looks like text."""
PAD = 1
ICON = 1.6
"""One character of so many times the usual height is a picture."""
LONGEST = 40
"""In line heights. It bounds the model's memory, and typing changes only a line's last part."""
SPACE = 0.2

cv2.setNumThreads(0)


class Ocr:
    def __init__(self) -> None:
        self._recogniser = Recogniser()
        self._known: OrderedDict[int, str] = OrderedDict()
        self._room = 0
        self.pieces: list[Line] = []
        """Of the last frame, before they were joined into lines."""

    def read(self, pixels: Pixels) -> list[Line]:
        self.pieces = []
        if min(pixels.shape[:2]) < 4:
            return []
        gray = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), np.uint8)
        pieces, self._room = [], MAX_NEW_PARTS
        for box in find_text(gray):
            left, top, right, bottom = box
            around = np.s_[max(0, top - PAD) : bottom + PAD, max(0, left - PAD) : right + PAD]
            if text := self._text_of(gray[around]):
                pieces.append(Line(text, box))
        usual = np.median([box[3] - box[1] for _, box in pieces] or 0)
        icon = ICON * usual
        self.pieces = [p for p in pieces if len(p.text) > 1 or p.box[3] - p.box[1] < icon]
        return in_reading_order(self.pieces)

    def forget(self) -> None:
        self._known.clear()
        self.pieces = []

    def _text_of(self, line: Pixels) -> str:
        text = ""
        for part, after_space in _parts(line):
            more = self._recognised(np.ascontiguousarray(part))
            chinese = not (text[-1:].isascii() or more[:1].isascii())
            text += " " * (after_space and not chinese) + more
        return text.strip()

    def _recognised(self, line: Pixels) -> str:
        key = xxhash.xxh3_128_intdigest(line.data, seed=len(line))
        if key not in self._known:
            if not self._room:
                return ""
            self._room -= 1
            self._known[key] = self._recogniser.read(line)
            if len(self._known) > KEPT_LINES:
                self._known.popitem(last=False)
        self._known.move_to_end(key)
        return self._known[key]


def _parts(line: Pixels) -> Iterator[tuple[Pixels, bool]]:
    """Cut where the gap is widest. Also says whether a space comes before each."""
    height, after_space = len(line), False
    longest = LONGEST * height
    while line.shape[1] > longest + 4 * height:
        first = longest * 2 // 3
        contrast = np.ptp(line[:, first:longest], axis=0)
        blank = contrast <= int(contrast.min()) + 24
        edges = np.flatnonzero(np.diff(blank, prepend=False, append=False))
        start, end = max(edges.reshape(-1, 2).tolist(), key=lambda gap: gap[1] - gap[0])
        yield line[:, : first + start + 1], after_space
        line, after_space = line[:, first + end - 1 :], end - start > SPACE * height
    yield line, after_space
