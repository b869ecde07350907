"""Sends files of events to the log, a bounded batch at a time."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from deskstream.app.connect import event_writer
from deskstream.app.terminal import warn
from deskstream.infra.errors import Problem
from deskstream.schemas.events import Event, Refused
from deskstream.streams.importers.jsonl import Importer

BATCH_BYTES = 4 << 20


@dataclass
class Outcome:
    events: int = 0
    refused: int = 0


def ingest(importer: Importer, files: Sequence[Path]) -> Outcome:
    """Names each bad line or file as it is met, and keeps the rest."""
    outcome = Outcome()
    with event_writer(importer.settings) as append:
        batch: list[Event] = []
        sent = 0
        for event in _events(importer, files, outcome):
            batch.append(event)
            if importer.bytes_read - sent >= BATCH_BYTES or len(batch) >= 20_000:
                append(batch)
                batch, sent = [], importer.bytes_read
        if batch:
            append(batch)
    return outcome


def _events(importer: Importer, files: Sequence[Path], outcome: Outcome) -> Iterator[Event]:
    for path in files:
        try:
            piped = str(path) == "-"
            with contextlib.nullcontext(sys.stdin.buffer) if piped else path.open("rb") as file:
                for event in importer.read(file, "stdin" if piped else str(path)):
                    if isinstance(event, Refused):
                        outcome.refused += 1
                        warn(f"{event.source}: {event.reason}")
                    else:
                        outcome.events += 1
                    yield event
        except (Problem, OSError) as error:
            outcome.refused += 1
            warn(f"{path}: {error.strerror}" if isinstance(error, OSError) else str(error))
