"""Turns one sample a second into focus and idle spans. No I/O."""

from collections import deque
from datetime import datetime, timedelta
from operator import add
from typing import NamedTuple, TypedDict

from deskstream.schemas.events import Focus, Idle
from deskstream.schemas.fields import EPOCH, PRIVATE, Language
from deskstream.streams.capture.desktop import Inputs
from deskstream.streams.catalogue import MEETINGS, recognise

IDLE_AFTER = timedelta(minutes=3)
MAX_STEP = timedelta(seconds=5)
"""A longer step between samples is sleep or a clock change, and stays unobserved."""
MOTION_WITHIN = timedelta(seconds=30)
MOTION_CHANGES = 3


class Source(TypedDict):
    user: str
    device: str
    timezone: str


class Moment(NamedTuple):
    at: datetime
    app: str
    title: str
    last_input: datetime
    locked: bool = False
    changed: bool | None = None
    """None if the pixels were not looked at."""
    inputs: Inputs | None = None
    """Since the moment before."""
    in_call: bool = False
    blind: bool = False


class Tracker:
    def __init__(self, source: Source, language: Language) -> None:
        self.source = source
        self._language = language
        self._open: Focus | Idle | None = None
        self._done: list[Focus | Idle] = []
        self._present_until = self._observed_from = self._backdated_to = EPOCH
        self._changes: deque[datetime] = deque(maxlen=MOTION_CHANGES)

    @property
    def away(self) -> bool:
        return isinstance(self._open, Idle)

    def observe(self, moment: Moment) -> None:
        now = moment.at
        if self._open and timedelta() <= now - self._open.end <= MAX_STEP:
            self._open.end = now
            if isinstance(self._open, Focus) and self._open.app != PRIVATE and moment.inputs:
                keys, clicks, scrolls = map(add, self._open.inputs or Inputs(), moment.inputs)
                self._open.inputs = keys, clicks, scrolls
        else:
            self.stop()
            self._observed_from, self._present_until = now, EPOCH
        if not moment.locked:
            present = now if self._is_watching(moment) else moment.last_input
            self._present_until = max(self._present_until, present)

        idle = now - self._present_until >= IDLE_AFTER
        if idle and self._backdated_to != self._present_until:
            self._backdated_to = self._present_until
            self._finish(self._idle(max(self._present_until, self._observed_from), now))
        span = self._open
        if idle or moment.locked:
            if not isinstance(span, Idle):
                self._begin(self._idle(now, now))
        elif isinstance(span, Focus) and (span.app, span.title) == (moment.app, moment.title):
            span.still = span.still and moment.changed is False
        else:
            self._begin(self._focus(now, moment.app, moment.title, moment.changed is False))

    def stop(self) -> None:
        """What follows is unobserved, until the next sample."""
        self._begin(None)

    def take(self) -> list[Focus | Idle]:
        """All spans so far. The open one is cut here, and goes on."""
        span = self._open
        if isinstance(span, Focus):
            self._begin(self._focus(span.end, span.app, span.title, still=True))
        elif span:
            self._begin(self._idle(span.end, span.end))
        done, self._done = self._done, []
        return done

    def _is_watching(self, moment: Moment) -> bool:
        """A call or a video keeps a person present with no input."""
        kind = recognise(moment.app, moment.title).kind
        if moment.in_call and kind is MEETINGS:
            return True
        if not moment.changed:
            return False
        self._changes.append(moment.at)
        moving = len(self._changes) == MOTION_CHANGES
        lately = moment.at - self._changes[0] <= MOTION_WITHIN
        return (moment.blind or bool(kind and kind.hands_free)) and moving and lately

    def _begin(self, span: Focus | Idle | None) -> None:
        if self._open:
            self._finish(self._open)
        self._open = span

    def _finish(self, span: Focus | Idle) -> None:
        if span.start < span.end:
            self._done.append(span)

    def _idle(self, start: datetime, end: datetime) -> Idle:
        return Idle(**self.source, language=self._language, start=start, end=end)

    def _focus(self, at: datetime, app: str, title: str, still: bool) -> Focus:
        return Focus(
            **self.source,
            language=self._language,
            start=at,
            end=at,
            app=app,
            title=title,
            still=still,
        )
