"""Gives the new text of each frame its vectors, apart from the stream, since that is slow."""

import asyncio
import logging
import threading
import time
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NoReturn

from msgspec import Struct

from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.embedding import is_installed
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.events import Forget
from deskstream.schemas.fields import EPOCH, TICK
from deskstream.streams.archive import Archive
from deskstream.streams.catalogue import recognise
from deskstream.streams.forgotten import is_app

if TYPE_CHECKING:
    from deskstream.infra.embedding import Embedder

LEAST_BYTES, PASSAGE_BYTES = 16, 400
MAX_PASSAGES = 20
"""Of one frame."""
FRAMES_AT_ONCE = 200
SLOW_WRITERS_SECONDS = 60
"""With several workers, a row can land after one with a higher revision."""
REST_SECONDS = 30

_WAITING = f"""
    SELECT user, timestamp, id, application_name, window_title, text, new_lines, revision
    FROM stored_scenes
    WHERE revision > {{after:UInt64}} AND revision < {{before:UInt64}} AND notEmpty(new_lines)
    ORDER BY revision LIMIT {FRAMES_AT_ONCE}"""
_KNOWN = """
    SELECT toJSONString((id, lines)) FROM passage_vectors
    WHERE user IN {users:Array(String)} AND timestamp IN (
        SELECT fromUnixTimestamp64Milli(arrayJoin({times:Array(Int64)}), 'UTC'))"""

_turn = threading.Lock()
log = logging.getLogger(__name__)


class _Frame(Struct):
    user: str
    timestamp: datetime
    id: str
    application_name: str
    window_title: str
    text: str
    new_lines: list[int]
    revision: int


class _Passage(Struct):
    user: str
    timestamp: datetime
    id: str
    application_name: str
    window_title: str
    lines: list[int]
    vector: list[float]


@cache
def embedder() -> "Embedder":
    from deskstream.infra.embedding import Embedder

    return Embedder()


def passages_of(lines: Sequence[str], new: Sequence[int]) -> list[list[int]]:
    """The new lines in even parts of a short paragraph each. Single lines say too little."""
    sizes = [len(lines[number].encode()) for number in new]
    if (total := sum(sizes)) < LEAST_BYTES:
        return []
    count = -(-total // PASSAGE_BYTES)
    parts: dict[int, list[int]] = {}
    for number, before in zip(new, accumulate(sizes, initial=0), strict=False):
        parts.setdefault(before * count // total, []).append(number)
    return [*parts.values()][:MAX_PASSAGES]


def catch_up(settings: Settings, store: ClickHouse, seconds: float) -> bool:
    """Oldest first, for about that long. True if nothing waits."""
    deadline = time.monotonic() + seconds
    if not _turn.acquire(timeout=seconds):
        return False
    try:
        after = int(store.raw("SELECT max(revision) FROM embedded", None, "TSV"))
        lag = SLOW_WRITERS_SECONDS if settings.kafka and settings.clickhouse else -3600
        values = {"after": after, "before": int((time.time() - lag) * 10**6)}
        while frames := store.rows(_Frame, _WAITING, values):
            if time.monotonic() > deadline:
                return False
            values["after"] = _embed(store, frames, deadline)
            store.insert("embedded", [{"revision": values["after"]}])
        return True
    finally:
        _turn.release()


async def keep_embedding(settings: Settings, store: ClickHouse) -> NoReturn:
    """A backlog gets half of a core."""
    while True:
        try:
            done = not is_installed() or await asyncio.to_thread(catch_up, settings, store, 2)
        except Problem as problem:
            log.warning("New text cannot be found by its meaning for now: %s", problem)
            done = True
        await asyncio.sleep(REST_SECONDS if done else 2)


def _embed(store: ClickHouse, frames: Sequence[_Frame], deadline: float) -> int:
    """Returns the last revision that it got to."""
    rows: list[_Passage] = []
    # A replay or a model's reply gives a frame a new revision, with the same text.
    times = [(frame.timestamp - EPOCH) // TICK for frame in frames]
    values = {"users": [*{frame.user for frame in frames}], "times": times}
    known = set(store.documents(tuple[str, tuple[int, ...]], _KNOWN, values))
    for frame in frames:
        lines = frame.text.split("\n")
        passages = [
            p for p in passages_of(lines, frame.new_lines) if (frame.id, (*p,)) not in known
        ]
        known.update((frame.id, (*passage,)) for passage in passages)
        subject = recognise(frame.application_name, frame.window_title).subject
        texts = [f"{subject}: " * bool(subject) + " ".join(lines[n] for n in p) for p in passages]
        place = frame.user, frame.timestamp, frame.id, frame.application_name, frame.window_title
        vectors = embedder().embed(texts).astype(float).round(4).tolist()
        rows += (_Passage(*place, *passage) for passage in zip(passages, vectors, strict=True))
        if time.monotonic() > deadline:
            break
    store.insert("passage_vectors", rows)
    _delete_forgotten(store, rows)
    return frame.revision


def _delete_forgotten(store: ClickHouse, rows: Sequence[_Passage]) -> None:
    """A marker that came while these were made may have been carried out without them."""
    markers = Archive(store).standing({row.user for row in rows}, Forget)
    ids = {
        row.id
        for row in rows
        for marker in markers[row.user]
        if marker.start <= row.timestamp < marker.end and is_app(row.application_name, marker)
    }
    if ids:
        sql = "ALTER TABLE passage_vectors DELETE WHERE id IN {ids:Array(String)}"
        store.execute(sql, {"ids": [*ids]})
