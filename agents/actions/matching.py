"""Whether a message has been seen before: scrolled back to, misread, or on another day."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import lru_cache

from msgspec.structs import replace
from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq, Levenshtein

from deskstream.agents.actions.kinds import KINDS
from deskstream.agents.actions.rules.parser import messages_in
from deskstream.agents.actions.sightings import Seen, previews
from deskstream.agents.words import letters_of, nearly_same
from deskstream.schemas.actions import CALENDAR, Draft, Offer, Slots
from deskstream.schemas.events import Planned

MEMORY = timedelta(days=60)
RECENT = timedelta(days=3)
"""After this, a short piece of a message, or the same words elsewhere, are taken as news."""
TYPING = timedelta(minutes=10)
SLIP_EVERY = 25
"""One misread character is allowed, and one more for each so many."""
LEAST_PIECE, TELLING_PIECE = 6, 30
SAME_GIST = 75

_LOOK_ALIKES = str.maketrans("loisz", "10152")


def alike(one: str, other: str) -> bool:
    one, other = _plain(one), _plain(other)
    slips = 1 + min(len(one), len(other)) // SLIP_EVERY
    return Levenshtein.distance(one, other, score_cutoff=slips) <= slips


def is_known(seen: Seen, known: Iterable[Planned]) -> bool:
    return any(
        _same_message(seen, old)
        or any(
            same_affair(draft, offer.action.type, offer.action.slots)
            for draft in seen.drafts[:1]
            for offer in old.offers
            if not is_withdrawn(offer, old)
        )
        for old in known
    )


def is_withdrawn(offer: Offer, plan: Planned) -> bool:
    """A cancelled event's card expires before its time."""
    action = offer.action
    return action.type == CALENDAR and offer.expires < KINDS[CALENDAR].expires(
        action.slots, plan.at
    )


def continued(seen: Seen, known: Iterable[Planned]) -> Planned | None:
    """The plan of which this is a fuller view: typed on, amended below, or a preview opened."""
    for old in sorted(known, key=lambda plan: plan.at, reverse=True):
        if _plain(old.text) == _plain(seen.text):
            return None
        age = seen.at - old.at
        if (
            not timedelta() <= age < RECENT
            or (seen.source.type, seen.source.app_package)
            != (old.source.type, old.source.app_package)
            or old.text in seen.beside
            or _said_anew(seen, old, recent=True)
        ):
            continue
        if previews(old.text, seen.text) or (
            seen.source.title == old.source.title
            and (age <= TYPING or seen.text.startswith(old.text + "\n"))
            and len(_plain(seen.text)) > len(_plain(old.text))
            and _plain(old.text) in _plain(seen.text)
        ):
            return old
    return None


def as_first_seen(seen: Seen, first: Planned) -> Seen:
    """Its "tomorrow" is that of the first day. What was added may be today's, so the card asks."""
    then = (first.said_at or first.at).astimezone(seen.at.tzinfo)
    if seen.said_at or then.date() == seen.at.date():
        return seen
    drafts = [replace(draft, conflict=True) for draft in _read(seen.text, then, seen.locale)]
    return seen._replace(drafts=drafts or seen.drafts, said_at=then)


def is_moved(seen: Seen, first: Planned) -> bool:
    before = _read(first.text, seen.said_at or seen.at, seen.locale)
    return bool(before) and _other_time(seen, first, before[0], misread=False)


def same_affair(draft: Draft, type: str, slots: Slots) -> bool:
    """Two messages about one appointment or deadline, such as an invitation and its reminder."""
    time = draft.slots.get(slot := KINDS[draft.type].time_slot)
    return (
        bool(time)
        and (type, slots.get(slot)) == (draft.type, time)
        and nearly_same(str(slots.get("title")), str(draft.slots["title"]))
    )


def _read(text: str, now: datetime, locale: str) -> list[Draft]:
    return [draft for message in messages_in(text, now, locale) for draft in message.drafts]


def _same_message(seen: Seen, old: Planned) -> bool:
    new_text, old_text = _plain(seen.text), _plain(old.text)
    recent = abs(seen.at - old.at) < RECENT
    if seen.source.type == "summary":
        # An hour quotes the screen, or a model puts the same trouble in other words each time.
        in_other_words = fuzz.token_set_ratio(seen.text.casefold(), old.text.casefold())
        gist = max(in_other_words, fuzz.ratio(new_text, old_text) * (not seen.text.isascii()))
        return bool(old.offers) and (_holds(new_text, old_text) or (recent and gist >= SAME_GIST))
    if recent and previews(seen.text, old.text):
        return True
    if "screen" not in (seen.source.type, old.source.type):  # then nothing was misread
        one, other = letters_of(seen.text), letters_of(old.text)
        if one not in other and other not in one:
            return False
    misread = alike(seen.text, old.text)
    piece = recent or min(len(new_text), len(old_text)) >= TELLING_PIECE
    if not (misread or (piece and _holds(new_text, old_text))):
        return False
    if _said_anew(seen, old, recent) or (new_text != old_text and old.text in seen.beside):
        return False
    if new_text == old_text or not seen.drafts or (not misread and len(new_text) < len(old_text)):
        return True
    # Both are read as of one moment, so that only their words can differ.
    if not (before := _read(old.text, seen.said_at or seen.at, seen.locale)):
        return bool(old.offers)
    return not (_other_time(seen, old, before[0], misread) or _other_number(seen, old))


def _said_anew(seen: Seen, old: Planned, recent: bool) -> bool:
    """The same words, as "lunch tomorrow at 12" may well be every week."""
    if seen.said_at and seen.said_at.date() > old.at.astimezone(seen.at.tzinfo).date():
        return True
    if seen.source.type != "screen" and seen.at.date() > old.at.astimezone(seen.at.tzinfo).date():
        return all(offer.expires < seen.at for offer in old.offers) or seen.source.type != "share"
    titles = seen.source.title, old.source.title
    return not recent and all(titles) and not nearly_same(*titles)


def _other_time(seen: Seen, old: Planned, before: Draft, misread: bool) -> bool:
    """A misread word drops out of a time. It does not turn into another, or add a 半 or a 下."""
    new = seen.drafts[0]
    slots = KINDS[new.type].time_slot, KINDS[before.type].time_slot
    if new.slots.get(slots[0]) == before.slots.get(slots[1]):
        return False
    one, other = (
        "".join(_plain(e.text_snippet) for e in draft.evidence if e.slot == slot)
        for draft, slot in zip((new, before), slots, strict=True)
    )
    grown = other in one and _plain(seen.text).replace(one, other) == _plain(old.text)
    return not misread or grown or not (one in other or other in one)


def _other_number(seen: Seen, old: Planned) -> bool:
    """Pull requests 9 and 10 are two, but a digit may drop out. A time tells an appointment."""
    one, other = (re.findall(r"\d", text) for text in (seen.text, old.text))
    changed = LCSseq.similarity(one, other) < min(len(one), len(other))
    return seen.drafts[0].type != CALENDAR and changed


def _holds(one: str, other: str) -> bool:
    """Whether the shorter is a piece of the longer, give or take a slip."""
    shorter = min(len(one), len(other))
    if shorter < LEAST_PIECE:
        return False
    least = 100 * (1 - (1.01 + shorter // SLIP_EVERY) / shorter) if shorter > 12 else 100
    return fuzz.partial_ratio(one, other, score_cutoff=least) > 0


@lru_cache(maxsize=16384)
def _plain(text: str) -> str:
    return letters_of(text).replace("rn", "m").translate(_LOOK_ALIKES)
