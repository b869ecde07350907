"""Every fact that enters the log. All times are UTC."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from deskstream.schemas.actions import MAX_ACTIONS, MAX_TEXT, Offer, Slots, Source
from deskstream.schemas.delegation import Status
from deskstream.schemas.directory import Directory, Entry
from deskstream.schemas.fields import (
    EPOCH,
    FOREVER,
    HOUR,
    LESSON_MEMORY,
    TICK,
    Language,
    Level,
    Name,
    Outcome,
    Sends,
    Span,
)
from deskstream.schemas.scenes import GRID_CELLS, LOOK_CELLS, ShapeType

MAX_TITLE = 8192
MAX_REVISERS = 50
MAX_SHAPES = 32
MAX_SHAPE_TEXT = 120

Title = Annotated[str, Meta(max_length=MAX_TITLE)]
Count = Annotated[int, Meta(ge=0, lt=2**32)]
Pixel = Annotated[int, Meta(ge=-(10**6), le=10**6)]
Side = Annotated[int, Meta(ge=1, le=10**6)]
Box = tuple[Pixel, Pixel, Pixel, Pixel]
"""Left, top, right and bottom, in the window's pixels."""


Trigger = Literal["timer", "focus", "app_start", "app_exit", "return"]


class Shown(Struct, frozen=True):
    """What a prompt drew on. The reply may repeat any of it, and so is forgotten with it."""

    start: Annotated[datetime, Meta(tz=True)]
    end: Annotated[datetime, Meta(tz=True)]
    apps: tuple[str, ...] = ()
    """Empty if they are not known."""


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


class Momentary(Fact, kw_only=True):
    at: datetime

    def span(self) -> Span:
        return self.at, self.at + TICK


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
    inputs: tuple[Count, Count, Count] | None = None
    """How many keys, clicks and turns of the wheel, if they were counted."""


class Idle(Observation, kw_only=True):
    pass


class Shape(Struct, omit_defaults=True, gc=False):
    """A control or a picture, as the desktop saw it."""

    type: ShapeType
    box: Box
    confidence: Annotated[float, Meta(ge=0, le=1)]
    text: Annotated[str, Meta(max_length=MAX_SHAPE_TEXT)] = ""
    label: Annotated[str, Meta(max_length=MAX_SHAPE_TEXT)] = ""
    label_box: Box | None = None
    look: Annotated[bytes, Meta(max_length=LOOK_CELLS)] = b""


class Screen(Momentary, kw_only=True):
    device: Name
    timezone: str
    app: Title
    title: Title = ""
    url: Title = ""
    text: str
    boxes: tuple[Box, ...] = ()
    """One for each line of the text."""
    frame_id: Annotated[str, Meta(max_length=64)] = ""
    trigger: Trigger = "timer"
    process: Count = 0
    pointer: tuple[Pixel, Pixel] | None = None
    size: tuple[Side, Side] | None = None
    grid: Annotated[bytes, Meta(max_length=GRID_CELLS)] = b""
    """How dense the edges are in each cell, row by row. Far too coarse to show any text."""
    shapes: Annotated[tuple[Shape, ...], Meta(max_length=MAX_SHAPES)] = ()


class Label(Lasting, kw_only=True):
    """A person's correction. Where two overlap, the later `at` wins."""

    category_name: Name
    subtask_name: Annotated[str, Meta(max_length=200)] = ""
    at: datetime = EPOCH
    removed: bool = False
    """Takes back earlier labels, and names nothing."""

    def span(self) -> Span:
        return self.start, self.end + LESSON_MEMORY


class Manual(Lasting, kw_only=True):
    """Work away from the screen. The later `at` wins, and one with no name takes time back."""

    timezone: str
    category_name: Annotated[str, Meta(max_length=200)]
    at: datetime = EPOCH

    def span(self) -> Span:
        """Never short, so that a month's are found without reading its other events."""
        return self.start, self.end + HOUR


class DirectoryEvent(Fact, kw_only=True):
    at: datetime

    def span(self) -> Span:
        return EPOCH, FOREVER


class DirectorySet(DirectoryEvent, tag="directory", kw_only=True):
    directory: Directory


class DirectoryEdit(DirectoryEvent, tag="directory_edit", kw_only=True):
    action: Literal["add", "complete", "rename", "merge", "change", "remove"]
    entry: Entry
    to: Annotated[str, Meta(max_length=200)] = ""
    parent: Annotated[str, Meta(max_length=200)] = ""
    """The task, if the entry is a subtask."""
    behavior: bool = False
    shown: Shown | None = None
    """If a model proposed the entry."""


class Replay(Lasting, kw_only=True):
    """Asks for a span to be summarised again, with all that is known when this arrives."""

    at: datetime
    replay: Name
    """Tells this replay's calls, rows and progress from others."""
    model: Annotated[str, Meta(max_length=200)] = ""
    """If empty, no call is made and models' summaries stay."""
    budget: int = 0
    server: Annotated[str, Meta(max_length=32)] = ""
    """A hash of the OPENAI_BASE_URL that its caller had set, if any."""
    ends: Annotated[str, Meta(max_length=200)] = ""
    """If set, this starts nothing: the replay of that name may make no more calls."""
    paused: bool = False
    """With `ends`: rows are still waiting, and have to be told."""

    def span(self) -> Span:
        return self.start - HOUR, self.end + HOUR


