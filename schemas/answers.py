"""What the operations give back to the person who asks."""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from deskstream.schemas.actions import Action, CardStatus, Source
from deskstream.schemas.events import Event
from deskstream.schemas.fields import CategoryType, Language, Name, Sends

SqlFormat = Literal["table", "csv", "jsonl", "grid"]
"""A grid is JSON Lines of arrays of strings, with the columns' names first."""


class SqlRequest(Struct):
    query: str
    format: SqlFormat = "jsonl"
    own: bool = False
    """Even for the operator, only what a member would see."""
    rows: Annotated[int, Meta(ge=0)] = 0
    """If set, no more lines than this come back."""


class Part(Struct):
    name: str
    seconds: float


class TimeSpent(Part):
    category_type: CategoryType
    subtasks: list[Part]
    subjects: list[Part]


class Day(Struct):
    date: date
    active_seconds: float


class Report(Struct, kw_only=True):
    user: str
    first_day: date
    last_day: date
    timezone: str
    language: Language = "en"
    first_active: datetime | None = None
    last_active: datetime | None = None
    active_seconds: float = 0.0
    idle_seconds: float = 0.0
    days: list[Day] = []
    time: list[TimeSpent] = []
    manual: list[Part] = []
    """Entered by hand, and not part of the active time."""
    focus_seconds: float = 0.0
    longest_focus: Part | None = None
    switches: int = 0
    achievements: list[str] = []
    blockers: list[str] = []
    next_steps: list[str] = []


class Card(Action, kw_only=True):
    """An action in the inbox. Once it is confirmed, the slots are the confirmed ones."""

    user: str
    plan_id: str
    created_at: datetime
    expires_at: datetime
    timezone: str
    locale: str
    source: Source
    raw_text: str
    status: CardStatus
    detail: str = ""
    device: str = ""
    decided_at: datetime | None = None


class ShareRequest(Struct):
    text: str
    user: str | None = None
    timezone: str | None = None


class Person(Struct):
    user: str
    timezone: str
    summarised_until: datetime
    last_day: date


class CaptureState(Struct):
    state: Literal["recording", "paused", "stopped", "unavailable"]
    at: datetime
    detail: str = ""
    last_text_at: datetime | None = None
    warnings: list[str] = []
    """What does not work, while the rest goes on."""


class StoreStatus(Struct):
    runner: str
    store: str
    running: bool
    events: int
    dead_letters: int
    awaiting_model: int
    model: str
    model_error: str
    model_busy: bool
    tokens_today: int
    daily_tokens: int
    people: list[Person]
    now: datetime


class Status(Struct):
    home: str
    capture: CaptureState
    spooled_batches: int
    pipeline: StoreStatus | None = None


class Check(Struct):
    name: str
    ok: bool
    detail: str


class Letter(Struct):
    dedup_key: str
    at: datetime
    user: str
    reason: str
    source: str
    excerpt: str


class Page(Struct):
    events: list[Event]
    next: str
    """To pass as `after`. Empty at the end."""


class TeamDay(Struct):
    date: date
    observed_seconds: float
    tasks: list[Part]


class Teammate(Struct):
    user: str
    days: list[TeamDay]
    """A day with no data is left out, which says nothing about whether they worked."""
    last_heard: datetime | None
    timezone: str
    shared: list[str]
    """Their achievements, if they share them."""


class TeamReport(Struct):
    first_day: date
    last_day: date
    people: list[Teammate]


class Device(Struct):
    user: str
    device: str
    name: str
    sends: Sends
    enrolled: datetime
    revoked: datetime | None
    last_seen: datetime | None


class Invitation(Struct, array_like=True):
    api: str
    ca: str
    user: Name
    device: Name
    expires: int
    code: str


class Consent(Struct):
    model: bool = False
    share: bool = False


class JoinRequest(Struct):
    invitation: Invitation
    name: Annotated[str, Meta(max_length=200)]
    sends: Sends
    consent: Consent


class ReplayRequest(Struct):
    """Times as a person types them. What is left out means everyone, always, the set model."""

    user: str | None = None
    start: str | None = None
    end: str | None = None
    model: str | None = None


class Estimate(Struct):
    windows: int = 0
    changed_by_rules: int = 0
    calls: int = 0
    tokens: int = 0


class Difference(Struct):
    user: str
    window_start: datetime
    timezone: str
    old: str
    new: str


class ReplayProgress(Struct):
    until: dict[str, datetime]
    """For each person, how far rules have got."""
    awaiting_model: int
    calls: int
    failed_calls: int
    tokens: int
    stopped_by: str
    """Why no more calls can be made now, if that is so."""
