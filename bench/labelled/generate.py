"""Grows a script into twenty working days, the same ones every time."""

import math
import random
import re
from collections import defaultdict
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import NamedTuple
from zoneinfo import ZoneInfo

from bench.labelled.scripts import DAYS

FIRST_MONDAY = date(2026, 3, 2)
SHORTEST_STRETCH, LONGEST_STRETCH = 3, 1200
MEDIAN_SESSION, LONGEST_SESSION = 600, 5400
NO_PROJECT_SESSIONS = 0.2
NAMED_TITLES = 0.3

# Chances at each change of window.
INTERRUPTION = 0.06
GENERIC = 0.33
STRAY = 0.15  # a generic window is about something other than the session
BACK = 0.55  # to a window of this session
NEW = 0.45  # failing that, to one never seen
SCREEN_TEXT = 0.08


class Window(NamedTuple):
    app: str
    title: str
    seconds: int
    url: str = ""
    brief: bool = False


class Stretch(NamedTuple):
    day: int
    start: datetime
    end: datetime
    window: Window
    text: str
    project: str

    @property
    def seconds(self):
        return (self.end - self.start).total_seconds()


def focus_log(script, split):
    return list(_Person(script, random.Random(f"{split}/{script.user}")).stretches())


def events(script, log):
    """What a desktop would have recorded, with no trace of the labels."""
    who = {"user": script.user, "device": "desk", "timezone": script.timezone}
    who["language"] = script.language
    for previous, stretch in zip([None, *log], log, strict=False):
        if previous and previous.day == stretch.day and previous.end < stretch.start:
            yield {"type": "idle", **who, **_span(previous.end, stretch.start)}
        names = {"app": stretch.window.app, "title": stretch.window.title}
        if stretch.window.url:
            names["url"] = stretch.window.url
        yield {"type": "focus", **who, **_span(stretch.start, stretch.end), **names}
        if stretch.text:
            at = (stretch.start + timedelta(seconds=1)).isoformat()
            yield {"type": "screen", **who, "at": at, **names, "text": stretch.text}


def labels(script, log):
    """One for each run of stretches on a project, or on none."""
    for (_, project), run in groupby(log, lambda stretch: (stretch.day, stretch.project)):
        stretches = list(run)
        span = _span(stretches[0].start, stretches[-1].end)
        yield {"type": "label", "user": script.user, **span, "category_name": project}


def _span(start, end):
    return {"start": start.isoformat(), "end": end.isoformat()}


