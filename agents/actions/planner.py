"""Turns the text of a batch of people into the events that mint their cards."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from deskstream.agents.actions import sightings
from deskstream.agents.actions.cards import offers_of, uuid_of
from deskstream.agents.actions.inbox import latest_versions
from deskstream.agents.actions.matching import MEMORY, as_first_seen, continued, is_known, is_moved
from deskstream.agents.actions.sightings import Seen
from deskstream.agents.actions.withdrawals import amended
from deskstream.agents.summaries.screens import Screens
from deskstream.schemas.events import (
    MAX_REVISERS,
    Decision,
    Interpreted,
    PlanEvent,
    Planned,
    Screen,
    Shared,
    Shown,
)
from deskstream.schemas.fields import EPOCH, FOREVER, HOUR, TICK, Span, to_tick
from deskstream.schemas.results import Summary1h
from deskstream.streams.archive import Archive
from deskstream.streams.sink import Sink
from deskstream.streams.windows.pending import TEXT_MEMORY

WORTH_A_LOOK = timedelta(hours=6)
"""A model is asked about messages no older than this."""
MAX_AN_HOUR = 120
"""Plans for one person, which bounds the cost of matching."""

log = logging.getLogger(__name__)


class Planner:
    def __init__(self, archive: Archive, sink: Sink, model_expected: bool) -> None:
        self._archive, self._sink, self._model_expected = archive, sink, model_expected

    def plan(self, spans: Mapping[str, Sequence[Span]], now: datetime) -> list[Planned]:
        """Writes nothing. The same text and earlier plans always give the same keys."""
        with_before = {u: [(a - TEXT_MEMORY, b) for a, b in own] for u, own in spans.items()}
        events = self._archive.events(with_before, (Screen, Shared, Interpreted))
        hours = defaultdict(list)
        for row in self._sink.during(Summary1h, spans):
            hours[row.user].append(row)
        found = {}
        for user, own in spans.items():
            try:
                if seen := _seen(events.pop(user), hours[user], own, now):
                    found[user] = seen
            except Exception:  # one person's text must not stop everybody, again and again
                log.exception("Text of %s could not be planned", user)
        earlier = {user: [(seen[0].at - MEMORY, FOREVER)] for user, seen in found.items()}
        return [
            event
            for user, histories in self._archive.plan_histories(earlier).items()
            for event in self._mint(found[user], histories, now)
        ]

    def _mint(
        self, messages: Sequence[Seen], histories: Mapping[str, Sequence[PlanEvent]], now: datetime
    ) -> Iterable[Planned]:
        known, minted = {plan.plan_id: plan for plan in latest_versions(histories.values())}, {}
        for seen in messages:
            if seen.amendment:
                for plan in amended(seen, seen.amendment, known.values()):
                    if not _confirmed(histories.get(plan.plan_id, ())):
                        version = _next_version(plan, seen, now)
                        known[plan.plan_id] = minted[plan.plan_id] = version
                continue
            first = continued(seen, known.values()) if seen.drafts else None
            revised_by = _with(seen, first) if first else []
            if first:
                # A confirmed card keeps its slots, so a new time needs a card of its own.
                apart = _confirmed(histories.get(first.plan_id, ())) and is_moved(seen, first)
                seen, first = as_first_seen(seen, first), None if apart else first
            elif is_known(seen, known.values()) or _flooded(seen, known.values()):
                continue
            source = first.source if first else seen.source
            event = Planned(
                user=seen.user,
                at=first.at if first else to_tick(seen.at),
                plan_id=first.plan_id if first else uuid_of(f"{seen.user}:{source.source_id}"),
                made=max(now, first.made + 2 * TICK) if first else now,
                timezone=str(seen.at.tzinfo),
                locale=seen.locale,
                source=source,
                text=seen.text,
                said_at=seen.said_at,
                revised_by=revised_by if first else [*filter(None, [seen.drew_on])],
                offers=offers_of(seen.drafts, source, seen.at, seen.locale),
                provisional=self._model_expected
                and now - seen.at < WORTH_A_LOOK
                and source.type not in ("summary", "scene"),
            )
            if event.offers or event.provisional:
                known[event.plan_id] = minted[event.plan_id] = event
        return minted.values()


def _next_version(plan: Planned, seen: Seen, now: datetime) -> Planned:
    """No model looks at it, since a model would see only the invitation."""
    made = max(now, plan.made + 2 * TICK)
    return replace(
        plan, id=0, arrived=EPOCH, made=made, provisional=False, revised_by=_with(seen, plan)
    )


def _with(seen: Seen, plan: Planned) -> list[Shown]:
    at = to_tick(seen.at)
    return [*plan.revised_by, Shown(at, at + TICK, (seen.source.app_package,))][-MAX_REVISERS:]


def _confirmed(history: Iterable[PlanEvent]) -> bool:
    return any(isinstance(event, Decision) and event.choice == "confirm" for event in history)


def _flooded(seen: Seen, known: Iterable[Planned]) -> bool:
    same_hour = sum(timedelta() <= seen.at - plan.at < HOUR for plan in known)
    return same_hour >= MAX_AN_HOUR and seen.source.type != "share"


def _seen(
    events: Sequence[Screen | Shared | Interpreted],
    hours: Iterable[Summary1h],
    spans: Sequence[Span],
    now: datetime,
) -> list[Seen]:
    screens = Screens(event for event in events if isinstance(event, Screen))
    seen = [message for hour in hours for message in sightings.of_hour(hour, now)]
    for start, end in spans:
        for sighting in screens.during(start, end):
            seen += sightings.of_screen(sighting)
        for event in events:
            if isinstance(event, Shared) and start <= event.at < end:
                seen += sightings.of_shared(event)
            elif isinstance(event, Interpreted) and start <= event.at < end:
                seen += sightings.of_scene(event)
    return sorted(seen, key=lambda message: message.at)
