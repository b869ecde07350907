"""Works through one queue: carries names forward or calls, within the budget and the breaker."""

import asyncio
import logging
import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec

from deskstream.agents.model.asker import Asker
from deskstream.agents.model.frugality import Asked, Memory
from deskstream.agents.model.proposals import settle_names
from deskstream.agents.model.queue import Queue, Waiting
from deskstream.agents.summaries import evidence
from deskstream.infra.breaker import Breaker
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.infra.zones import start_of_day, today
from deskstream.schemas.events import Call, Description, Event, Replay, Submit
from deskstream.schemas.fields import EPOCH, FOREVER, HOUR, PASSING, TICK, utc_now
from deskstream.schemas.results import SUMMARY_TYPES, Summary, Summary2min
from deskstream.streams.archive import Archive
from deskstream.streams.sink import Sink

STRAGGLERS = timedelta(seconds=20)
"""Screen text can arrive this long after its window, and would make a reply stale."""
GIVE_UP_AFTER = timedelta(days=7)
MAX_BLAME = 3
MAX_CALLS_AT_ONCE = 64
STALL_SECONDS = 1
RETRY_SECONDS = 5

log = logging.getLogger(__name__)


@dataclass
class Shared:
    """What all lanes use."""

    settings: Settings
    archive: Archive
    sink: Sink
    submit: Submit
    asker: Asker
    replays_since: datetime
    """A command that runs the agents for a moment must not spend on an older replay."""
    breakers: dict[str, Breaker] = field(default_factory=dict)
    """By replay, so that a wrong name in one leaves live work alone."""
    calls: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(MAX_CALLS_AT_ONCE))


class _Terms(NamedTuple):
    model: str
    budget: int
    server: str = ""
    since: datetime = FOREVER


