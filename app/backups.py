"""A backup is the archive as gzipped JSON Lines, after a line that names the format."""

import gzip
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from deskstream.app.connect import connect, connect_to_log
from deskstream.app.input_files import InputFiles
from deskstream.infra.errors import Forbidden, Problem
from deskstream.infra.files import writing_durably
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Event, Forget, Rebuild, Revoked
from deskstream.schemas.fields import utc_now
from deskstream.streams.intake import EARLIEST

if TYPE_CHECKING:
    from deskstream.app.client import Client
    from deskstream.app.operations import Operations

FIRST_LINE = b'{"deskstream_backup":1}\n'
BATCH_BYTES = 4 << 20


def pages(operations: "Client | Operations", asker: str, user: str | None) -> Iterator[list[Event]]:
    page = operations.events(asker, user, "")
    yield page.events
    while page.next:
        page = operations.events(asker, user, page.next)
        yield page.events


def back_up(settings: Settings, path: Path) -> int:
    if settings.membership:
        raise Forbidden("the team's operator makes its backups; `export` saves your own events")
    piped, count = str(path) == "-", 0
    if piped and sys.stdout.isatty():
        raise Problem("a backup is not text; send it to a file with `>`")
    if not piped and (not path.parent.is_dir() or (path.exists() and not path.is_file())):
        raise Problem(f"{path}: name a file in a folder that exists, or - for stdout")
    with (
        connect(settings) as operations,
        nullcontext(sys.stdout.buffer) if piped else writing_durably(path) as raw,
        gzip.GzipFile("", "wb", compresslevel=3, fileobj=raw) as file,
    ):
        file.write(FIRST_LINE)
        for events in pages(operations, settings.user, None):
            file.write(msgspec.json.Encoder().encode_lines(events))
            count += len(events)
    return count


def restore(settings: Settings, path: Path) -> int:
    with InputFiles() as files:
        return _restore(settings, files, path)


def _restore(settings: Settings, files: InputFiles, path: Path) -> int:
    """The whole file is read once first, so that a damaged one changes nothing."""
    users, rulings, count = set[str](), list[Event](), 0
    for events in _batches(files, path):
        users.update(event.user for event in events)
        rulings += (event for event in events if isinstance(event, Forget | Revoked))
        count += len(events)
    asker = settings.user
    with connect_to_log(settings) as operations:
        operations.settle(asker)
        operations.restore(asker, [*rulings, *_rulings_in_log(settings)])
        for events in _batches(files, path):
            operations.restore(asker, events)
        now = utc_now()
        rebuilds = [Rebuild(user=user, at=now, start=EARLIEST, end=now) for user in sorted(users)]
        # Running workers learn of rulings from the log, which may also be a new one.
        operations.submit(asker, [*rulings, *rebuilds])
        operations.settle(asker)
    return count


def _rulings_in_log(settings: Settings) -> Sequence[Event]:
    """Those made since the backup, which a new store lacks until a worker has started."""
    if not settings.kafka or settings.membership:
        return []
    import asyncio

    from deskstream.streams.log import kept_rulings

    return asyncio.run(kept_rulings(settings))


def _batches(files: InputFiles, path: Path) -> Iterator[list[Event]]:
    decode = msgspec.json.Decoder(Event).decode_lines
    try:
        with files.open(path) as raw, gzip.GzipFile(mode="rb", fileobj=raw) as file:
            if file.readline(100) != FIRST_LINE:
                raise gzip.BadGzipFile("its first line is not ours")
            while lines := file.readlines(BATCH_BYTES):
                yield decode(b"".join(lines))
    except (gzip.BadGzipFile, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise Problem(
            f"{path}: not a whole file from `deskstream backup` ({error});"
            " an export goes to `ingest`"
        ) from None
