"""The parts of an ActionPlan 1.0. Readers take unknown action types and missing optional fields."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

CALENDAR = "CREATE_CALENDAR_EVENT"
NAVIGATE = "NAVIGATE"
TODO = "ADD_TODO"
REPLY = "DRAFT_REPLY"
COPY = "COPY_TEXT"
OPEN_URL = "OPEN_URL"

SURE = 0.7
"""A required slot below this confidence has to be checked by the person."""
VAGUE = 0.4
MAX_ACTIONS = 3
MAX_TEXT = 20_000
"""Characters that one plan is made from."""

FLAGS = {"all_day", "copy_also"}
Slots = dict[str, str | bool]
"""Times are ISO 8601, with the person's offset."""
Method = Literal["rule", "model"]
Share = Annotated[float, Meta(ge=0, le=1)]
CardStatus = Literal["open", "expired", "confirmed", "done", "failed", "dismissed"]
"""A confirmed card is being carried out, or was when its process died."""


def read_flags(slots: Slots) -> None:
    """ClickHouse keeps every slot as text."""
    for name in slots.keys() & FLAGS:
        slots[name] = slots[name] in (True, "true")


class Source(Struct, kw_only=True):
    type: str = "share"
    """screen, scene, share, delegate, notification or summary."""
    app_package: str = ""
    source_id: str = ""
    title: str = ""
    received_at: str = ""


class Evidence(Struct, kw_only=True):
    source_field: str = "raw_text"
    text_snippet: str
    extracted_as: str = ""
    slot: str = ""
    method: Method = "rule"
    score: Share = 0.0


class Fallback(Struct, frozen=True):
    type: str = ""
    message: str = ""


class Action(Struct, kw_only=True):
    action_id: str = ""
    type: str
    title: str = ""
    priority: Annotated[int, Meta(ge=0, le=255)] = 1
    confidence: Share = 0.0
    requires_confirmation: bool = True
    slots: Slots = {}
    slot_confidence: dict[str, Share] = {}
    evidence: list[Evidence] = []
    dedup_key: str = ""
    preconditions: list[str] = []
    fallback: Fallback = Fallback()

    def __post_init__(self) -> None:
        read_flags(self.slots)


class Offer(Struct):
    action: Action
    expires: Annotated[datetime, Meta(tz=True)]


class Draft(Struct):
    """What a parser found. It becomes an action once it has a title and a key."""

    type: str
    slots: Slots
    slot_confidence: dict[str, float]
    evidence: list[Evidence]
    conflict: bool = False
    """The text gives two readings, such as a weekday that is not that date's."""


class Message(Struct):
    """One thing that somebody said, and what it asks for, best first."""

    start: int
    end: int
    """Its place in the text that was read."""
    drafts: list[Draft]
    said_at: datetime | None = None
    """When the text itself dates it, as a chat's day header or a mail's `Sent:` line does."""
