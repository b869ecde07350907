"""What a model is shown about a window. Its hash tells whether a recorded reply still fits."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import xxhash

from deskstream.agents.summaries.tally import ZERO, ranked
from deskstream.schemas.fields import PRIVATE, Language
from deskstream.schemas.replies import MAX_ACTIVITIES
from deskstream.schemas.results import Summary, Summary2min, Summary10min

PROMPTS = Path(__file__).parent.parent / "prompts"


class Activity(NamedTuple):
    app: str
    title: str
    url: str
    label: str
    """The name that the person gave all of it, which no model may change."""
    seconds: float


class Part(NamedTuple):
    """A summary of the level below."""

    start: datetime
    end: datetime
    active_seconds: float
    fields: dict[str, str]


class Evidence(NamedTuple):
    language: Language
    hash: str
    activities: Sequence[Activity] = ()
    text: Sequence[str] = ()
    parts: Sequence[Part] = ()


@cache
def prompt_version() -> str:
    """Changes with any edit to a template."""
    return _hash([file.read_text("utf-8") for file in sorted(PROMPTS.glob("*.jinja"))])[:8]


def observed(evidence: str) -> str:
    """The half of the hash that only events can change."""
    return evidence.partition("-")[0]


def of_window(row: Summary2min) -> Evidence:
    times: dict[tuple[str, str, str], timedelta] = {}
    labels: dict[tuple[str, str, str], str] = {}
    for s in row.stretches:
        if s.app != PRIVATE:
            key, label = (s.app, s.title, s.url), s.category_name if s.basis == "label" else ""
            times[key] = times.get(key, ZERO) + (s.end - s.start)
            labels[key] = label if labels.get(key, label) == label else ""
    longest = ranked(times)[:MAX_ACTIVITIES]
    activities = [Activity(*key, labels[key], times[key].total_seconds()) for key in longest]
    # Labels are left out: they outrank a reply where they hold, and leave the rest of it true.
    seen = [(*a[:3], a.seconds) for a in activities], row.new_text, row.language
    return Evidence(
        row.language, f"{_hash(seen)}-{row.directory_version}", activities, row.new_text
    )


def of_parent(row: Summary, children: Sequence[Summary]) -> Evidence:
    parts = [
        Part(child.window_start, child.window_end, child.active_seconds, _fields(child))
        for child in children
        if child.active_seconds
    ]
    seen = [observed(child.evidence) for child in children if child.active_seconds]
    return Evidence(row.language, f"{_hash(seen)}-{_hash(parts)}", parts=parts)


_SHOWN: dict[type[Summary], tuple[str, ...]] = {
    Summary2min: (
        *("interaction_mode", "core_action", "context", "content_change", "progress", "blockers"),
        *("next_intent", "confidence"),
    ),
    Summary10min: (
        "task_main",
        "key_progress",
        "key_objects",
        "blockers",
        "next_step",
        "confidence",
    ),
}


def _fields(row: Summary) -> dict[str, str]:
    fields = {name: text for name in _SHOWN[type(row)] if (text := getattr(row, name))}
    if isinstance(row, Summary2min):
        fields["categories"] = ", ".join(row.category_name)
    elif isinstance(row, Summary10min):
        fields["categories"] = ", ".join(dict.fromkeys(e.label for e in row.activity_timeline))
    return fields


def _hash(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(msgspec.msgpack.encode(value))
