"""Messages that cancel or move an event whose invitation may be long out of sight."""

from datetime import date, datetime
from typing import NamedTuple

from deskstream.agents.actions.rules import noise
from deskstream.agents.actions.rules.occasions import OCCASION
from deskstream.agents.actions.rules.patterns import Pattern, blanked
from deskstream.agents.actions.rules.said import Said
from deskstream.agents.actions.rules.titles import event_name
from deskstream.schemas.actions import VAGUE

_CLAUSE = Pattern(r"[^,;。!?]+")


class Change(NamedTuple):
    start: int
    end: int
    """Its place in the text that was read."""
    cancels: bool
    """Or else it moves the event."""
    name: str
    """Folded. Empty if it names no event."""
    days: list[tuple[date, date]]
    """The first and last of each run of days that it gives for the event."""
    clocks: list[tuple[int, int, bool]]
    """Hour, minute, and whether that is on the 24-hour clock."""
    morning: bool | None
    new_start: datetime | None
    said_at: datetime | None


def change_of(said: Said) -> Change:
    verb = noise.CANCELLED.search(said.folded, said.signs) if said.cancels else None
    rest = blanked(said.folded, [(part.start, part.end) for part in said.parts])
    at = verb.start() if verb else said.moves.start if said.moves else 0
    # Its own clause names the event, or else one before it. Later ones are about something else.
    clauses = [clause.span() for clause in _CLAUSE.finditer(rest) if clause.start() <= at]
    since, until, name = 0, clauses[-1][1] if clauses else 0, ""
    if verb:
        rest = blanked(rest, [verb.span()]) if verb[0] != "停课" else rest
    elif said.moves:
        until = said.moves.end
        rest = rest if said.folded[at].isascii() else blanked(rest, [(at, until)])
    for start, end in reversed(clauses):
        own = blanked(rest, [(0, start), (end, len(rest))])
        if occasion := OCCASION.search(own, said.signs):
            span = event_name(own, occasion, chinese=not occasion[0].isascii())
            since, name = start, own[slice(*span)]
            break
    parts = [part for part in said.parts if since <= part.start < until]
    periods = [part.period for part in parts if part.period]
    return Change(
        *said.page.origin(said.sentence.start, said.sentence.end),
        cancels=said.cancels,
        name=name,
        days=[
            (part.day, part.last_day or part.day)
            for part in parts
            if part.day and (part.last_day or part.confidence > VAGUE)
        ],
        clocks=[(part.hour, part.minute, part.settled) for part in parts if part.kind == "clock"],
        morning=periods[0] == "morning" if periods and periods[0] != "noon" else None,
        new_start=said.when.start if said.when else None,
        said_at=said.sentence.said_at,
    )
