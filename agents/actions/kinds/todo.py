"""A to-do, which becomes a task in the person's directory."""

from datetime import datetime

from deskstream.agents.actions.kinds.kind import DAY, Job, Kind, time_of
from deskstream.schemas.actions import TODO, Slots
from deskstream.schemas.directory import Entry
from deskstream.schemas.events import DirectoryEdit
from deskstream.schemas.fields import utc_now


def _run(job: Job) -> str:
    due = time_of(job.card.slots, "due_time")
    task = Entry(
        name=" ".join(job.slot("title").split())[:200],
        description=job.slot("notes")[:2000],
        due=f"{due:%Y-%m-%d %H:%M}" if due else "",
    )
    job.append([DirectoryEdit(user=job.card.user, at=utc_now(), action="add", entry=task)])
    return "In the task directory"


def _expires(slots: Slots, seen: datetime) -> datetime:
    return time_of(slots, "due_time") or seen + 7 * DAY


KIND = Kind(
    type=TODO,
    required=("title",),
    optional=("due_time", "notes"),
    time_slot="due_time",
    label={"en": "To-do", "zh": "添加待办"},
    check=lambda slots: time_of(slots, "due_time"),
    run=_run,
    fallback="SHOW_TEXT",
    fall_back=lambda job: f"Note it down: {job.slot('title')}",
    expires=_expires,
)
