"""A delegated task's terms, its state as the page shows it, and what its model may reply."""

from functools import cache
from typing import Annotated, Literal

from msgspec import Meta, Struct, defstruct

from deskstream.schemas.fields import Language

MAX_TASK = 10_000
MAX_LINES, MAX_LINE = 60, 600

Status = Literal["running", "waiting", "done", "resting", "stopped", "failed"]
Kind = Literal["question", "confirm"]
Short = Annotated[str, Meta(max_length=240)]
Line = Annotated[str, Meta(max_length=MAX_LINE)]


class Terms(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The head of the task file."""

    language: Language = "en"
    read: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    max_steps: Annotated[int, Meta(ge=1, le=1000)] = 20
    max_requests: Annotated[int, Meta(ge=1, le=200)] = 30
    """In one step, the navigator's included."""
    max_tokens: Annotated[int, Meta(ge=1)] = 150_000
    max_actions: Annotated[int, Meta(ge=1, le=50)] = 10
    wait_seconds: Annotated[int, Meta(ge=0, le=86_400)] = 600
    """How long a step keeps its page open for a confirmation."""
    screenshots: bool = False
    show_browser: bool = False
    search: Annotated[str, Meta(pattern="^https?://")] = "https://html.duckduckgo.com/html/?q="


class Ask(Struct):
    number: int
    kind: Kind
    text: str
    permit: str = ""
    """What a yes allows. Only code writes it."""
    answer: str = ""


class Item(Struct):
    number: int
    text: str
    done: bool = False
    runner: str = ""
    waits: int = 0
    """The number of the question that has to be answered first."""
    tries: int = 0
    result: str = ""


class Delegation(Struct, kw_only=True):
    name: str
    text: str = ""
    status: Status
    detail: str = ""
    progress: int = 0
    steps: int = 0
    tokens: int = 0
    runners: int = 0
    plan: list[Item] = []
    asks: list[Ask] = []
    journal: list[str] = []
    folder: str
    files: list[str] = []


class DelegateRequest(Struct):
    text: str


class AnswerRequest(Struct):
    name: str
    number: int
    answer: str


class StepReply(Struct, kw_only=True):
    thought: Short = ""
    tool: Literal[
        "plan",
        "report",
        "search",
        "sql",
        "list_files",
        "read_file",
        "write_file",
        "append_file",
        "propose_card",
        "browse",
        "ask",
        "record",
        "exit",
    ]
    target: Short = ""
    lines: Annotated[list[Line], Meta(max_length=MAX_LINES)] = []


class BrowserAction(Struct, kw_only=True):
    name: Literal[
        "go_to_url",
        "search",
        "go_back",
        "click",
        "type",
        "select",
        "send_keys",
        "open_tab",
        "switch_tab",
        "close_tab",
        "next_page",
        "previous_page",
        "cache_content",
        "done",
    ]
    index: int = 0
    text: Annotated[str, Meta(max_length=1500)] = ""
    success: bool = False


class CurrentState(Struct, frozen=True):
    evaluation_previous_goal: Short = ""
    memory: Line = ""
    next_goal: Short = ""


@cache
def navigator_reply(max_actions: int) -> type:
    actions = Annotated[list[BrowserAction], Meta(max_length=max_actions)]
    return defstruct("NavigatorReply", [("current_state", CurrentState), ("action", actions)])
