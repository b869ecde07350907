"""A card's slots as the person changed them, checked before anything is decided."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, time

from deskstream.agents.actions.kinds import KINDS
from deskstream.agents.actions.kinds.kind import DAY, time_of
from deskstream.infra.errors import Problem
from deskstream.infra.zones import zone_named
from deskstream.schemas.actions import FLAGS, MAX_TEXT, VAGUE, Slots
from deskstream.schemas.answers import Card
from deskstream.schemas.fields import FOREVER, HOUR
from deskstream.streams.intake import read_time

_ALL_DAY = re.compile(r"(?:all|whole).day|[全整]天", re.IGNORECASE)
_YES_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def edited_slots(card: Card, edits: Mapping[str, str]) -> Slots:
    """An empty value takes a slot out."""
    if not (kind := KINDS.get(card.type)):
        raise Problem(f"this deskstream cannot carry out {card.type!r:.60}; upgrade it")
    slots, names = dict(card.slots), (*kind.required, *kind.optional)
    typed = {name.strip(): text.strip() for name, text in edits.items()}
    if unknown := typed.keys() - set(names):
        raise Problem(f"this card has no slot {min(unknown)!r:.40}; set {', '.join(names)}")
    for name in filter(typed.__contains__, names):  # a start before its end, which may overrule it
        text = typed[name]
        if len(text) > MAX_TEXT:
            raise Problem(f"`{name}` is over the limit of {MAX_TEXT:,} characters")
        if not text:
            slots.pop(name, None)
        elif name in FLAGS:
            if text.lower() not in _YES_NO:
                raise Problem(f"`{name}` is true or false")
            slots[name] = _YES_NO[text.lower()]
        elif name.endswith("_time"):
            _set_time(slots, name, text, card)
        else:
            slots[name] = text
    for name in kind.required:
        if not str(slots.get(name, "")).strip():
            raise Problem(f"the card needs `{name}`; add --set {name}=…")
    kind.check(slots)
    return slots


def _set_time(slots: Slots, name: str, text: str, card: Card) -> None:
    """A bare clock time keeps the card's day, a bare day its hour, and a start its length."""
    from deskstream.agents.actions.rules.times import time_in

    zone = zone_named(card.timezone)
    old = time_of(slots, "start_time" if name == "end_time" else name)
    end, all_day = None, False
    try:
        new = read_time(name, text, card.timezone, FOREVER).astimezone(zone)
    except Problem:
        when = time_in(text, datetime.now(zone), card.locale)
        if when and old and not when.has_day:
            when = time_in(text, datetime.combine(old.date(), time(), zone), card.locale)
        if not when or when.conflict or when.confidence <= VAGUE:
            raise Problem(
                f"`{name}` is {text!r:.40}; set one clear time, such as 2026-03-02T09:00"
            ) from None
        end, all_day = when.end, when.all_day
        ends = {"due_time": when.due, "end_time": all_day and end}
        new = ends.get(name) or when.start
        has_hour = not slots.get("all_day") and card.slot_confidence.get(name, 0) > VAGUE
        one_day = all_day and (not end or end - new <= DAY)
        if name == "start_time" and old and has_hour and one_day and not _ALL_DAY.search(text):
            new, end, all_day = datetime.combine(new.date(), old.time(), zone), None, False
    if name == "start_time":
        old_end, was_all_day = time_of(slots, "end_time"), slots.pop("all_day", False)
        length = old_end - old if old and old_end and not was_all_day else HOUR
        end = end or (new.astimezone(UTC) + length).astimezone(zone)
        slots["end_time"] = end.isoformat(timespec="seconds")
        if all_day:
            slots["all_day"] = True
    slots[name] = new.isoformat(timespec="seconds")
