"""A week or a month, beside the one before it."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime

from deskstream.app import timesheet
from deskstream.app.times import DAY, days_of
from deskstream.app.views.own_time import Latest, OwnDay, OwnTime, around, longest_run
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.zones import today, zone_named
from deskstream.schemas.answers import Part
from deskstream.schemas.events import Manual
from deskstream.schemas.views import Compared, Length, Period, PeriodDay
from deskstream.streams.archive import Archive


def period(
    store: ClickHouse, user: str, day: str | None, length: Length, zone: str, known: Latest | None
) -> Period:
    first, last = _bounds(days_of(day, False, zone)[0], length)
    since, until = _bounds(first - DAY, length)
    if first <= (now := today(zone)) < last:
        until = min(until, since + (now - first))
    own = OwnTime(store, user, first, last)
    found, before = own.days(), OwnTime(store, user, since, until).totals()
    spent = _sums(found)
    names = sorted(spent.keys() | before.keys(), key=lambda n: (-spent[n], -before[n], n))
    manual = Archive(store).of(user, around(first, last), Manual)
    return Period(
        user=user,
        first_day=first,
        last_day=last,
        before=(since, until),
        days=_days(found),
        time=[Compared(name, spent[name] / 1000, before[name] / 1000) for name in names],
        manual=timesheet.by_hand(own.active(), manual, first, last) if manual else [],
        longest_focus=longest_run(found),
        today=now,
        latest_day=known.local_date if known else None,
    )


def _bounds(day: date, length: Length) -> tuple[date, date]:
    if length == "week":
        return (monday := day - day.weekday() * DAY), monday + 6 * DAY
    first = day.replace(day=1)
    return first, (first + 31 * DAY).replace(day=1) - DAY


def _sums(days: Sequence[OwnDay]) -> Counter[str]:
    total = Counter[str]()
    for own in days:
        total.update(dict(zip(*own.totals, strict=True)))
    return total


def _days(found: Sequence[OwnDay]) -> list[PeriodDay]:
    days: dict[date, PeriodDay] = {}
    for own in found:
        sums = _sums([other for other in found if other.date == own.date]).most_common()
        new = PeriodDay(own.date, [0.0] * 24, [Part(name, time / 1000) for name, time in sums])
        day, zone = days.setdefault(own.date, new), zone_named(own.timezone)
        day.focus_seconds += own.focused / 1000
        day.switches += own.switches
        for quarter, seconds in zip(*own.quarters, strict=True):
            day.hours[datetime.fromtimestamp(quarter, zone).hour] += seconds
    return sorted(days.values(), key=lambda day: day.date)
