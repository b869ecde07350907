"""What a model may say about a window or a message: names and prose, never a time or a duration.

Every string and list is bounded, because small models run on for ever without a limit.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from deskstream.schemas.fields import CategoryType, Confidence, InteractionMode, Level

MAX_ACTIVITIES = 8
MAX_MESSAGES = 5
MAX_IMAGES = 2

Short = Annotated[str, Meta(max_length=80)]
Sentence = Annotated[str, Meta(max_length=240)]


class Reply(Struct, frozen=True):
    pass


class Assignment(Reply, frozen=True):
    activity: Annotated[int, Meta(ge=1, le=MAX_ACTIVITIES)]
    category_type: CategoryType
    category_name: Annotated[str, Meta(min_length=1, max_length=200)]
    subtask_name: Short


class Assignments(Reply, frozen=True):
    assignments: Annotated[list[Assignment], Meta(max_length=MAX_ACTIVITIES)]


class Reply2min(Assignments, frozen=True):
    interaction_mode: InteractionMode
    browse_content: Sentence
    operate_action: Sentence
    core_action: Sentence
    context: Sentence
    content_change: Sentence
    progress: Sentence
    blockers: Sentence
    next_intent: Sentence
    confidence: Confidence


class RegionReply(Reply, frozen=True):
    id: Annotated[str, Meta(max_length=4)]
    class_name: Annotated[str, Meta(max_length=30)]
    description: Short


class ImageReply(Reply, frozen=True):
    image: Annotated[int, Meta(ge=1, le=MAX_IMAGES)]
    ui_state: Short
    intent: Short
    regions: Annotated[list[RegionReply], Meta(max_length=3)]
    suggested_action: Short


class Reply2minImages(Reply2min, frozen=True):
    images: Annotated[list[ImageReply], Meta(max_length=MAX_IMAGES)] = []


class Reply10min(Reply, frozen=True):
    task_main: Sentence
    key_progress: Sentence
    key_objects: Sentence
    content_change: Sentence
    blockers: Sentence
    next_step: Sentence
    confidence: Confidence


class Reply1h(Reply, frozen=True):
    achievements: Annotated[list[Sentence], Meta(min_length=1, max_length=3)]
    task_chain: Sentence
    key_output: Sentence
    blockers: Sentence
    next_direction: Sentence
    confidence: Confidence


class Suggestion(Reply, frozen=True):
    """All but the title and a reply's text are quoted from the message."""

    message: Annotated[int, Meta(ge=1, le=MAX_MESSAGES)]
    type: Literal[
        "CREATE_CALENDAR_EVENT", "ADD_TODO", "NAVIGATE", "DRAFT_REPLY", "COPY_TEXT", "OPEN_URL"
    ]
    title: Short
    time_words: Short
    place: Short
    text: Sentence


class ReplyPlan(Reply, frozen=True):
    actions: Annotated[list[Suggestion], Meta(max_length=8)]


REPLY_TYPES: dict[Level, type[Reply]] = {"2min": Reply2min, "10min": Reply10min, "1h": Reply1h}