class _Person:
    def __init__(self, script, chance):
        self.script, self.chance = script, chance
        self.day = 0
        self.urgency = {project.name: chance.gauss(0, 0.8) for project in script.projects}
        self.opened = defaultdict(list)  # by project, the latest last

    def stretches(self):
        for self.day in range(1, DAYS + 1):
            for name, urgency in self.urgency.items():
                self.urgency[name] = 0.75 * urgency + self.chance.gauss(0, 0.55)
            yield from self._working_day()

    def _working_day(self):
        weeks, weekday = divmod(self.day - 1, 5)
        today = FIRST_MONDAY + timedelta(weeks=weeks, days=weekday)
        now = datetime.combine(today, time(8), ZoneInfo(self.script.timezone))
        now += timedelta(seconds=self.chance.randrange(5400))
        left = self.chance.randint(4 * 3600 + SHORTEST_STRETCH, 6 * 3600)
        while True:
            for project, window, seconds in self._session():
                end = now + timedelta(seconds=min(seconds, left))
                yield Stretch(self.day, now, end, window, self._text(project), project.name)
                now, left = end, left - seconds
                if left < SHORTEST_STRETCH:
                    return
            if self.chance.random() < 0.3:
                now += timedelta(seconds=self._duration(780, 180, 4500))

    def _session(self):
        project = self._any_project()
        left = self._duration(MEDIAN_SESSION, 60, LONGEST_SESSION)
        if project is self.script.no_project:
            left //= 2
        in_use = []
        while left > 0:
            if self.chance.random() < INTERRUPTION:
                yield from self._interruption()
            owner = project
            if self.chance.random() < GENERIC:
                owner = self._any_project() if self.chance.random() < STRAY else project
                window = self._generic(owner)
            elif len(in_use) > 1 and self.chance.random() < BACK:
                window = self.chance.choice(in_use[-4:])
            else:
                window = self._open(project)
                in_use.append(window)
            seconds = self._duration(window.seconds, SHORTEST_STRETCH, LONGEST_STRETCH)
            left -= seconds
            yield owner, window, seconds

    def _interruption(self):
        project = self._any_project()
        brief = [name for name, kind in self.script.kinds.items() if kind.brief]
        windows = [self._generic(project), self._new(project, self.chance.choice(brief))]
        for window in [*windows, self._generic(project)][: self.chance.randint(1, 3)]:
            yield project, window, self._duration(20, SHORTEST_STRETCH, 180)

    def _any_project(self):
        if self.chance.random() < NO_PROJECT_SESSIONS:
            return self.script.no_project
        live = [project for project in self.script.projects if self.day in project.days]
        weights = [project.weight * math.exp(self.urgency[project.name]) for project in live]
        return self.chance.choices(live, weights)[0]

    def _generic(self, project):
        weights = [generic.weight for generic in self.script.generic]
        generic = self.chance.choices(self.script.generic, weights)[0]
        return Window(generic.app, self._fill(generic.title, project), generic.seconds)

    def _open(self, project):
        opened = self.opened[project.name]
        if opened and self.chance.random() > NEW:
            window = opened.pop(-1 - int(self.chance.expovariate(1 / 5)) % len(opened))
        else:
            weights = [len(subjects) for subjects in project.subjects.values()]
            window = self._new(project, self.chance.choices(list(project.subjects), weights)[0])
        if not window.brief or self.chance.random() < 0.3:
            opened.append(window)
        return window

    def _new(self, project, kind_name):
        """Scripted subjects come and go in their order, over the project's days."""
        kind, subjects = self.script.kinds[kind_name], project.subjects.get(kind_name)
        if subjects and self.chance.random() < 0.5:
            progress = (project.days.index(self.day) + 0.5) / len(project.days)
            place = int(self.chance.gauss(progress, 0.25) * len(subjects))
            subject = subjects[min(max(place, 0), len(subjects) - 1)]
        else:
            subject = self.chance.choice(kind.forms)
        named = any(name.lower() in subject.lower() for name in project.called)
        if kind.free_text and project.called and not named and self.chance.random() < NAMED_TITLES:
            space = "" if self.script.language == "zh" else " "
            subject = self.chance.choice(project.called) + space + subject
        number = str(self.chance.randint(1000, 4999))
        title, url = (
            self._fill(template.replace("{number}", number), project)
            for template in (self.chance.choice(kind.frames).replace("{}", subject), kind.url)
        )
        return Window(kind.app, title, kind.seconds, url, kind.brief)

    def _text(self, project):
        if self.chance.random() > SCREEN_TEXT:
            return ""
        line = self.chance.choice([*project.texts, "{topic}", "{person}: {topic}", "{person}"])
        return self._fill(line, project)

    def _fill(self, template, project):
        choice, randint = self.chance.choice, self.chance.randint
        fillers = {
            "topic": lambda: choice(project.topics),
            "slug": lambda: choice(project.topics).lower().replace(" ", "_"),
            "place": lambda: choice(project.places or ["notes"]),
            "person": lambda: choice(project.people),
            "first": lambda: choice(project.people).split()[0],
            "last": lambda: choice(project.people).split()[-1],
            "date": lambda: f"03{randint(1, 31):02}",
            "year": lambda: randint(2015, 2026),
            "n": lambda: randint(1, 6),
            "number": lambda: randint(1000, 4999),
            "id": lambda: randint(10**7, 10**8),
        }
        return re.sub(r"\{(\w+)\}", lambda found: str(fillers[found[1]]()), template)

    def _duration(self, median, least, most):
        return min(max(round(self.chance.lognormvariate(math.log(median), 1.05)), least), most)
