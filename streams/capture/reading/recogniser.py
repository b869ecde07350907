"""Reads one line of text with RapidOCR's recognition model."""

from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from deskstream.streams.capture.desktop import Pixels

MODEL = "models/PP-OCRv6_rec_small.onnx"
HEIGHT = 48
TEXT_HEIGHT = 26
"""The cost grows with this. Smaller, the model starts to drop doubled letters."""
MARGIN = 8
LEAST_CONFIDENCE = 0.6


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
        height, width = line.shape
        scale = TEXT_HEIGHT / height
        size = max(1, round(width * scale)), TEXT_HEIGHT
        text = cv2.resize(
            line, size, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
        )
        ground = int(np.median(line[[0, -1]]))
        above, beside = (HEIGHT - TEXT_HEIGHT) // 2, MARGIN
        strip = cv2.copyMakeBorder(
            text, above, above, beside, beside + -size[0] % 8, cv2.BORDER_CONSTANT, value=ground
        )
        scaled = strip.astype(np.float32) / 127.5 - 1
        (chances,) = self._session.run(None, {"x": np.repeat(scaled[None, None], 3, axis=1)})
        best = chances[0].argmax(axis=1)
        new = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        if not len(new) or chances[0, new, best[new]].mean() < LEAST_CONFIDENCE:
            return ""
        return " ".join("".join(self._characters[n] for n in best[new]).split())
