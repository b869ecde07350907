"""Gathers what a person did while each label held, and gives the lessons as of any window."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from deskstream.agents.learning.guess import BOLD_NAMES
from deskstream.agents.learning.lessons import Lessons, Title, features_of, title_of
from deskstream.agents.summaries.classify import Classifier
from deskstream.schemas.directory import Task
from deskstream.schemas.events import Focus, Idle, Label, Screen
from deskstream.schemas.fields import HOUR, LESSON_MEMORY, PRIVATE, Span
from deskstream.streams.archive import Archive
from deskstream.streams.windows.grid import floor
from deskstream.streams.windows.spans import Piece, split
from deskstream.streams.windows.timeline import labelled, timeline

DAY = timedelta(days=1)
HALF_LIFE = timedelta(days=14)
HOURS_A_QUERY = 48
MAX_HOURS_KEPT = 10_000
TEXT_LINES = 12


class _Moment(NamedTuple):
    start: datetime
    end: datetime
    title: Title
    text: tuple[str, ...]


def text_features(lines: Iterable[str]) -> dict[str, float]:
    return {f: w for line in islice(lines, TEXT_LINES) for f, w in features_of(line).items()}


class Teacher:
    """For one person. Kept between rounds, since labels change far less often than windows."""

    def __init__(self) -> None:
        self.hours: dict[datetime, list[_Moment]] = {}
        self._labels: list[Label] = []
        self._key: object = None
        self._lessons = Lessons()
        self._examples: list[tuple[datetime, str, Title, float, tuple[str, ...]]] = []
        self._taught = 0
        self._unnamed: list[Task] = []
        self.labelled: list[Piece[Label]] = []
        """The labels behind the lessons that were last given."""

    def refresh(
        self, archive: Archive, user: str, labels: Sequence[Label], changed: Iterable[Span]
    ) -> None:
        labels = sorted(labels, key=lambda label: label.id)
        wanted = {hour for label in labels for hour in _hours(label.start, label.end)}
        fresh = wanted - {hour for span in changed for hour in _hours(*span)}
        self.hours = {h: moments for h, moments in self.hours.items() if h in fresh}
        missing = sorted(wanted - self.hours.keys())
        if missing or labels != self._labels:
            self._labels, self._key = labels, None
        for first in range(0, len(missing), HOURS_A_QUERY):
            hours = missing[first : first + HOURS_A_QUERY]
            spans = [(hour, hour + HOUR) for hour in hours]
            self.hours |= _moments(
                archive.events({user: spans}, (Focus, Idle, Screen))[user], hours
            )

    def lessons(self, before: datetime, as_of: datetime, classifier: Classifier) -> Lessons | None:
        """From the labels that had arrived by `as_of`, for time that lies before `before`."""
        today = floor(before, DAY)
        key = today, sum(label.arrived <= as_of for label in self._labels), classifier
        if key != self._key or (self._taught and self._examples[self._taught - 1][0] > before):
            self._key = key
            self._start_over(today, as_of, classifier)
        while self._taught < len(self._examples) and self._examples[self._taught][0] <= before:
            self._lessons.learn(*self._examples[self._taught][1:])
            self._taught += 1
            if len(self._lessons.seconds) == BOLD_NAMES and self._unnamed:
                for task in self._unnamed:
                    self._lessons.learn_name(task.name, task.description)
                self._unnamed = []
        return self._lessons if self._taught else None

    def _start_over(self, today: datetime, as_of: datetime, classifier: Classifier) -> None:
        horizon = today + DAY - LESSON_MEMORY
        self.labelled = labelled(x for x in self._labels if x.arrived <= as_of and x.end > horizon)
        self._lessons, self._examples, self._taught = Lessons(), [], 0
        self._unnamed = [task for task in classifier.directory.tasks if not task.done]
        done = {task.name for task in classifier.directory.tasks if task.done}
        for hour in sorted(self.hours):
            weight = 0.5 ** (max(today - hour, timedelta()) / HALF_LIFE)
            for moment in self.hours[hour] if hour < today + DAY else ():
                for start, end, label in split(moment.start, moment.end, self.labelled):
                    if label:
                        name = classifier.named(label.category_name, "", "label", "new_task").name
                        seconds = (end - start).total_seconds() * weight
                        if name not in done:
                            self._examples.append((end, name, moment.title, seconds, moment.text))


class Teachers:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._kept: OrderedDict[str, Teacher] = OrderedDict()

    def of(self, user: str, labels: Sequence[Label], changed: Iterable[Span]) -> Teacher | None:
        """`changed` is the time that has news."""
        teacher = self._kept.pop(user, None) or Teacher()
        if not labels:
            return None
        teacher.refresh(self._archive, user, labels, changed)
        while sum(len(other.hours) for other in self._kept.values()) > MAX_HOURS_KEPT:
            self._kept.popitem(last=False)
        self._kept[user] = teacher
        return teacher

    def forget(self) -> None:
        """When somebody else may have taken events for these people."""
        self._kept.clear()


def _hours(start: datetime, end: datetime) -> list[datetime]:
    first = floor(start, HOUR)
    return [first + n * HOUR for n in range(-((first - end) // HOUR))]


def _moments(events: Sequence[object], hours: Sequence[datetime]) -> dict[datetime, list[_Moment]]:
    line = timeline(
        (e for e in events if isinstance(e, Focus)), (e for e in events if isinstance(e, Idle))
    )
    text: dict[tuple[datetime, str, str], tuple[str, ...]] = {}
    screens = sorted((e for e in events if isinstance(e, Screen)), key=lambda e: (e.at, e.id))
    for screen in {(floor(s.at, HOUR), s.app, s.title): s for s in screens}.values():
        words = text_features(screen.text.split("\n"))
        text[floor(screen.at, HOUR), screen.app, screen.title] = tuple(words)
    return {
        hour: [
            _Moment(
                start, end, title_of(e.app, e.title, e.url), text.pop((hour, e.app, e.title), ())
            )
            for start, end, e in split(hour, hour + HOUR, line)
            if isinstance(e, Focus) and e.app != PRIVATE
        ]
        for hour in hours
    }
