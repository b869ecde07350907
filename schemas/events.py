"""Every fact that enters the log. All times are UTC."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Struct

from deskstream.schemas.directory import Directory
from deskstream.schemas.fields import EPOCH, FOREVER, TICK, Language, Level, Name, Span

Title = Annotated[str, Meta(max_length=8192)]
Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in the window's pixels."""


class Fact(Struct, tag_field="type", tag=str.lower, kw_only=True, omit_defaults=True, gc=False):
    user: Name
    id: int = 0
    """A hash of the content. Set on arrival, whatever the sender wrote."""
    arrived: datetime = EPOCH

    def span(self) -> Span:
        """The time that this event has a bearing on."""
        raise NotImplementedError


class Lasting(Fact, kw_only=True):
    start: datetime
    end: datetime

    def span(self) -> Span:
        return self.start, self.end


class Observation(Lasting, kw_only=True):
    device: Name
    timezone: str
    language: Language = "en"


class Focus(Observation, kw_only=True):
    app: Title
    title: Title = ""
    url: Title = ""
    still: bool = False
    """The pixels were watched and did not change."""


class Idle(Observation, kw_only=True):
    pass


class Screen(Fact, kw_only=True):
    device: Name
    timezone: str
    at: datetime
    app: Title
    title: Title = ""
    url: Title = ""
    text: str
    boxes: tuple[Box, ...] = ()
    """One for each line of the text."""
    frame_id: Annotated[str, Meta(max_length=64)] = ""

    def span(self) -> Span:
        return self.at, self.at + TICK


class Label(Lasting, kw_only=True):
    """A person's correction. Where two overlap, the later `at` wins."""

    category_name: Name
    subtask_name: Annotated[str, Meta(max_length=200)] = ""
    at: datetime = EPOCH


class DirectorySet(Fact, tag="directory", kw_only=True):
    at: datetime
    directory: Directory

    def span(self) -> Span:
        return EPOCH, FOREVER


class Description(Lasting, kw_only=True):
    """A model's reply about one window, or the reason that there is none."""

    level: Level
    at: datetime
    evidence: str
    model: str
    prompt_version: str
    reply: dict[str, Any] | None = None
    error: str = ""


class Refused(Fact, kw_only=True):
    """Input that could not be accepted, on its way to dead letters."""

    reason: str
    source: str
    excerpt: str

    def span(self) -> Span:
        return self.arrived, self.arrived


Event = Focus | Idle | Screen | Label | DirectorySet | Description | Refused
Submit = Callable[[Sequence[Event]], Awaitable[None]]
"""Appends events to the log, and returns once they are safe there."""
