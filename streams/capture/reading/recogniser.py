"""Reads one line of text with RapidOCR's recognition model."""

import re
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from deskstream.streams.capture.desktop import Pixels

MODEL = "models/PP-OCRv6_rec_small.onnx"
HEIGHT = 48
TEXT_HEIGHT = 26
"""The cost grows with this. Smaller, the model starts to drop doubled letters."""
CAREFUL_HEIGHT, SURE = 36, 0.6
"""For a second look at a long number, where a lost point or digit would mislead."""
MARGIN = 8
LEAST_CONFIDENCE = 0.6

_NUMBER = re.compile(r"\d{4}")


def model_file() -> Path:
    """Found without importing the package, which is large."""
    spec = find_spec("rapidocr")
    assert spec and spec.origin
    return Path(spec.origin).parent / MODEL


class Recogniser:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every width
        self._session = onnxruntime.InferenceSession(
            model_file(), options, ["CPUExecutionProvider"]
        )
        characters = self._session.get_modelmeta().custom_metadata_map["character"]
        self._characters = ["", *characters.splitlines(), " "]

    def read(self, line: Pixels) -> str:
        """`line` is gray, and fits closely around the text."""
        text, chances = self._read(line, TEXT_HEIGHT)
        if _NUMBER.search(text) and chances.min() < SURE:
            text, _ = self._read(line, CAREFUL_HEIGHT)
        return text

    def _read(self, line: Pixels, height: int) -> tuple[str, NDArray[np.float32]]:
        """Also gives how sure the model was at each step along the line."""
        scale, ground = height / len(line), int(np.median(line[[0, -1]]))
        width = max(1, round(line.shape[1] * scale))
        text = cv2.resize(
            line, (width, height), interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
        )
        margins = ((HEIGHT - height) // 2,) * 2, (MARGIN, MARGIN + -width % 8)
        strip = np.pad(text, margins, constant_values=ground).astype(np.float32) / 127.5 - 1
        ((chances,),) = self._session.run(None, {"x": np.repeat(strip[None, None], 3, axis=1)})
        best = chances.argmax(axis=1)
        sureness = chances[np.arange(len(best)), best]
        new = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        if not len(new) or sureness[new].mean() < LEAST_CONFIDENCE:
            return "", sureness
        return " ".join("".join(self._characters[n] for n in best[new]).split()), sureness
