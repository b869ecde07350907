"""The pieces that a time is put together from, and the calendar arithmetic of both languages."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from typing import Literal, NamedTuple

from deskstream.agents.actions.rules.patterns import Found

EXPLICIT = 0.9
RELATIVE = 0.78
LIKELY = 0.72
GUESS = 0.6
UNCLEAR = 0.35

Kind = Literal["day", "clock", "period", "offset", "zone", "length", "impossible", "aside"]
"""An aside looks like a time, and is not part of this one."""
Period = Literal["", "small hours", "morning", "noon", "afternoon", "evening", "close of work"]


@dataclass(slots=True)
class Part:
    kind: Kind
    confidence: float = RELATIVE
    day: date | None = None
    last_day: date | None = None
    by_weekday: bool = False
    """The day was named only by its weekday, and no week was given."""
    hour: int = 0
    minute: int = 0
    settled: bool = False
    """The hour is on the 24-hour clock."""
    period: Period = ""
    length: timedelta = timedelta()
    zone: tzinfo | None = None
    conflict: bool = False
    start: int = 0
    end: int = 0


class Context(NamedTuple):
    now: datetime
    locale: str

    @property
    def today(self) -> date:
        return self.now.date()


Reader = Callable[[Found, Context], Part | None]
"""Raises ValueError for a date or clock time that does not exist."""
Table = list[tuple[str, str, Reader]]
"""A rule is its signs, pattern and reader. It is tried only on text that has one of the signs:
see `signs_in`."""


def days_ahead(context: Context, days: int, period: Period = "") -> Part:
    # At one in the morning, "tomorrow" is as likely to mean after sleep.
    unslept = days > 0 and 0 < context.now.hour * 60 + context.now.minute < 4 * 60
    day = context.today + timedelta(days)
    return Part("day", GUESS if unslept else RELATIVE, day, period=period)


def in_week(context: Context, weeks: int, weekday: int) -> date:
    return context.today + timedelta(7 * weeks + weekday - context.today.weekday())


def coming(context: Context, weekday: int) -> Part:
    ahead = (weekday - context.today.weekday()) % 7
    day = context.today + timedelta(ahead)
    return Part("day", RELATIVE if ahead else GUESS, day, by_weekday=True)


def month_start(context: Context, months: int) -> date:
    year, month = divmod(context.today.year * 12 + context.today.month - 1 + months, 12)
    return date(year, month + 1, 1)


def month_end(context: Context, months: int) -> Part:
    return Part("day", LIKELY, month_start(context, months + 1) - timedelta(1))


def some_day_of_week(context: Context, weeks: int, first: int = 0, last: int = 4) -> Part:
    """`last_day` is what a deadline takes."""
    since, until = in_week(context, weeks, first), in_week(context, weeks, last)
    if weeks >= 0:
        since, until = max(since, context.today), max(until, context.today)
    return Part("day", UNCLEAR, since, until)


def on_date(context: Context, year: str | None, month: int, day: int) -> Part:
    if year:
        return Part("day", EXPLICIT, date(int(year) + (2000 if len(year) == 2 else 0), month, day))
    # With no year, a date up to three months back is past, and an earlier one is next year's.
    since = context.today - timedelta(92)
    found = date(since.year + ((month, day) < (since.month, since.day)), month, day)
    return Part("day", EXPLICIT if (found - context.today).days < 200 else GUESS, found)


def day_of_month(context: Context, day: int, months: int | None = None) -> Part:
    if months is None:
        months = int(day < context.today.day)
    return Part("day", LIKELY, month_start(context, months).replace(day=day))


def clock(hour: int, minute: int = 0, *, settled: bool = False) -> Part:
    if hour > 24 or minute > 59:
        raise ValueError("no such time")
    return Part("clock", EXPLICIT, hour=hour, minute=minute, settled=settled or not 0 < hour < 13)


def later(context: Context, length: timedelta, *, roughly: bool = False) -> Part:
    confidence = UNCLEAR if roughly else RELATIVE
    if length >= timedelta(1) and not length.seconds:
        return Part("day", confidence, context.today + length)
    return Part("offset", confidence, length=length)