class Frame(Momentary, kw_only=True):
    """A picture of the focused window, with secrets blanked. Travels and expires apart."""

    device: Name
    app: Title = ""
    jpeg: bytes


class Call(Momentary, kw_only=True):
    """One request to a model, or the note that a budget held one back."""

    purpose: str
    model: str
    outcome: Outcome
    prompt_tokens: Count = 0
    completion_tokens: Count = 0
    detail: str = ""
    replay: str = ""


class Description(Lasting, kw_only=True):
    """A model's reply about one window, or the reason that there is none."""

    level: Level
    at: datetime
    evidence: str
    model: str
    prompt_version: str
    reply: str = ""
    """JSON, kept as text so that no depth of it can make the archive unreadable."""
    error: str = ""
    carried: bool = False
    """No call was made: the reply only repeats how the same work was named just before."""
    replay: str = ""
    shown: Shown | None = None


class Interpreted(Momentary, kw_only=True):
    """What a vision model said of the frame at this time."""

    device: Name
    timezone: str
    app: Title
    made: datetime
    model: Name
    ui_state: Title = ""
    intent: Title = ""
    regions: dict[str, tuple[Title, Title]] = {}
    """By id, a class and a description."""
    suggestion: Title = ""
    """For the action planner to read."""
    shown: Shown | None = None


class Shared(Momentary, kw_only=True):
    """Text that the person handed to the action planner, a notification, or a task's proposal."""

    timezone: str
    text: Annotated[str, Meta(max_length=MAX_TEXT)]
    via: Literal["share", "notification", "delegate"] = "share"
    app: Title = ""
    title: Title = ""


class Delegated(Momentary, kw_only=True):
    """How far a delegated task has got. Its text stays on the desktop."""

    name: Name
    status: Status
    progress: int
    steps: int
    tokens: int
    open_questions: int


class PlanEvent(Momentary, kw_only=True):
    """`at` is the first sighting of the plan's message, so that a plan's events lie together."""

    plan_id: Name
    made: datetime


class Planned(PlanEvent, tag="plan", kw_only=True):
    """The cards for one message. A later one with the same id revises them, and keeps the keys."""

    timezone: str
    locale: Name
    source: Source
    text: str
    said_at: Annotated[datetime, Meta(tz=True)] | None = None
    """If the screen dated the message."""
    offers: Annotated[list[Offer], Meta(max_length=MAX_ACTIONS)] = []
    provisional: bool = False
    """A model is expected to look at the message."""
    revised_by: Annotated[list[Shown], Meta(max_length=MAX_REVISERS)] = []
    """The later sightings whose text it holds. It is forgotten with any of them."""


class CardEvent(PlanEvent, kw_only=True):
    card: Name
    source: Source | None = None
    """Its plan's, so that the same forget markers cover both."""


class Decision(CardEvent, kw_only=True):
    """Reading this from the log runs nothing: only the command that appends it acts."""

    action: Name
    choice: Literal["confirm", "dismiss"]
    slots: Slots = {}
    device: Name


class Executed(CardEvent, kw_only=True):
    failed: bool = False
    detail: str = ""


class Ruling(Fact, kw_only=True):
    """Decides how other events are treated, and never expires."""

    at: datetime

    def span(self) -> Span:
        return EPOCH, FOREVER


class Enrolled(Ruling, kw_only=True):
    device: Name
    name: Annotated[str, Meta(max_length=200)] = ""
    sends: Sends


class Revoked(Ruling, kw_only=True):
    device: Name
    offset: int | None = None
    """Its place in the person's partition. Set on arrival."""


class Choices(Ruling, kw_only=True):
    """The person's latest holds for all of their time."""

    model: bool = False
    share: bool = False
    """Whether teammates may read the text of their hourly summaries."""


class TeamTasks(Ruling, tag="team_tasks", kw_only=True):
    """A copy goes to everyone, so that each person's partition has it in order."""

    directory: Directory


class Forget(Ruling, kw_only=True):
    """Of a period, all that was recorded, or only what one app showed."""

    start: datetime
    end: datetime
    app: Title = ""
    person: bool = False
    """Their tasks and all other rows go too."""


class Rebuild(Lasting, kw_only=True):
    """Asks for a span's rows to be written from the archive, as they were or should have been."""

    at: datetime


class Retried(Momentary, kw_only=True):
    """The dead letter with this key has been sent again."""

    letter: Name

    def span(self) -> Span:
        return self.at, self.at + HOUR


class Refused(Fact, kw_only=True):
    """Input that could not be accepted, on its way to dead letters."""

    reason: str
    source: str
    excerpt: str

    def span(self) -> Span:
        return self.arrived, self.arrived


Event = (
    Focus
    | Idle
    | Screen
    | Frame
    | Label
    | Manual
    | DirectorySet
    | DirectoryEdit
    | Replay
    | Call
    | Description
    | Interpreted
    | Shared
    | Delegated
    | Planned
    | Decision
    | Executed
    | Enrolled
    | Revoked
    | Choices
    | TeamTasks
    | Forget
    | Rebuild
    | Retried
    | Refused
)
Submit = Callable[[Sequence[Event]], Awaitable[None]]
"""Appends events to the log, and returns once they are safe there."""
