"""All that a model is shown about a window. Its hash tells whether a reply still fits."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec
import xxhash

from deskstream.agents.summaries.tally import ZERO, ranked
from deskstream.schemas.fields import PRIVATE, Language
from deskstream.schemas.replies import MAX_ACTIVITIES
from deskstream.schemas.results import Summary, Summary2min, Summary10min

MAX_TITLE = 200


class Activity(NamedTuple):
    app: str
    title: str
    url: str
    label: str
    """The name that the person gave it, which no model may change."""
    seconds: float


class Part(NamedTuple):
    """A summary of the level below."""

    start: datetime
    end: datetime
    active_seconds: float
    fields: dict[str, str]


class Evidence(NamedTuple):
    language: Language
    directory_version: str = ""
    activities: Sequence[Activity] = ()
    text: Sequence[str] = ()
    parts: Sequence[Part] = ()

    def hash(self) -> str:
        return xxhash.xxh3_64_hexdigest(msgspec.msgpack.encode(self))


def of_window(row: Summary2min) -> Evidence:
    times: dict[tuple[str, str, str, str], timedelta] = {}
    for s in row.stretches:
        if s.app != PRIVATE:
            key = s.app, s.title, s.url, s.category_name if s.basis == "label" else ""
            times[key] = times.get(key, ZERO) + (s.end - s.start)
    activities = [
        Activity(*key, times[key].total_seconds()) for key in ranked(times)[:MAX_ACTIVITIES]
    ]
    return Evidence(row.language, row.directory_version, activities, row.new_text)


def of_parent(row: Summary, children: Sequence[Summary]) -> Evidence:
    parts = [
        Part(child.window_start, child.window_end, child.active_seconds, _fields(child))
        for child in children
        if child.active_seconds
    ]
    return Evidence(row.language, parts=parts)


_SHOWN: dict[type[Summary], tuple[str, ...]] = {
    Summary2min: (
        *("interaction_mode", "operate_action", "browse_content", "core_action", "context"),
        *("content_change", "progress", "blockers", "next_intent", "confidence"),
    ),
    Summary10min: (
        *("task_main", "key_progress", "key_objects", "content_change", "blockers", "next_step"),
        "confidence",
    ),
}


def _fields(row: Summary) -> dict[str, str]:
    fields = {name: text for name in _SHOWN[type(row)] if (text := getattr(row, name))}
    if isinstance(row, Summary2min):
        fields["categories"] = ", ".join(row.category_name)
    return fields