class Lane:
    def __init__(self, shared: Shared, user: str, replay: str) -> None:
        self.queue = Queue(newest_first=not replay)
        self.stalled = False
        """Waiting for the server to come back, or for a new budget."""
        self._shared, self._user, self._replay = shared, user, replay
        self._breaker = shared.breakers.setdefault(replay, Breaker())
        self._memory = Memory()
        self._terms: _Terms | None = None
        self._spent: dict[datetime, int] = {}
        self._told_of_budget = False

    async def work(self) -> None:
        events: list[Event] = []
        while True:
            try:
                if events:  # kept through a failure, since they were paid for
                    await self._shared.submit(events)
                    events = []
                if not (waiting := self.queue.next()):
                    return
                events = await self._revise(waiting)
            except (Problem, OSError) as problem:
                log.warning("%s", problem)
                await self._stall(RETRY_SECONDS)

    async def _revise(self, waiting: Waiting) -> list[Event]:
        """The events to record. The window stays in the queue unless it is marked as answered."""
        if not self._replay:
            await asyncio.sleep((waiting.end + STRAGGLERS - utc_now()).total_seconds())
        row, terms = await asyncio.to_thread(self._read, waiting)
        # A row that was revised meanwhile is noticed again in turn.
        if row is None or terms.since < self._shared.replays_since:
            waiting.answered = True
            return []
        description = Description(
            user=self._user,
            level=waiting.level,
            start=waiting.start,
            end=waiting.end,
            at=utc_now(),
            evidence=waiting.evidence,
            model=terms.model,
            prompt_version=evidence.prompt_version(),
            replay=self._replay,
        )
        if not terms.model or (not self._replay and utc_now() - waiting.end > GIVE_UP_AFTER):
            description.error = "no model was to be had"
        elif isinstance(row, Summary2min) and not self._memory.needs_call(row):
            description.reply = _text(self._memory.carried(waiting.start, evidence.of_window(row)))
            description.carried = True
            if not description.reply and self._memory.after_failure(waiting.start):
                description.error = "a failed call left nothing to carry forward"
        else:
            return await self._call(waiting, row, terms, description)
        waiting.answered = True
        return [description]

    async def _call(
        self, waiting: Waiting, row: Summary, terms: _Terms, description: Description
    ) -> list[Event]:
        shared = self._shared
        prepared = await asyncio.to_thread(shared.asker.prepare, row)
        period = self._period(row.timezone)
        if period not in self._spent:
            spent = shared.archive.tokens_spent
            self._spent = {period: await asyncio.to_thread(spent, self._user, self._replay, period)}
        if self._spent[period] + prepared.question.tokens() > terms.budget:
            return await self._out_of_budget(row, terms, period)
        async with shared.calls:
            admitted = self._breaker.admit(time.monotonic())
            if admitted:
                healthy, probe = not self._breaker.failures, self._breaker.tripped
                answer, call = await shared.asker.ask(
                    row, prepared.question, terms.model, self._replay, terms.server, retry=not probe
                )
        if not admitted:
            while self._breaker.shut(time.monotonic()):
                await self._stall(STALL_SECONDS)
            return []
        self._spent[period] += call.prompt_tokens + call.completion_tokens
        if answer.outcome != "ok":
            log.warning("The model failed (%s): %s", answer.outcome, answer.detail)
        if answer.outcome in PASSING:
            self._breaker.failed(time.monotonic(), probe, answer.retry_after)
            waiting.failures += 1
            waiting.blame += healthy and answer.outcome != "rate_limited"
            if waiting.blame < MAX_BLAME:
                return [call]
        else:
            self._breaker.succeeded()
        waiting.answered = True
        reply = answer.reply or {}
        proposals = settle_names(self._user, reply.get("assignments", []), prepared.directory)
        description.reply, description.error = _text(answer.reply), answer.detail
        if isinstance(row, Summary2min):
            asked = Asked.from_reply(waiting.start, prepared.evidence, reply)
            self._memory.add([asked if reply else Asked(waiting.start, {}, failed=True)])
        return [call, *proposals, description]

    async def _out_of_budget(self, row: Summary, terms: _Terms, period: datetime) -> list[Event]:
        if not self._told_of_budget:
            self._told_of_budget = True
            log.warning("%s's budget of %d tokens is spent", self._user, terms.budget)
            return [
                Call(
                    user=self._user,
                    at=utc_now(),
                    purpose=f"summary.{row.level}",
                    model=terms.model,
                    outcome="over_budget",
                    detail=f"the budget of {terms.budget:,} tokens is spent",
                    replay=self._replay,
                )
            ]
        while self.queue and self._period(row.timezone) == period:
            await self._stall(STALL_SECONDS)
        self._told_of_budget = False
        return []

    def _period(self, zone: str) -> datetime:
        """The start of the time that the budget is for."""
        return EPOCH if self._replay else start_of_day(today(zone), zone)

    async def _stall(self, seconds: float) -> None:
        self.stalled = True
        await asyncio.sleep(seconds)
        self.stalled = False

    def _read(self, waiting: Waiting) -> tuple[Summary | None, _Terms]:
        shared, kind = self._shared, SUMMARY_TYPES[waiting.level]
        if self._terms is None:
            self._terms = _Terms(shared.settings.model, shared.settings.daily_tokens)
            if self._replay:
                replays = shared.archive.of(self._user, (waiting.start, waiting.end), Replay)
                own = (
                    _Terms(r.model, r.budget, r.server, r.at)
                    for r in replays
                    if r.replay == self._replay
                )
                self._terms = next(own, _Terms("", 0))
        since = waiting.start - HOUR if kind is Summary2min else waiting.start
        rows = shared.sink.current(kind, self._user, since, waiting.start + TICK)
        self._memory.recall(rows, self._terms.model)
        wanted = waiting.start, waiting.evidence, self._replay, True
        found = (r for r in rows if (r.window_start, r.evidence, r.replay, r.provisional) == wanted)
        return next(found, None), self._terms


def _text(reply: object) -> str:
    return msgspec.json.encode(reply).decode() if reply else ""
