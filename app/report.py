"""A person's day or week, added up from their summaries."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from deskstream.agents.summaries.phrases import PHRASES
from deskstream.agents.summaries.rollup import DISTRIBUTION_MINIMUM, Work, total_seconds
from deskstream.agents.summaries.tally import ranked
from deskstream.agents.words import nearly_same
from deskstream.app.views.own_time import OwnDay, longest_run
from deskstream.schemas.answers import Day, Part, Report, TimeSpent
from deskstream.schemas.results import Summary1h, Summary2min

MAX_ACHIEVEMENTS = 8
MAX_SUBJECTS = 5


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
    report.achievements = [*_best_of(described), *by_rules]


def add_focus(report: Report, days: Sequence[OwnDay]) -> None:
    report.focus_seconds = sum(day.focused for day in days) / 1000
    report.longest_focus, report.switches = longest_run(days), sum(day.switches for day in days)


def _best_of(hours: Sequence[Summary1h]) -> list[str]:
    """Each hour's first achievement before any hour's second, with no repeats, in time order."""
    listed = [(n, h) for h in hours for n, text in enumerate(h.achievements) if text]
    listed.sort(key=lambda item: (item[0], item[1].confidence == "low", -item[1].active_seconds))
    kept: dict[str, datetime] = {}
    for number, hour in listed:
        text = hour.achievements[number]
        if len(kept) < MAX_ACHIEVEMENTS and not any(nearly_same(text, other) for other in kept):
            kept[text] = hour.window_start
    return sorted(kept, key=kept.__getitem__)


def _within(time: datetime, hours: Sequence[Summary1h]) -> bool:
    return any(hour.window_start <= time < hour.window_end for hour in hours)


def _parts(times: dict[str, timedelta]) -> list[Part]:
    return [Part(name, times[name].total_seconds()) for name in ranked(times)]
