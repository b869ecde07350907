"""The 10-minute and 1-hour summaries, rolled up by rules from 2-minute ones."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import groupby

from deskstream.agents.summaries.phrases import PHRASES, Phrases
from deskstream.agents.summaries.tally import Tally, longest_first, ranked, tallies
from deskstream.agents.summaries.two_minutes import standing, texts
from deskstream.schemas.fields import MINUTE, Confidence
from deskstream.schemas.results import (
    Note,
    Share,
    Summary,
    Summary1h,
    Summary2min,
    Summary10min,
    TimelineEntry,
)
from deskstream.streams.catalogue import KIND_NAMED

TIMELINE_GAP = timedelta(minutes=4)
TIMELINE_MINIMUM = timedelta(minutes=3)
DISTRIBUTION_MINIMUM = timedelta(minutes=5)
MAX_ACHIEVEMENTS = 3
MAX_LISTED = 3

_WEIGHT: dict[Confidence, int] = {"low": 0, "medium": 1, "high": 2}


class Work:
    """Any run of one person's 2-minute summaries, added up."""

    def __init__(self, rows: Sequence[Summary2min], phrases: Phrases) -> None:
        self._phrases = phrases
        self.stretches = [stretch for row in rows for stretch in row.stretches]
        self.categories = longest_first(tallies(self.stretches))
        self.notes: list[Note] = standing([note for row in rows for note in row.notes])

    def headline(self, tally: Tally) -> str:
        """The category, and the documents that took most of its time."""
        name = self._phrases.category(tally.name)
        subjects = tally.subjects()
        main = [s for s in ranked(subjects)[:MAX_LISTED] if s != tally.name]
        listed = self._phrases.items(s for s in main if subjects[s] * 10 >= tally.time)
        return self._phrases.about.format(name, listed) if listed else name

    def achievements(self, limit: int, minimum: timedelta) -> list[str]:
        """Tasks before behaviors, each with its progress. Routine only if there was no more."""
        phrases = self._phrases
        progress: dict[str, list[str]] = {}
        for note in self.notes:
            if note.kind == "progress":
                progress.setdefault(note.category_name, []).append(note.text)
        worthy = [
            tally
            for tally in self.categories
            if (tally.time >= minimum or tally.name in progress) and not _is_routine(tally)
        ]
        worthy.sort(key=lambda tally: tally.type not in ("task", "new_task"))
        return [
            phrases.clauses([self.headline(tally), *progress.get(tally.name, [])[-MAX_LISTED:]])
            for tally in worthy[:limit] or self.categories[:1]
        ]

    def progress(self) -> list[str]:
        return texts(self.notes, "progress")[-MAX_LISTED:]

    def blockers(self) -> list[str]:
        return texts(self.notes, "failure", "blocker")[-MAX_LISTED:]

    def next_steps(self) -> list[str]:
        return texts(self.notes, "next")[-MAX_LISTED:]


def ten_minutes(row: Summary10min, children: Sequence[Summary2min]) -> None:
    work, phrases = _measure(row, children)
    for tally in tallies(work.stretches, TIMELINE_GAP):
        entries = row.activity_timeline if tally.time >= TIMELINE_MINIMUM else row.minor_activities
        minutes, subtasks = tally.time / MINUTE, ranked(tally.subtasks)
        entries.append(
            TimelineEntry(tally.name, tally.type, tally.start, tally.end, minutes, subtasks)
        )
    main = [tally for tally in work.categories if tally.time >= TIMELINE_MINIMUM]
    headlines = map(work.headline, main or work.categories[:1])
    row.task_main = phrases.clauses(headlines) or phrases.idle
    row.key_progress = phrases.clauses(work.progress())
    subjects = [ranked(tally.subjects())[:MAX_LISTED] for tally in work.categories[:MAX_LISTED]]
    row.key_objects = phrases.items(subject for listed in subjects for subject in listed)
    changes = [child for child in children if child.content_change and not child.no_change]
    operated = [child for child in changes if child.interaction_mode != "browse"]
    row.content_change = phrases.clauses(c.content_change for c in (operated or changes)[-2:])
    if row.no_change:
        row.content_change = phrases.no_change
    row.next_step = phrases.clauses(work.next_steps())


def one_hour(row: Summary1h, children: Sequence[Summary2min]) -> None:
    work, phrases = _measure(row, children)
    for tally in work.categories:
        shares = row.time_distribution if tally.time >= DISTRIBUTION_MINIMUM else row.miscellaneous
        shares.append(Share(tally.name, tally.type, tally.time / MINUTE, ranked(tally.subtasks)))
    if not row.no_change:
        row.achievements = work.achievements(MAX_ACHIEVEMENTS, DISTRIBUTION_MINIMUM)
    runs = [t for t in tallies(work.stretches, TIMELINE_GAP) if t.time >= TIMELINE_MINIMUM]
    names = [name for name, _ in groupby(tally.name for tally in runs or work.categories[:1])]
    row.task_chain = " → ".join(map(phrases.category, names)) or phrases.idle
    row.key_output = phrases.no_change if row.no_change else phrases.clauses(work.progress())
    row.next_direction = phrases.clauses(work.next_steps())


def total_seconds(seconds: Sequence[float]) -> float:
    """Times are whole milliseconds, so rounding undoes the error of adding floats."""
    return round(float(sum(seconds)), 3)


def _measure(row: Summary, children: Sequence[Summary2min]) -> tuple[Work, Phrases]:
    row.language = max(children, key=lambda child: child.active_seconds).language
    phrases = PHRASES[row.language]
    work = Work(children, phrases)
    row.active_seconds = total_seconds([child.active_seconds for child in children])
    row.idle_seconds = total_seconds([child.idle_seconds for child in children])
    row.no_change = all(child.no_change for child in children)
    row.blockers = phrases.clauses(work.blockers())
    if row.active_seconds:
        weight = sum(_WEIGHT[c.confidence] * c.active_seconds for c in children)
        mean = weight / row.active_seconds
        row.confidence = "high" if mean >= 1.5 else "medium" if mean >= 0.5 else "low"
    return work, phrases


def _is_routine(tally: Tally) -> bool:
    return tally.type == "behavior" and tally.name in KIND_NAMED and KIND_NAMED[tally.name].routine
