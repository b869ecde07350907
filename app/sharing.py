"""Text that a person hands to the action planner, and what may leave their desktop."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from deskstream.agents.actions.cards import locale_of
from deskstream.agents.actions.matching import alike, same_affair
from deskstream.agents.actions.one_off import within_limit
from deskstream.agents.actions.rules.parser import messages_in
from deskstream.infra import team
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings, team_folder
from deskstream.infra.zones import zone_named
from deskstream.schemas.actions import Message
from deskstream.schemas.answers import Card, ShareRequest
from deskstream.schemas.events import Event, Shared
from deskstream.schemas.fields import Sends, utc_now
from deskstream.streams.intake import checked
from deskstream.streams.privacy import Privacy, allowed_out

if TYPE_CHECKING:
    from deskstream.app.client import Client
    from deskstream.app.operations import Operations


def sends(settings: Settings) -> Sends | None:
    """As chosen now, which may be less than when this process started."""
    if not settings.membership:
        return None
    own = team.load(team.Membership, team_folder(settings.home))
    return own.sends if isinstance(own, team.Membership) else "time"


def as_chosen(settings: Settings, events: Iterable[Event]) -> list[Event]:
    return [*allowed_out(events, sends(settings) or "images")]


def share_text(
    operations: "Client | Operations",
    settings: Settings,
    request: ShareRequest,
    via: Literal["share", "delegate"] = "share",
) -> list[Card]:
    """Returns the cards of its messages, new or not, as far as they are known by now."""
    if sends(settings) == "time":
        raise Problem("you chose that no text leaves this desktop; see `deskstream sharing`")
    user, zone = request.user or settings.user, request.timezone or settings.zone()
    event = Shared(user=user, at=utc_now(), timezone=zone, text=within_limit(request.text), via=via)
    Privacy().clean(event)
    operations.submit(settings.user, [checked(event)])
    operations.settle(settings.user)
    now, locale = event.at.astimezone(zone_named(zone)), locale_of(event.text, zone)
    messages = messages_in(event.text, now, locale)
    cards = operations.cards(settings.user, user, ()) if messages else []
    cards = [card for card in cards if card.expires_at > now]
    return list({c.dedup_key: c for m in messages for c in _of(m, event.text, cards)}.values())


def _of(message: Message, text: str, cards: list[Card]) -> list[Card]:
    """Its own, or else those that kept it from making any."""
    said, drafts = text[message.start : message.end], message.drafts[:1]
    return (
        [card for card in cards if card.raw_text == said]
        or [card for card in cards if any(same_affair(d, card.type, card.slots) for d in drafts)]
        or [card for card in cards if alike(said, card.raw_text)]
    )
