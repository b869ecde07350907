"""Every result: a row in ClickHouse and, with the same fields, a JSON record on its topic."""

from datetime import date, datetime
from typing import ClassVar, Literal

from msgspec import Struct, field

from deskstream.schemas.actions import Action, CardStatus, Slots, Source, read_flags
from deskstream.schemas.fields import (
    EPOCH,
    CategoryType,
    Cause,
    Confidence,
    InteractionMode,
    Language,
    Level,
)
from deskstream.schemas.scenes import Analysis, ImageInstance, SuggestedAction

TaskStatus = Literal["start", "continue", "switch", "end"]
Basis = Literal["label", "learned", "model", "directory", "inferred", "catalogue", "app"]


class Result(Struct, kw_only=True):
    stream: ClassVar[str]
    """Names the topic and the table."""

    dedup_key: str
    revision: int = 0
    cause: Cause = "live"
    deleted: bool = False
    user: str


class DeadLetter(Result, kw_only=True):
    stream = "dead-letters"

    schema_version: int = 1
    at: datetime
    reason: str
    source: str
    excerpt: str


class ActionPlan(Result, kw_only=True):
    """ActionPlan 1.0, about one message. Its `dedup_key` is its `plan_id`."""

    stream = "plans"

    schema_version: str = "1.0"
    plan_id: str
    created_at: datetime
    timezone: str
    locale: str
    source: Source = field(default_factory=Source)
    raw_text: str = ""
    actions: list[Action] = []
    summary: str = ""
    debug: dict[str, str] = {}
    expires: list[datetime] = []
    """For each action, when it leaves the inbox."""


class ActionResult(Result, kw_only=True):
    """What became of the card with this `dedup_key`."""

    stream = "action-results"

    schema_version: int = 1
    plan_id: str
    created_at: datetime
    type: str
    status: CardStatus
    slots: Slots = {}
    detail: str = ""
    device: str
    decided_at: datetime

    def __post_init__(self) -> None:
        read_flags(self.slots)


class Stretch(Struct, gc=False):
    """Unbroken active time on one thing."""

    start: datetime
    end: datetime
    device: str
    app: str
    title: str
    url: str
    subject: str
    """The document, repository or page."""
    category_type: CategoryType
    category_name: str
    subtask_name: str
    basis: Basis
    """What decided the category."""


NoteKind = Literal["progress", "failure", "blocker", "next"]


class Note(Struct, frozen=True, gc=False):
    """Something that happened. A failure, unlike a blocker, is cleared by later progress."""

    kind: NoteKind
    text: str
    category_name: str


class TimelineEntry(Struct):
    label: str
    category_type: CategoryType
    start_time: datetime
    end_time: datetime
    minutes: float
    subtasks: list[str]


class Share(Struct):
    label: str
    category_type: CategoryType
    minutes: float
    subtasks: list[str]


class Summary(Result, kw_only=True):
    level: ClassVar[Level]

    schema_version: int = 1
    window_start: datetime
    window_end: datetime
    timezone: str
    local_date: date
    language: Language = "en"
    active_seconds: float = 0.0
    idle_seconds: float = 0.0
    no_change: bool = False
    method: Literal["rules", "model"] = "rules"
    model: str = ""
    provisional: bool = False
    """A model is expected to revise this row."""
    replay: str = ""
    """While provisional: the replay that is waiting for the model, if it is one."""
    evidence: str = ""
    """Two hashes: of what was observed, and of the rest that a model's reply depends on."""
    blockers: str = ""
    confidence: Confidence = "high"


class Summary2min(Summary, kw_only=True):
    level = "2min"
    stream = "summaries.2min"

    category_type: list[CategoryType] = []
    category_name: list[str] = []
    subtask_name: list[str] = []
    task_status: TaskStatus = "end"
    interaction_mode: InteractionMode = "browse"
    browse_content: str = ""
    operate_action: str = ""
    core_action: str = ""
    context: str = ""
    content_change: str = ""
    progress: str = ""
    next_intent: str = ""
    duration_minutes: int = 0
    after_gap: bool = False
    ends_idle: bool = False
    carried: bool = False
    """The model's names for the same work were carried forward, and rules wrote the prose."""
    imported: bool = False
    """It arrived as history, which stays with rules."""
    directory_version: str = ""
    new_text: list[str] = []
    notes: list[Note] = []
    stretches: list[Stretch] = []


class Summary10min(Summary, kw_only=True):
    level = "10min"
    stream = "summaries.10min"

    task_main: str = ""
    activity_timeline: list[TimelineEntry] = []
    minor_activities: list[TimelineEntry] = []
    key_progress: str = ""
    key_objects: str = ""
    content_change: str = ""
    next_step: str = ""


class Summary1h(Summary, kw_only=True):
    level = "1h"
    stream = "summaries.1h"

    achievements: list[str] = []
    task_chain: str = ""
    time_distribution: list[Share] = []
    miscellaneous: list[Share] = []
    key_output: str = ""
    next_direction: str = ""


class TeamShare(Struct):
    task: str
    """A task of the team's directory, or `Other`."""
    seconds: float


class TeamHour(Result, kw_only=True):
    """What the team may see of one person's hour. The text is empty unless they share it."""

    stream = "team.1h"

    schema_version: int = 1
    window_start: datetime
    window_end: datetime
    timezone: str
    local_date: date
    active_seconds: float = 0.0
    observed_seconds: float = 0.0
    """Active or idle. The rest of the hour is unknown, and not time off."""
    time: list[TeamShare] = []
    shared: bool = False
    provisional: bool = False
    """A model is expected to revise this row."""
    achievements: list[str] = []
    task_chain: str = ""
    key_output: str = ""
    blockers: str = ""
    next_direction: str = ""


class ImageAnalysisResult(Result, kw_only=True):
    """One frame that a desktop read. Its `dedup_key` is its `id`."""

    stream = "scenes"

    schema_version: int = 1
    id: str
    timestamp: datetime
    timezone: str = ""
    device: str = ""
    application_name: str = ""
    window_title: str = ""
    url: str = ""
    mouse_position: list[int] = []
    size: list[int] = []
    """Empty if the text came with no pixels."""
    original_image_path_or_id: str = ""
    """A hash of the pixels."""
    document: str = ""
    """A hash of the app, and of the document that the title and the URL name."""
    scene_id: str = ""
    """The `id` of the frame that was analysed afresh, and that this one descends from."""
    analysis: Analysis = "fresh"
    retrieved_from_id: str = ""
    retrieval_match_score: float = 0.0
    """Of the best known frame, also where that was too low to use."""
    global_vector: list[int] = []
    region_instances: list[ImageInstance] = []
    new_lines: list[int] = []
    """The numbers, from 0, of the lines that the known frame lacks."""
    inferred_ui_state: str = ""
    inferred_user_intent: str = ""
    suggested_actions: list[SuggestedAction] = []
    method: Literal["rules", "model"] = "rules"
    model: str = ""
    interpreted_at: datetime = EPOCH
    """The time of the frame that the model saw."""


SUMMARY_TYPES: dict[Level, type[Summary]] = {
    "2min": Summary2min,
    "10min": Summary10min,
    "1h": Summary1h,
}
RESULT_TYPES: tuple[type[Result], ...] = (
    *SUMMARY_TYPES.values(),
    TeamHour,
    ImageAnalysisResult,
    ActionPlan,
    ActionResult,
    DeadLetter,
)
