"""A calendar event: in the person's feed, and on their CalDAV server if they have set one."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from deskstream.agents.actions.kinds.kind import DAY, Job, Kind, time_of
from deskstream.infra.caldav import put_event
from deskstream.infra.errors import Problem
from deskstream.schemas.actions import CALENDAR, Slots
from deskstream.schemas.answers import Card
from deskstream.schemas.fields import HOUR, Span

# iCalendar forbids them, and one in a calendar can break the XML in which a server lists it.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def feed(cards: Iterable[Card]) -> bytes:
    return _ics(card for card in cards if card.type == CALENDAR)


def _ics(cards: Iterable[Card]) -> bytes:
    import icalendar

    calendar = icalendar.Calendar(prodid="-//deskstream//actions//EN", version="2.0")
    calendar.add("x-wr-calname", "deskstream")
    for card in cards:
        start, end = _span(card.slots)
        event = icalendar.Event()
        event.add("uid", _uid(card))
        event.add("dtstamp", card.decided_at or card.created_at)
        if card.slots.get("all_day"):
            event.add("dtstart", start.date())
            event.add("dtend", max(end.date(), start.date() + DAY))
        else:
            event.add("dtstart", start.astimezone(UTC))
            event.add("dtend", end.astimezone(UTC))
        for name, slot in (
            ("summary", "title"),
            ("location", "location_text"),
            ("description", "notes"),
        ):
            if text := card.slots.get(slot):
                event.add(name, _CONTROLS.sub(" ", str(text)))
        calendar.add_component(event)
    return bytes(calendar.to_ical())


def _uid(card: Card) -> str:
    return f"{card.dedup_key.removeprefix('sha256:')}@deskstream"


def _span(slots: Slots) -> Span:
    if not (start := time_of(slots, "start_time")):
        raise Problem("the event has no `start_time`")
    end = time_of(slots, "end_time") or start + HOUR
    if end <= start:
        raise Problem("`end_time` must be after `start_time`")
    return start, end


def _expires(slots: Slots, seen: datetime) -> datetime:
    return _span(slots)[1] if slots.get("start_time") else seen + 7 * DAY


def _run(job: Job) -> str:
    # The feed is made from the confirmed cards, so the decision has put it there.
    if not job.settings.caldav:
        return "In the calendar feed (`deskstream actions calendar --url`)"
    put_event(job.settings.caldav, _uid(job.card).partition("@")[0], _ics([job.card]))
    return "In the CalDAV calendar"


def _save_file(job: Job) -> str:
    name = "".join(filter(str.isalnum, _uid(job.card)))[:12]
    file = job.settings.folder("calendar") / f"{name}.ics"
    file.write_bytes(_ics([job.card]))
    return f"Open this file in your calendar: {file}"


KIND = Kind(
    type=CALENDAR,
    required=("title", "start_time"),
    optional=("end_time", "all_day", "location_text", "notes"),
    time_slot="start_time",
    label={"en": "Add to calendar", "zh": "创建日程"},
    preconditions=("calendar",),
    check=_span,
    run=_run,
    fallback="SAVE_FILE",
    fall_back=_save_file,
    expires=_expires,
)
