"""A week or a month, beside the one before it."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime

from deskstream.app import timesheet
from deskstream.app.times import DAY, days_of
from deskstream.app.views import focus
from deskstream.app.views.own_time import Latest, OwnDay, around, own_days
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.zones import today, zone_named
from deskstream.schemas.answers import Part
from deskstream.schemas.events import Manual
from deskstream.schemas.fields import EPOCH, TICK
from deskstream.schemas.views import Compared, Length, Period, PeriodDay
from deskstream.streams.archive import Archive


def period(
    store: ClickHouse, user: str, day: str | None, length: Length, zone: str, known: Latest | None
) -> Period:
    first, last = _bounds(days_of(day, False, zone)[0], length)
    since, until = _bounds(first - DAY, length)
    if first <= (now := today(zone)) < last:
        until = min(until, since + (now - first))
    found = own_days(store, user, since, last)
    current = [own for own in found if own.date >= first]
    visits = [visit for own in current for visit in own.visits]
    runs = focus.runs(visits)
    spent = _sums(current)
    before = _sums([own for own in found if own.date <= until])
    names = sorted(spent.keys() | before.keys(), key=lambda n: (-spent[n], -before[n], n))
    manual = Archive(store).of(user, around(first, last), Manual)
    active = [(EPOCH + a * TICK, EPOCH + b * TICK) for _, a, b in visits] if manual else []
    return Period(
        user=user,
        first_day=first,
        last_day=last,
        before=(since, until),
        days=_days(current, focus.focused(runs), focus.switches(visits)),
        time=[Compared(name, spent[name] / 1000, before[name] / 1000) for name in names],
        manual=timesheet.by_hand(active, manual, first, last),
        longest_focus=focus.longest(runs),
        today=now,
        latest_day=known.local_date if known else None,
    )


def _bounds(day: date, length: Length) -> tuple[date, date]:
    if length == "week":
        return days_of(str(day), True, "UTC") if day.year >= 2000 else (day - 6 * DAY, day)
    first = day.replace(day=1)
    return first, (first + 31 * DAY).replace(day=1) - DAY


def _sums(days: Sequence[OwnDay]) -> Counter[str]:
    total: defaultdict[str, int] = defaultdict(int)
    for own in days:
        for name, start, end in own.visits:
            total[name] += end - start
    return Counter(total)


def _days(found: Sequence[OwnDay], runs: list[focus.Run], switches: list[int]) -> list[PeriodDay]:
    """A run counts on the day on which it starts."""
    days: dict[date, PeriodDay] = {}
    for own in found:
        if own.date not in days:
            sums = _sums([other for other in found if other.date == own.date]).most_common()
            days[own.date] = PeriodDay(own.date, [0.0] * 24, [Part(n, t / 1000) for n, t in sums])
        zone = zone_named(own.timezone)
        for quarter, seconds in zip(*own.quarters, strict=True):
            days[own.date].hours[datetime.fromtimestamp(quarter, zone).hour] += seconds
    worked = [own for own in found if own.visits]
    starts = [own.visits[0][1] for own in worked]
    for run in runs:
        days[worked[bisect_right(starts, run.start) - 1].date].focus_seconds += run.length / 1000
    for at in switches:
        days[worked[bisect_right(starts, at) - 1].date].switches += 1
    return sorted(days.values(), key=lambda day: day.date)
