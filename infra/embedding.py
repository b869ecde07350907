"""Turns text into vectors that lie close when the meanings do, in some fifty languages."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
import xxhash

from deskstream.infra.errors import Problem

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DIMENSIONS = 384
MAX_TOKENS = 128
MAX_CHARACTERS = 8192  # four times what 128 of the longest tokens cover
GRAPH, WORDS, TOKENIZER, CHECKSUM = "encoder.onnx", "words.npy", "tokenizer.model", "checksum"
START, END, UNKNOWN = 0, 2, 3


def model_folder() -> Path:
    models = os.environ.get("DESKSTREAM_MODELS") or platformdirs.user_cache_path("deskstream")
    return Path(models).expanduser().absolute() / Path(MODEL).name


def is_installed() -> bool:
    folder = model_folder()
    return all(os.access(folder / name, os.F_OK) for name in (GRAPH, WORDS, TOKENIZER, CHECKSUM))


def checksum(folder: Path) -> bytes:
    digest = xxhash.xxh3_64()
    for name in (GRAPH, WORDS, TOKENIZER):
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 18):
                digest.update(block)
    return digest.hexdigest().encode()


def is_intact(folder: Path) -> bool:
    """Damaged weights would load, and give wrong vectors without a word."""
    try:
        return checksum(folder) == (folder / CHECKSUM).read_bytes()
    except OSError:
        return False


class Embedder:
    """Threads may share one."""

    def __init__(self) -> None:
        folder = model_folder()
        if not is_intact(folder):
            state = "damaged" if is_installed() else "missing"
            raise Problem(
                f"the search model in {folder} is {state};"
                " install it with `deskstream search --setup`"
            )

        # It reports to Microsoft by default, and reads this when it starts.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import numpy as np
        import onnxruntime
        from sentencepiece import SentencePieceProcessor

        onnxruntime.disable_telemetry_events()  # in case it has started already
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # Without this, 8-bit products overflow on x86 processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH, options, providers=["CPUExecutionProvider"]
        )
        # From bytes, since SentencePiece cannot open every Windows path.
        self._tokenizer = SentencePieceProcessor(model_proto=(folder / TOKENIZER).read_bytes())
        self._words = np.load(folder / WORDS, mmap_mode="r")

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One row of unit length for each text."""
        import numpy as np

        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        # One at a time: a batch would share its quantisation range, and so change the vectors.
        for row, text in enumerate(texts):
            words = self._words[self._tokens(text)]
            inputs = {"words": words["values"] * words["scale"]}
            vectors[row] = self._session.run(None, inputs)[0]
        return vectors

    def _tokens(self, text: str) -> list[int]:
        pieces = self._tokenizer.encode(text[:MAX_CHARACTERS].encode(errors="ignore"))
        # The model numbers its words one higher than SentencePiece, whose 0 is the unknown word.
        return [
            START,
            *(piece + 1 if piece else UNKNOWN for piece in pieces[: MAX_TOKENS - 2]),
            END,
        ]
