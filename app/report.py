"""A person's day or week, added up from their summaries."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from deskstream.agents.summaries.phrases import PHRASES
from deskstream.agents.summaries.rollup import DISTRIBUTION_MINIMUM, Work, total_seconds
from deskstream.agents.summaries.tally import ranked
from deskstream.infra.errors import Problem
from deskstream.schemas.answers import Day, Part, Report, TimeSpent
from deskstream.schemas.results import Summary1h, Summary2min

MAX_ACHIEVEMENTS = 8
MAX_SUBJECTS = 5


def days_of(text: str | None, week: bool, today: date) -> tuple[date, date]:
    """The first and the last."""
    named = {"today": today, "yesterday": today - timedelta(days=1)}
    try:
        day = named.get((text or "today").lower()) or date.fromisoformat(text or "")
        if not 2000 <= day.year < 2100:
            raise ValueError
    except ValueError:
        raise Problem(f"{text!r} is not a day; write today, yesterday or 2026-03-02") from None
    monday = day - timedelta(days=day.weekday())
    return (monday, monday + timedelta(days=6)) if week else (day, day)


def fill(report: Report, windows: Sequence[Summary2min], hours: Sequence[Summary1h]) -> None:
    """Time comes from the 2-minute rows, so the hour that is still open counts too."""
    if not windows:
        return
    report.timezone, report.language = windows[-1].timezone, windows[-1].language
    report.active_seconds = total_seconds([row.active_seconds for row in windows])
    report.idle_seconds = total_seconds([row.idle_seconds for row in windows])
    by_day: defaultdict[date, list[float]] = defaultdict(list)
    for row in windows:
        by_day[row.local_date].append(row.active_seconds)
    report.days = [Day(day, total_seconds(seconds)) for day, seconds in sorted(by_day.items())]

    phrases = PHRASES[report.language]
    work = Work(windows, phrases)
    if work.stretches:
        report.first_active, report.last_active = work.stretches[0].start, work.stretches[-1].end
    report.time = [
        TimeSpent(
            name=tally.name,
            seconds=tally.time.total_seconds(),
            category_type=tally.type,
            subtasks=_parts(tally.subtasks),
            subjects=_parts(tally.subjects())[:MAX_SUBJECTS],
        )
        for tally in work.categories
    ]
    report.blockers, report.next_steps = work.blockers(), work.next_steps()

    described = [hour for hour in hours if hour.method == "model"]
    rest = [row for row in windows if not _within(row.window_start, described)]
    by_rules = Work(rest, phrases).achievements(MAX_ACHIEVEMENTS, DISTRIBUTION_MINIMUM)
    by_model = [text for hour in described for text in hour.achievements if text]
    report.achievements = list(dict.fromkeys([*by_model, *by_rules]))


def _within(time: datetime, hours: Sequence[Summary1h]) -> bool:
    return any(hour.window_start <= time < hour.window_end for hour in hours)


def _parts(times: dict[str, timedelta]) -> list[Part]:
    return [Part(name, times[name].total_seconds()) for name in ranked(times)]
