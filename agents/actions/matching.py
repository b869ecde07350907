"""Whether a message has been seen before: scrolled back to, misread, or on another day."""

import re
from collections.abc import Iterable
from datetime import timedelta
from functools import lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from deskstream.agents.actions.kinds import KINDS
from deskstream.agents.actions.rules.parser import messages_in
from deskstream.agents.actions.sightings import Seen
from deskstream.agents.words import letters_of, nearly_same
from deskstream.schemas.actions import CALENDAR, Draft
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
    return any(_same_message(seen, old) or _same_affair(seen, old) for old in known)


def continued(seen: Seen, known: Iterable[Planned]) -> Planned | None:
    """The plan of a message of which this is a fuller view, as it is typed or scrolls in."""
    place = seen.source.type, seen.source.app_package, seen.source.title
    for old in known:
        if (
            timedelta() <= seen.at - old.at <= TYPING
            and place == (old.source.type, old.source.app_package, old.source.title)
            and len(_plain(seen.text)) > len(_plain(old.text))
            and _plain(old.text) in _plain(seen.text)
            and old.text not in seen.beside
        ):
            return old
    return None


def _same_message(seen: Seen, old: Planned) -> bool:
    new_text, old_text = _plain(seen.text), _plain(old.text)
    recent = abs(seen.at - old.at) < RECENT
    if seen.source.type == "summary":
        # An hour quotes the screen, or a model puts the same trouble in other words each time.
        in_other_words = fuzz.token_set_ratio(seen.text.casefold(), old.text.casefold())
        gist = max(in_other_words, fuzz.ratio(new_text, old_text) * (not seen.text.isascii()))
        return bool(old.offers) and (_holds(new_text, old_text) or (recent and gist >= SAME_GIST))
    misread = alike(seen.text, old.text)
    piece = recent or min(len(new_text), len(old_text)) >= TELLING_PIECE
    if not (misread or (piece and _holds(new_text, old_text))):
        return False
    if _said_anew(seen, old, recent) or (new_text != old_text and old.text in seen.beside):
        return False
    if new_text == old_text or not seen.drafts or (not misread and len(new_text) < len(old_text)):
        return True
    # Both are read as of one moment, so that only their words can differ.
    before = [
        d for m in messages_in(old.text, seen.said_at or seen.at, seen.locale) for d in m.drafts
    ]
    if not before:
        return bool(old.offers)
    return not (_other_time(seen.drafts[0], before[0], misread) or _other_number(seen, old))


def _said_anew(seen: Seen, old: Planned, recent: bool) -> bool:
    """The same words, as "lunch tomorrow at 12" may well be every week."""
    if seen.said_at and seen.said_at.date() > old.at.astimezone(seen.at.tzinfo).date():
        return True
    if seen.source.type != "screen" and seen.at.date() > old.at.astimezone(seen.at.tzinfo).date():
        return all(offer.expires < seen.at for offer in old.offers) or seen.source.type != "share"
    titles = seen.source.title, old.source.title
    return not recent and all(titles) and not nearly_same(*titles)


def _other_time(new: Draft, old: Draft, misread: bool) -> bool:
    """A misread word drops out of a time. It does not turn into another time."""
    slots = KINDS[new.type].time_slot, KINDS[old.type].time_slot
    if new.slots.get(slots[0]) == old.slots.get(slots[1]):
        return False
    one, other = (
        "".join(_plain(e.text_snippet) for e in draft.evidence if e.slot == slot)
        for draft, slot in zip((new, old), slots, strict=True)
    )
    return not misread or not (one in other or other in one)


def _other_number(seen: Seen, old: Planned) -> bool:
    """Pull requests 12 and 13 are two. An appointment is told by its time."""
    one, other = (re.findall(r"\d", text) for text in (seen.text, old.text))
    return seen.drafts[0].type != CALENDAR and one != other and len(one) == len(other)


def _same_affair(seen: Seen, old: Planned) -> bool:
    """Two messages about one appointment or deadline, such as an invitation and its reminder."""
    return bool(seen.drafts) and all(
        (time := draft.slots.get(slot := KINDS[draft.type].time_slot))
        and any(
            (offer.action.type, offer.action.slots.get(slot)) == (draft.type, time)
            and nearly_same(str(offer.action.slots.get("title")), str(draft.slots["title"]))
            for offer in old.offers
        )
        for draft in seen.drafts[:1]
    )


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
