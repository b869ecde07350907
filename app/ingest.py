"""Sends files of events to the log, a bounded batch at a time."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from deskstream.app.connect import Append, event_writer
from deskstream.app.input_files import InputFiles
from deskstream.app.terminal import warn
from deskstream.infra.errors import Problem
from deskstream.schemas.events import Event, Label, Refused
from deskstream.streams.activitywatch.export import Exports, is_export
from deskstream.streams.importers.jsonl import Importer

BATCH_BYTES = 4 << 20
BATCH_EVENTS = 20_000


@dataclass
class Outcome:
    events: int = 0
    refused: int = 0


def ingest(importer: Importer, paths: Sequence[Path]) -> Outcome:
    """Names each bad line or file as it is met, and keeps the rest."""
    outcome = Outcome()
    with InputFiles() as files:
        # A label teaches only the windows whose events arrive no earlier than it does.
        # This pass also drains pipes, before the store is held: their writer may need it.
        labels = list(_labels(importer, files, paths))
        with event_writer(importer.settings) as append:
            _send(labels, append, outcome)
            _send(_others(importer, files, paths, outcome), append, outcome)
    return outcome


def _labels(importer: Importer, files: InputFiles, paths: Sequence[Path]) -> Iterator[Label]:
    for path in paths:
        # The second pass meets the same faults, and names them.
        with contextlib.suppress(Problem, OSError), files.open(path) as file:
            if not is_export(file):
                yield from importer.labels(file)


def _others(
    importer: Importer, files: InputFiles, paths: Sequence[Path], outcome: Outcome
) -> Iterator[Event]:
    exports = Exports(importer.settings, importer.user, importer.timezone)
    for path in paths:
        name = "stdin" if str(path) == "-" else str(path)
        try:
            with files.open(path) as file:
                if is_export(file):
                    yield from exports.add(file, name)
                else:
                    yield from (e for e in importer.read(file, name) if not isinstance(e, Label))
        except (Problem, OSError) as error:
            outcome.refused += 1
            warn(f"{path}: {error.strerror}" if isinstance(error, OSError) else str(error))
    if exports.unread:
        warn(f"Buckets of these types are not read: {', '.join(sorted(exports.unread)[:20])}")
    if exports.files and not exports.devices():
        warn("The export has no window or AFK events, and so no time; export all buckets")
    yield from exports.events()


def _send(events: Iterable[Event], append: Append, outcome: Outcome) -> None:
    encode = msgspec.json.Encoder().encode
    batch: list[Event] = []
    size = 0
    for event in events:
        if isinstance(event, Refused):
            outcome.refused += 1
            warn(f"{event.source}: {event.reason}")
        else:
            outcome.events += 1
        batch.append(event)
        size += len(encode(event))
        if size >= BATCH_BYTES or len(batch) >= BATCH_EVENTS:
            append(batch)
            batch, size = [], 0
    if batch:
        append(batch)
