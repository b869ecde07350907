"""Has a model look at one person's promising messages, several to a call, after rules have."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from deskstream.agents.actions import suggestions
from deskstream.agents.actions.cards import offers_of
from deskstream.agents.actions.inbox import latest_versions
from deskstream.agents.actions.planner import WORTH_A_LOOK
from deskstream.agents.actions.rules.parser import messages_in
from deskstream.agents.model.caller import Shared
from deskstream.infra.errors import Problem
from deskstream.infra.questions import Subject
from deskstream.infra.zones import zone_named
from deskstream.schemas.events import Event, Planned
from deskstream.schemas.fields import FOREVER, HOUR, PASSING, TICK, utc_now
from deskstream.schemas.replies import MAX_MESSAGES
from deskstream.streams.archive import Archive

PURPOSE = "plan"
CALLS_AN_HOUR = 2
"""For text from screens. What the person shares is asked about at once."""
STALL_SECONDS = 1

log = logging.getLogger(__name__)


def provisional_plans(archive: Archive, owns: Callable[[str], bool]) -> list[Planned]:
    since = utc_now() - WORTH_A_LOOK
    spans = {user: [(since, FOREVER)] for user in archive.planners_since(since) if owns(user)}
    histories = [h for own in archive.plan_histories(spans).values() for h in own.values()]
    return [plan for plan in latest_versions(histories) if plan.provisional]


class SecondLook:
    def __init__(self, shared: Shared, user: str) -> None:
        self.stalled = False
        self._shared, self._user = shared, user
        self._caller = shared.caller(user, "")
        self._waiting: dict[str, Planned] = {}
        self._calls: deque[float] = deque(maxlen=CALLS_AN_HOUR)

    def put(self, plan: Planned) -> None:
        self._waiting.pop(plan.plan_id, None)
        if plan.provisional and self._shared.settings.model:
            self._waiting[plan.plan_id] = plan
            self.stalled = False

    async def work(self) -> None:
        events: list[Event] = []
        while events or self._waiting:
            try:
                if events := events or await self._look():  # kept, since they were paid for
                    await self._shared.submit(events)
                    events = []
                    continue
            except (Problem, OSError) as problem:
                log.warning("%s", problem)
            self.stalled = True
            await asyncio.sleep(STALL_SECONDS)
            self.stalled = False

    async def _look(self) -> list[Event]:
        """Nothing if no call can be made now."""
        since, settings = utc_now() - WORTH_A_LOOK, self._shared.settings
        self._waiting = {name: plan for name, plan in self._waiting.items() if plan.at > since}
        plans = sorted(self._waiting.values(), key=_urgency)[:MAX_MESSAGES]
        if not plans or self._caller.shut_out:
            return []
        asked_for = plans[0].source.type == "share"
        full = len(self._calls) == CALLS_AN_HOUR
        if full and not asked_for and time.monotonic() - self._calls[0] < HOUR.total_seconds():
            return []
        question = suggestions.question_about([plan.text for plan in plans])
        about = Subject(self._user, PURPOSE, utc_now(), plans[0].timezone)
        if not await self._caller.affords(question, about.timezone, settings.daily_tokens):
            self._waiting.clear()
            return []
        if not (made := await self._caller.call(about, question, settings.model)):
            return []
        if not asked_for:
            self._calls.append(time.monotonic())
        if made.answer.outcome in PASSING and not made.was_healthy:
            return [made.call]
        events: list[Event] = [made.call]
        for number, plan in enumerate(plans, 1):
            if self._waiting.get(plan.plan_id) is plan:  # or else more of it has been typed
                del self._waiting[plan.plan_id]
                events.append(_revised(plan, number, made.answer.reply))
        return events


def _urgency(plan: Planned) -> tuple[bool, bool, float]:
    settled = bool(plan.offers) and not plan.offers[0].action.requires_confirmation
    return plan.source.type != "share", settled, -plan.at.timestamp()


def _revised(plan: Planned, number: int, reply: dict[str, Any] | None) -> Planned:
    """The rules' cards stand unless the whole of the reply about this message is borne out."""
    zone, offers = zone_named(plan.timezone), plan.offers
    said_at = (plan.said_at or plan.at).astimezone(zone)
    if reply is not None:
        with suppress(Problem):
            by_model = suggestions.drafts_in(reply, number, plan.text, said_at, plan.locale)
            by_rules = [d for m in messages_in(plan.text, said_at, plan.locale) for d in m.drafts]
            drafts = suggestions.combined(by_rules, by_model)
            offers = offers_of(drafts, plan.source, plan.at.astimezone(zone), plan.locale)
    # Just after the version that it is about, so that it cannot overtake a fuller one.
    return replace(plan, made=plan.made + TICK, offers=offers, provisional=False)
