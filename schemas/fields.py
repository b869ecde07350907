"""Field types that events and results share."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

from msgspec import Meta

Level = Literal["2min", "10min", "1h"]
Language = Literal["en", "zh"]
CategoryType = Literal["task", "behavior", "new_task", "new_behavior"]
InteractionMode = Literal["browse", "operate", "mixed"]
Confidence = Literal["high", "medium", "low"]
Sends = Literal["time", "text", "images"]
"""What may leave a desktop. Each includes the ones before it."""
Cause = Literal["live", "late", "model", "correction", "replay"]
Outcome = Literal[
    "ok",
    "unavailable",
    "rate_limited",
    "timeout",
    "denied",
    "refused",
    "cut_off",
    "invalid",
    "too_long",
    "rejected",
    "over_budget",
]
PASSING: tuple[Outcome, ...] = ("unavailable", "rate_limited", "timeout", "denied")
"""Failures of the server or its settings, which say nothing about the question."""

Name = Annotated[str, Meta(min_length=1, max_length=200)]
Span = tuple[datetime, datetime]
"""Half-open, in UTC."""

LEVELS: tuple[Level, ...] = ("2min", "10min", "1h")
LENGTH: dict[Level, timedelta] = {
    "2min": timedelta(minutes=2),
    "10min": timedelta(minutes=10),
    "1h": timedelta(hours=1),
}
MINUTE = timedelta(minutes=1)
HOUR = timedelta(hours=1)
TICK = timedelta(milliseconds=1)
"""The precision of every stored time."""

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
FOREVER = datetime(2200, 1, 1, tzinfo=UTC)

TEAM = "@team"
"""As a user: the owner of the team's task directory."""
OTHER = "Other"
"""What a team sees of time on anything but its own tasks."""

RULES = "rules"
"""As a replay's model: none."""
LESSON_MEMORY = timedelta(days=90)
"""How long a label goes on teaching."""

PRIVATE = "Private"
"""The app and category of time whose title and pixels are never recorded."""


def to_tick(time: datetime) -> datetime:
    """The time in UTC, cut to the stored precision."""
    time = time.astimezone(UTC)
    extra = time.microsecond % 1000
    return time - timedelta(microseconds=extra) if extra else time


def utc_now() -> datetime:
    return to_tick(datetime.now(UTC))
