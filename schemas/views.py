"""What the operations give to the page, and what it asks of them."""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from deskstream.schemas.actions import CardStatus
from deskstream.schemas.answers import Part, ReplayProgress, Report
from deskstream.schemas.events import Screen
from deskstream.schemas.fields import Language, Sends, Span
from deskstream.schemas.results import Summary1h, Summary2min, Summary10min

Moment = Annotated[datetime, Meta(tz=True)]
Length = Literal["week", "month"]


class Timeline(Struct):
    """One local day. What is neither in a window's stretches nor idle was not observed."""

    report: Report
    hours: list[Summary1h]
    tens: list[Summary10min]
    windows: list[Summary2min]
    idle: list[Span]
    standup: str
    """Done, next and blockers, as Markdown."""
    today: date
    latest_day: date | None


class Picture(Struct):
    at: datetime
    device: str
    app: str
    id: str
    """For `/api/frame`. A string, since JavaScript cannot hold 64 bits."""


class Screens(Struct):
    screens: list[Screen]
    pictures: list[Picture]


class PeriodDay(Struct):
    date: date
    hours: list[float]
    """Active seconds in each hour of the local clock."""
    time: list[Part] = []
    focus_seconds: float = 0.0
    switches: int = 0


class Compared(Part):
    before: float


class Period(Struct, kw_only=True):
    user: str
    first_day: date
    last_day: date
    before: tuple[date, date]
    """The days compared with. For a period that is not over, only as many as it has had."""
    days: list[PeriodDay]
    time: list[Compared]
    manual: list[Part]
    longest_focus: Part | None
    today: date
    latest_day: date | None


class Unsorted(Struct):
    """Time on one document or page that is on no task."""

    app: str
    subject: str
    category_name: str
    seconds: float
    spans: list[Span]


class CardKind(Struct):
    label: dict[Language, str]
    required: tuple[str, ...]
    optional: tuple[str, ...]


class Setting(Struct):
    """Who asks, and what a page must know before it draws."""

    user: str
    people: list[str]
    """Whose detail they may see."""
    language: Language
    sends: Sends | None
    """What leaves this desktop, if it has joined a team."""
    has_team: bool
    categories: dict[str, str]
    """The built-in ones, and their Chinese names."""
    kinds: dict[str, CardKind]


class Decide(Struct):
    key: str
    user: str | None = None
    edits: dict[str, str] = {}


class Decided(Struct):
    status: CardStatus
    text: str


class ForgetRequest(Struct):
    start: Moment
    end: Moment
    user: str | None = None


class ReplayRun(Struct):
    share: float = 0.0
    """Of the time, how much rules have done."""
    progress: ReplayProgress | None = None
    ended: bool = False
    problem: str = ""
