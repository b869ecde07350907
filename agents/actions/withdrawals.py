"""What a later cancellation or move does to the card of its event."""

from collections.abc import Iterable
from datetime import datetime

from msgspec.structs import replace

from deskstream.agents.actions.kinds import KINDS
from deskstream.agents.actions.kinds.kind import time_of
from deskstream.agents.actions.matching import RECENT, alike, is_withdrawn
from deskstream.agents.actions.rules.changes import Change
from deskstream.agents.actions.rules.layout import MAX_SENTENCE
from deskstream.agents.actions.rules.patterns import fold
from deskstream.agents.actions.rules.time_parts import GUESS
from deskstream.agents.actions.sightings import Amendment, Seen
from deskstream.agents.words import words_of
from deskstream.schemas.actions import CALENDAR, Offer
from deskstream.schemas.events import Planned

_ANY_EVENT = ("meeting", "mtg", "event", "会议", "开会", "的会", "个会", "活动")
_FILLERS = frozenset("的开个")


def amended(seen: Seen, amendment: Amendment, known: Iterable[Planned]) -> list[Planned]:
    """New versions of the plans that it is about. Of several that may be meant, none goes."""
    plans = [plan for plan in known if plan.offers and plan.offers[0].action.type == CALENDAR]
    if any(_was_applied(seen, plan) for plan in plans):
        return []
    meant = [plan for plan in plans if _is_about(seen, amendment, plan)]
    if amendment.change.cancels and len(meant) == 1:
        return [_withdrawn(meant[0], seen)]
    return [_doubted(plan) for plan in meant if _start_confidence(plan) > GUESS]


def _was_applied(seen: Seen, plan: Planned) -> bool:
    """Scrolling back to a cancellation must not take the event that replaced the cancelled one."""
    offer = plan.offers[0]
    return (
        is_withdrawn(offer, plan)
        and seen.at - offer.expires < RECENT
        and alike(str(offer.action.slots.get("notes", "")), seen.text)
    )


def _is_about(seen: Seen, amendment: Amendment, plan: Planned) -> bool:
    change, offer = amendment.change, plan.offers[0]
    start = time_of(offer.action.slots, KINDS[CALENDAR].time_slot)
    if not start or not plan.at <= seen.at < offer.expires or start == change.new_start:
        return False
    if seen.text in plan.text or plan.text in seen.text or plan.text in amendment.below:
        return False
    invited = (plan.said_at or plan.at).astimezone(seen.at.tzinfo)
    if change.said_at and change.said_at.date() < invited.date():
        return False
    if not _fits(change, start.astimezone(seen.at.tzinfo)):
        return False
    # The parser has seen both, and has dropped the invitation.
    in_sight = plan.text in amendment.above[-MAX_SENTENCE:]
    if in_sight and not any(plan.text in text or text in plan.text for text in seen.beside):
        return True
    timed = bool(change.days or change.clocks)
    here = seen.source.type == "share" or (
        (seen.source.app_package, seen.source.title) == (plan.source.app_package, plan.source.title)
    )
    if change.name in _ANY_EVENT:
        return here and (timed or change.name in fold(plan.text))
    words = set(words_of(change.name)) - _FILLERS
    return bool(words) and words <= set(words_of(fold(plan.text))) and (here or timed)


def _fits(change: Change, start: datetime) -> bool:
    days = [first <= start.date() <= last for first, last in change.days]
    clocks = [
        minute == start.minute and (hour - start.hour) % (24 if settled else 12) == 0
        for hour, minute, settled in change.clocks
    ]
    half = change.morning in (None, start.hour < 12)
    return half and any(days or [True]) and any(clocks or [True])


def _start_confidence(plan: Planned) -> float:
    return plan.offers[0].action.slot_confidence.get("start_time", 0)


def _withdrawn(plan: Planned, seen: Seen) -> Planned:
    """Its cards expire and are not deleted, so that a mistake can still be confirmed."""
    event = plan.offers[0].action
    event = replace(event, slots=event.slots | {"notes": seen.text})
    others = (Offer(offer.action, min(offer.expires, seen.at)) for offer in plan.offers[1:])
    return replace(plan, offers=[Offer(event, seen.at), *others])


def _doubted(plan: Planned) -> Planned:
    offer = plan.offers[0]
    action = replace(
        offer.action,
        requires_confirmation=True,
        confidence=min(offer.action.confidence, GUESS),
        slot_confidence=offer.action.slot_confidence | {"start_time": GUESS},
    )
    return replace(plan, offers=[Offer(action, offer.expires), *plan.offers[1:]])
