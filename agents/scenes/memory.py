"""The known frames that a batch of new ones can be compared with."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from deskstream.agents.scenes.analysis import Frame
from deskstream.agents.scenes.vectors import Vector, unit
from deskstream.infra.clickhouse import ClickHouse
from deskstream.schemas.fields import EPOCH, TICK, Span
from deskstream.schemas.results import ImageAnalysisResult
from deskstream.streams.selection import condition
from deskstream.streams.windows.spans import union

KEPT = 12
"""For each document, its latest frames that brought anything new."""

_CANDIDATES = f"""
    SELECT user, document, timestamp, id,
        base64Encode(arrayStringConcat(arrayMap(char, global_vector))) AS vector
    FROM (
        SELECT user, document, timestamp, id, global_vector FROM stored_scenes
        WHERE (user, document) IN {{documents:Array(Tuple(String, String))}}
            AND brings_news AND (%s)
        ORDER BY user, document, timestamp DESC, id DESC
        LIMIT {2 * KEPT} BY user, document)"""
_ROWS = """
    SELECT * FROM stored_scenes WHERE (user, timestamp) IN (
        SELECT key.1, fromUnixTimestamp64Milli(key.2, 'UTC')
        FROM (SELECT arrayJoin({keys:Array(Tuple(String, Int64))}) AS key))
    ORDER BY revision"""


class _Stored(Struct, gc=False):
    user: str
    document: str
    timestamp: datetime
    id: str
    vector: bytes


class _Known(NamedTuple):
    at: datetime
    id: str
    direction: Vector


class Memory:
    """Candidates share the person, the app and the title, so no other's scene can serve."""

    def __init__(
        self, store: ClickHouse, frames: Sequence[Frame], spans: Mapping[str, Sequence[Span]]
    ) -> None:
        """Frames inside the spans are about to be analysed again, and so are not yet known."""
        self._store = store
        self._rows: dict[tuple[str, str], ImageAnalysisResult] = {}
        self._known: defaultdict[tuple[str, str], deque[_Known]] = defaultdict(
            lambda: deque(maxlen=KEPT)
        )
        if not frames:
            return
        earlier = {
            user: [(a[1], b[0]) for a, b in pairwise([(EPOCH, EPOCH), *union(own)])]
            for user, own in spans.items()
        }
        where, values = condition(earlier, "timestamp >= {start} AND timestamp < {end}")
        values["documents"] = list({(frame.row.user, frame.row.document) for frame in frames})
        found = {(s.user, s.id): s for s in store.rows(_Stored, _CANDIDATES % where, values)}
        for stored in reversed(found.values()):
            direction = unit(np.frombuffer(stored.vector, np.int8).astype(np.float32))
            known = _Known(stored.timestamp, stored.id, direction)
            self._known[stored.user, stored.document].append(known)

    def nearest(self, frame: Frame) -> _Known | None:
        row = frame.row
        earlier = [k for k in self._known[row.user, row.document] if k.at <= row.timestamp]
        if not earlier:
            return None
        scores = np.array([known.direction for known in reversed(earlier)]) @ frame.direction
        return earlier[-1 - int(scores.round(4).argmax())]

    def fetch(self, frames: Sequence[Frame]) -> None:
        """Reads the stored rows that these frames are likely to need, in one query."""
        wanted = {(f.row.user, (k.at - EPOCH) // TICK) for f in frames if (k := self.nearest(f))}
        self._read(wanted)

    def recall(self, frame: Frame) -> ImageAnalysisResult | None:
        if not (known := self.nearest(frame)):
            return None
        if (key := (frame.row.user, known.id)) not in self._rows:
            self._read({(frame.row.user, (known.at - EPOCH) // TICK)})
        row = self._rows.get(key)
        return None if not row or row.deleted else row

    def learn(self, frame: Frame) -> None:
        row = self._rows[frame.row.user, frame.row.id] = frame.row
        news = row.new_lines or any(region.vector for region in row.region_instances)
        if row.analysis != "reused" or row.interpreted_at == row.timestamp or news:
            self._known[row.user, row.document].append(
                _Known(row.timestamp, row.id, frame.direction)
            )

    def _read(self, keys: set[tuple[str, int]]) -> None:
        for row in self._store.rows(ImageAnalysisResult, _ROWS, {"keys": [*keys]}) if keys else ():
            self._rows[row.user, row.id] = row
