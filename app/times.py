"""Days and times as people type them."""

import re
from datetime import date, datetime, timedelta

from deskstream.infra.errors import Problem
from deskstream.infra.zones import start_of_day, today, zone_named
from deskstream.schemas.fields import FOREVER, Span, utc_now
from deskstream.streams.intake import read_time

DAY = timedelta(days=1)


def days_of(text: str | None, week: bool, zone: str) -> tuple[date, date]:
    """The first and the last."""
    day = _day(text or "today", zone)
    if day is None:
        raise Problem(f"{text!r} is not a day; write today, yesterday or 2026-03-02")
    monday = day - day.weekday() * DAY
    return (monday, monday + 6 * DAY) if week else (day, day)


def moment(option: str, text: str, zone: str, *, end: bool = False, on: str = "today") -> datetime:
    """A whole day stands for its start, or as an `end`, for its end. A bare time is `on` a day."""
    if text.lower() == "now":
        return utc_now()
    if day := _day(text, zone):
        return start_of_day(day + DAY if end else day, zone)
    found = re.fullmatch(r"(?:(\S+) )?(\d\d?):(\d\d(?::\d\d)?)", text.strip())
    if found and (day := _day(found[1] or on, zone)):
        text = f"{day}T{found[2]:0>2}:{found[3]}"
    elif not re.match(r"\s*\d{4}-?W?\d\d", text):
        raise Problem(f"{option} is {text!r:.40}; write 09:30, 'yesterday 14:00' or 2026-03-02")
    return read_time(option, text, zone, FOREVER)


def span_of(start: str, end: str, zone: str) -> Span:
    """From --from and --to, and no further than now."""
    low = moment("--from", start, zone)
    day = low.astimezone(zone_named(zone)).date()
    high = min(moment("--to", end, zone, end=True, on=str(day)), utc_now())
    if low >= high:
        raise Problem("--from must be before --to, and in the past")
    return low, high


def _day(text: str, zone: str) -> date | None:
    named = {"today": today(zone), "yesterday": today(zone) - DAY}
    try:
        day = named.get(text.lower()) or date.fromisoformat(text)
    except ValueError:
        return None
    return day if 2000 <= day.year < 2100 else None
