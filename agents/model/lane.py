"""Works through one queue: carries names forward or calls, within the budget and the breaker."""

import asyncio
import logging
from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec

from deskstream.agents.model.asker import subject_of
from deskstream.agents.model.caller import Shared
from deskstream.agents.model.frugality import Asked, Memory
from deskstream.agents.model.proposals import settle_names
from deskstream.agents.model.queue import Queue, Waiting
from deskstream.agents.scenes.vision import interpretations
from deskstream.agents.summaries import evidence
from deskstream.infra.errors import Problem
from deskstream.schemas.events import Call, Description, Event, Replay
from deskstream.schemas.fields import FOREVER, HOUR, PASSING, TICK, utc_now
from deskstream.schemas.results import SUMMARY_TYPES, Summary, Summary2min

STRAGGLERS = timedelta(seconds=20)
"""Screen text can arrive this long after its window, and would make a reply stale."""
GIVE_UP_AFTER = timedelta(days=7)
MAX_BLAME = 3
STALL_SECONDS = 1
RETRY_SECONDS = 5

log = logging.getLogger(__name__)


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
        self._caller = shared.caller(user, replay)
        self._memory = Memory()
        self._terms: _Terms | None = None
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
        description.shown = await asyncio.to_thread(self._shared.asker.shown, row, carried=True)
        waiting.answered = True
        return [description]

    async def _call(
        self, waiting: Waiting, row: Summary, terms: _Terms, description: Description
    ) -> list[Event]:
        caller, about = self._caller, subject_of(row)
        prepared = await asyncio.to_thread(self._shared.asker.prepare, row)
        description.shown = await asyncio.to_thread(self._shared.asker.shown, row)
        if not await caller.affords(prepared.question, row.timezone, terms.budget):
            return await self._out_of_budget(row, terms)
        made = await caller.call(about, prepared.question, terms.model, terms.server)
        if not made:
            while caller.shut_out:
                await self._stall(STALL_SECONDS)
            return []
        answer, call, was_healthy = made
        if answer.outcome in PASSING:
            waiting.failures += 1
            waiting.blame += was_healthy and answer.outcome != "rate_limited"
            if waiting.blame < MAX_BLAME:
                return [call]
        waiting.answered = True
        reply = answer.reply or {}
        said = reply.pop("images", [])
        sights = prepared.sights if answer.saw_images else ()
        seen = interpretations(sights, said, terms.model, description.shown)
        proposals = settle_names(self._user, reply.get("assignments", []), prepared.directory)
        for proposal in proposals:
            proposal.shown = description.shown
        description.reply, description.error = _text(answer.reply), answer.detail
        if isinstance(row, Summary2min):
            asked = Asked.from_reply(waiting.start, prepared.evidence, reply)
            self._memory.add([asked if reply else Asked(waiting.start, {}, failed=True)])
        return [call, *proposals, *seen, description]

    async def _out_of_budget(self, row: Summary, terms: _Terms) -> list[Event]:
        if not self._told_of_budget:
            self._told_of_budget = True
            log.warning("%s's budget of %d tokens is spent", self._user, terms.budget)
            return [
                Call(
                    user=self._user,
                    at=utc_now(),
                    purpose=subject_of(row).purpose,
                    model=terms.model,
                    outcome="over_budget",
                    detail=f"the budget of {terms.budget:,} tokens is spent",
                    replay=self._replay,
                )
            ]
        period = self._caller.period(row.timezone)
        while self.queue and self._caller.period(row.timezone) == period:
            await self._stall(STALL_SECONDS)
        self._told_of_budget = False
        return []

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
