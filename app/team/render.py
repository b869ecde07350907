"""Team reports and timesheets. A day with no data says so, and is never a zero."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from deskstream.app import timesheet
from deskstream.app.layout import duration, escaped, one_line, table
from deskstream.app.spreadsheet import to_csv
from deskstream.app.times import DAY
from deskstream.infra.zones import today, zone_named
from deskstream.schemas.answers import TeamDay, Teammate, TeamReport

NO_DATA = "no data"
CAVEAT = f"“{NO_DATA}”: no desktop reported. It may be time off, a pause or a broken machine."


def team_text(report: TeamReport, markdown: bool) -> str:
    dates = list(_dates(report.first_day, report.last_day))
    period = " – ".join(dict.fromkeys(map(str, (report.first_day, report.last_day))))
    by_day = [["Active", *(f"{day:%a %d}" for day in dates), "Last heard"]]
    by_task = [["Task", "Person", "Time"]]
    times = Counter[tuple[str, str]]()
    for person in report.people:
        cells = [
            duration(sum(task.seconds for task in day.tasks)) if day else NO_DATA
            for _, day in _days_so_far(report, person)
        ]
        heard = person.last_heard and person.last_heard.astimezone(zone_named(person.timezone))
        blank = [""] * (len(dates) - len(cells))
        by_day.append(
            [person.user, *cells, *blank, f"{heard:%Y-%m-%d %H:%M}" if heard else "never"]
        )
        for day in person.days:
            for task in day.tasks:
                times[task.name, person.user] += round(task.seconds * 1000)
    for (name, user), ms in sorted(times.items(), key=lambda item: (item[0][0], -item[1])):
        if ms:
            by_task.append([name, user, duration(ms / 1000)])
    text = escaped if markdown else one_line
    shared = [f"- {text(p.user)}: {text(line)}\n" for p in report.people for line in p.shared]
    parts = [
        f"{'# ' * markdown}Team · {period}\n",
        table(by_day, markdown),
        f"{CAVEAT}\n" * any(NO_DATA in row[1:] for row in by_day),
        table(by_task, markdown) * (len(by_task) > 1),
        f"{'## ' * markdown}Shared\n{''.join(shared)}" * bool(shared),
    ]
    return "\n".join(filter(None, parts))


def team_timesheet(report: TeamReport, step: int) -> bytes:
    rows: list[Sequence[object]] = [(*timesheet.HEADER, "observed_hours")]
    for person in report.people:
        for when, day in _days_so_far(report, person):
            if not day:
                rows.append([person.user, str(when), None, NO_DATA, None, None, 0])
                continue
            times = {
                timesheet.Key(when, task.name, "measured"): timedelta(seconds=task.seconds)
                for task in day.tasks
            }
            nothing: list[object] = [person.user, str(when), None, "measured", 0, 0]
            for row in list(timesheet.rows(person.user, times, step)) or [nothing]:
                rows.append([*row, round(day.observed_seconds / 3600, 4)])
    return to_csv(rows)


def _days_so_far(report: TeamReport, person: Teammate) -> Iterator[tuple[date, TeamDay | None]]:
    known = {day.date: day for day in person.days}
    for day in _dates(report.first_day, min(report.last_day, today(person.timezone))):
        yield day, known.get(day)


def _dates(first: date, last: date) -> Iterator[date]:
    return (first + n * DAY for n in range((last - first).days + 1))
