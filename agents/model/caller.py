"""Every call passes here: a person's token budget, the breaker, and the limit on calls at once."""

import asyncio
import logging
import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from deskstream.agents.model.asker import Asker
from deskstream.infra.breaker import Breaker
from deskstream.infra.questions import Answer, Question, Subject
from deskstream.infra.settings import Settings
from deskstream.infra.zones import start_of_day, today
from deskstream.schemas.events import Call, Submit
from deskstream.schemas.fields import EPOCH, PASSING
from deskstream.streams.archive import Archive
from deskstream.streams.sink import Sink

MAX_CALLS_AT_ONCE = 64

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
    callers: dict[str, dict[str, "Caller"]] = field(default_factory=dict)
    calls: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(MAX_CALLS_AT_ONCE))

    def caller(self, user: str, replay: str) -> "Caller":
        return self.callers.setdefault(user, {}).setdefault(replay, Caller(self, user, replay))


class Made(NamedTuple):
    answer: Answer
    call: Call
    was_healthy: bool
    """The server had been answering."""


class Caller:
    """For one person's live work, or their part of one replay."""

    def __init__(self, shared: Shared, user: str, replay: str) -> None:
        self._shared, self._user, self._replay = shared, user, replay
        self._breaker = shared.breakers.setdefault(replay, Breaker())
        self._period: datetime | None = None
        self._spent = 0

    @property
    def shut_out(self) -> bool:
        return self._breaker.shut(time.monotonic())

    def period(self, zone: str) -> datetime:
        """The start of the time that the budget is for."""
        return EPOCH if self._replay else start_of_day(today(zone), zone)

    async def affords(self, question: Question, zone: str, budget: int) -> bool:
        if (period := self.period(zone)) != self._period:
            spent = self._shared.archive.tokens_spent
            self._spent = await asyncio.to_thread(spent, self._user, self._replay, period)
            self._period = period
        return self._spent + question.tokens() <= budget

    async def call(
        self, about: Subject, question: Question, model: str, server: str = ""
    ) -> Made | None:
        """None if the breaker let no call through."""
        self._spent += question.tokens()  # meanwhile, the person's other lane may ask
        try:
            async with self._shared.calls:
                if not self._breaker.admit(time.monotonic()):
                    return None
                healthy, probe = not self._breaker.failures, self._breaker.tripped
                answer, call = await self._shared.asker.ask(
                    about, question, model, self._replay, server, retry=not probe
                )
        finally:
            self._spent -= question.tokens()
        self._spent += call.prompt_tokens + call.completion_tokens
        if answer.outcome != "ok":
            log.warning("The model failed (%s): %s", answer.outcome, answer.detail)
        if answer.outcome in PASSING:
            self._breaker.failed(time.monotonic(), probe, answer.retry_after)
        else:
            self._breaker.succeeded()
        return Made(answer, call, healthy)
