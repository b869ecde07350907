"""Fetches the search model and converts it, once."""

import hashlib
import io
import shutil
from pathlib import Path

import numpy as np
from filelock import FileLock
from huggingface_hub import constants, hf_hub_download
from safetensors.numpy import load_file

from deskstream.infra import embedding, embedding_graph
from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.files import replace_durably

# Pinned, because stored vectors can be compared only with those of the same weights.
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
WEIGHTS, PIECES = "model.safetensors", "sentencepiece.bpe.model"
SHA256 = {
    PIECES: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
}


def install(source: Path | None = None) -> None:
    """Downloads the files unless `source` holds them. Does nothing if the model is intact."""
    folder = embedding.model_folder()
    if embedding.is_intact(folder):
        return
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not embedding.is_intact(folder):
                _build(folder, source)
    except OSError as error:
        raise Problem(
            f"cannot install the search model in {folder}: {error.strerror or error}; "
            "it needs 600 MB there, or set DESKSTREAM_MODELS to another folder"
        ) from error


def _build(folder: Path, source: Path | None) -> None:
    work = folder.with_name(f".{folder.name}.draft")
    shutil.rmtree(work, ignore_errors=True)  # what a killed run left
    try:
        (work / "new").mkdir(parents=True)
        source = source or _download(work / "download")
        _verify(source)
        _convert(source, work / "new")
        if folder.exists():
            folder.rename(work / "old")
        (work / "new").rename(folder)
    finally:
        shutil.rmtree(work, ignore_errors=True)


def _download(folder: Path) -> Path:
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        for name in SHA256:
            hf_hub_download(embedding.MODEL, name, revision=REVISION, local_dir=folder, token=False)
    except Exception as error:  # the client and its transports share no base class
        if isinstance(error, OSError) and error.errno:
            raise  # the disk
        response = getattr(error, "response", getattr(error.__cause__, "response", None))
        cause = "the connection failed" if response is None else f"status {response.status_code}"
        raise Unavailable(
            f"cannot download {embedding.MODEL}: {cause}; "
            f"check the network, or install from a folder with its {WEIGHTS} and {PIECES}"
        ) from error
    return folder


def _verify(source: Path) -> None:
    for name, expected in SHA256.items():
        fix = f"fetch it from {embedding.MODEL}, revision {REVISION[:7]}"
        try:
            with (source / name).open("rb") as file:
                found = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise Problem(
                f"cannot read {source / name}: {error.strerror or error}; {fix}"
            ) from error
        if found != expected:
            raise Problem(f"{source / name} is damaged or of another model; {fix}")


def _convert(source: Path, target: Path) -> None:
    weights = load_file(source / WEIGHTS)
    table = io.BytesIO()  # writing to a file itself, NumPy would not say that the disk is full
    np.save(table, embedding_graph.word_table(weights))
    replace_durably(target / embedding.WORDS, table.getvalue())
    replace_durably(target / embedding.GRAPH, embedding_graph.encoder(weights))
    replace_durably(target / embedding.TOKENIZER, (source / PIECES).read_bytes())
    replace_durably(target / embedding.CHECKSUM, embedding.checksum(target))
