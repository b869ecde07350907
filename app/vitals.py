"""Whether data is fresh, seen from outside any worker: from the store and the group's offsets."""

import asyncio
from collections.abc import Callable
from datetime import timedelta

import msgspec

from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.answers import Check
from deskstream.schemas.fields import utc_now
from deskstream.streams import topics

LATE = timedelta(seconds=60)

Ask = Callable[[str], bytes]
"""Runs SQL, and returns JSON Lines."""

_RECENT = "slot >= intDiv(toUnixTimestamp(now()), 600) - 6 AND type IN ('focus', 'idle')"
_STORE = f"""
    SELECT
        (SELECT substring(toString(uuid), 1, 8) FROM system.databases
            WHERE name = currentDatabase()) AS identity,
        (SELECT uniqExact(user) FROM events WHERE {_RECENT} AND end > now() - 600) AS live_people,
        (SELECT count() FROM (
            SELECT user, max(start) AS seen FROM events
            WHERE {_RECENT} AND end > start AND start < now() - 120 - {LATE.seconds}
                AND arrived < now() - {LATE.seconds} GROUP BY user) AS e
        LEFT JOIN (
            SELECT user, max(window_end) AS until FROM stored_summaries_2min
            WHERE window_start > now() - 7200 GROUP BY user) AS s USING user
        WHERE until <= seen) AS overdue_people,
        (SELECT if(count() = 0, [0, 0], quantilesExact(0.5, 0.99)(delay)) FROM (
            SELECT min(revision) / 1e6 - toUnixTimestamp(any(window_end)) AS delay
            FROM stored_summaries_2min WHERE window_start > now() - 720 AND cause = 'live'
            GROUP BY dedup_key)) AS delays,
        (SELECT count() FROM dead_letters) AS dead_letters,
        (SELECT count() FROM summaries_2min
            WHERE provisional AND window_start > now() - 86400) AS awaiting_model,
        (SELECT groupArray((model, outcome, calls, prompt, completion)) FROM (
            SELECT model, outcome, count() AS calls, sum(prompt_tokens) AS prompt,
                sum(completion_tokens) AS completion
            FROM model_calls GROUP BY model, outcome)) AS spend"""


class Lag(msgspec.Struct):
    records: int = 0
    late_records: int = 0
    """Those that have waited for over a minute."""


class Stored(msgspec.Struct):
    identity: str
    live_people: int
    overdue_people: int
    """They have time that should have been summarised over a minute ago."""
    delays: tuple[float, float]
    dead_letters: int
    awaiting_model: int
    spend: list[tuple[str, str, int, int, int]]


class Vitals(msgspec.Struct):
    checks: list[Check]
    stored: Stored | None = None
    lag: Lag | None = None


async def take_vitals(settings: Settings, ask: Ask) -> Vitals:
    try:
        stored = msgspec.json.decode(await asyncio.to_thread(ask, _STORE), type=Stored)
    except Problem as problem:
        return Vitals([Check("store", False, str(problem))])
    late = stored.overdue_people
    fresh = f"up to date; people observed in the last 10 minutes: {stored.live_people}"
    overdue = f"those of {late} people are overdue; start `up` or a worker, or see its log"
    vitals = Vitals(
        [Check("store", True, "answers"), Check("summaries", not late, overdue if late else fresh)],
        stored,
    )
    if settings.kafka:
        try:
            vitals.lag = lag = await _lag(settings, topics.group_of(stored.identity))
        except Problem as problem:
            vitals.checks.append(Check("kafka", False, str(problem)))
        else:
            detail = f"{lag.records:,} records are unread"
            if lag.late_records:
                detail += f", {lag.late_records:,} for over a minute; start or add a worker"
            vitals.checks.append(Check("kafka", not lag.late_records, detail))
    return vitals


async def _lag(settings: Settings, group: str) -> Lag:
    from deskstream.infra import kafka

    names = topics.EVENTS, topics.FRAMES
    return Lag(*await kafka.unread(settings.cluster(), group, names, utc_now() - LATE))
