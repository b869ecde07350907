"""Action cards, for people to read."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from deskstream.agents.actions.cards import headline, language_of
from deskstream.agents.actions.kinds import KINDS
from deskstream.infra.errors import Problem
from deskstream.infra.zones import zone_named
from deskstream.schemas.actions import SURE
from deskstream.schemas.answers import Card

KEY_SHOWN = 8
MAX_QUOTE = 200


def title_of(card: Card) -> str:
    """Written afresh, since the stored one's "tomorrow" is that of the day it was found."""
    with suppress(Problem):
        if card.type in KINDS:
            today = datetime.now(zone_named(card.timezone))
            return headline(card.type, card.slots, language_of(card.locale), today)
    return _one_line(card.title)


def cards_text(cards: Sequence[Card]) -> str:
    return "\n".join(map(_card, cards))


def _card(card: Card) -> str:
    seen = card.created_at.astimezone(zone_named(card.timezone))
    state = "check first" if card.requires_confirmation else ""
    if card.status != "open":
        state = "not finished: confirm it again" if card.status == "confirmed" else card.status
    where = filter(None, (card.source.app_package or card.source.type, card.source.title))
    lines = [
        f"“{card.raw_text[:MAX_QUOTE]}”",
        f"seen {seen:%Y-%m-%d %H:%M} · {' · '.join(where)}",
        *(
            f"{name}{'?' * (card.slot_confidence.get(name, 1) < SURE)} = {value}"
            for name, value in card.slots.items()
        ),
        *filter(None, [card.detail]),
    ]
    key = card.dedup_key.removeprefix("sha256:")[:KEY_SHOWN]
    head = f"{key}  {title_of(card)}{state and f'  [{state}]'}\n"
    return head + "".join(f"{'':{KEY_SHOWN}}  {_one_line(line)}\n" for line in lines)


def _one_line(text: str) -> str:
    return " ".join(text.split())
