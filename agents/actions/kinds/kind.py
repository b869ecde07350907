"""What every type of action declares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings
from deskstream.schemas.actions import Slots
from deskstream.schemas.answers import Card
from deskstream.schemas.events import Event
from deskstream.schemas.fields import Language

DAY = timedelta(days=1)


class Job(NamedTuple):
    """A confirmed card, on the machine where it was confirmed."""

    card: Card
    settings: Settings
    append: Callable[[Sequence[Event]], None]

    def slot(self, name: str) -> str:
        return str(self.card.slots.get(name, ""))


@dataclass(frozen=True, kw_only=True)
class Kind:
    type: str
    required: tuple[str, ...]
    """The first names the card."""
    optional: tuple[str, ...] = ()
    time_slot: str = ""
    label: dict[Language, str]
    preconditions: tuple[str, ...] = ()
    check: Callable[[Slots], object] = bool
    """Raises `Problem` if the slots cannot be used."""
    run: Callable[[Job], str]
    """Says what it did, or raises `Problem`. A second run must leave no second effect behind."""
    fallback: str
    fall_back: Callable[[Job], str]
    expires: Callable[[Slots, datetime], datetime] = lambda slots, seen: seen + DAY


def time_of(slots: Slots, name: str) -> datetime | None:
    if not (text := slots.get(name)):
        return None
    try:
        time = datetime.fromisoformat(str(text))
        if time.tzinfo and 2000 <= time.year < 2200:
            return time
    except ValueError:
        pass
    raise Problem(f"`{name}` is {text!r:.40}; set a time such as 2026-03-02T09:00")
