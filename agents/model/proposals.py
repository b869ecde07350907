"""Brings the names in a reply into line with the directory, and proposes the rest for it."""

from typing import Any

from deskstream.agents.directory import edited, resembling
from deskstream.schemas.directory import Directory, Entry, Task
from deskstream.schemas.events import DirectoryEdit
from deskstream.schemas.fields import PRIVATE, TICK, utc_now
from deskstream.streams.catalogue import KINDS

_BUILT_IN = tuple(Entry(name=kind.name, aliases=(kind.chinese,)) for kind in KINDS)


def settle_names(
    user: str, assignments: list[dict[str, Any]], directory: Directory
) -> list[DirectoryEdit]:
    """Changes the assignments in place, so that the recorded reply holds the names in use."""
    edits: list[DirectoryEdit] = []
    now = utc_now()

    def propose(name: str, **where: Any) -> None:
        nonlocal directory
        entry = Entry(name=name, proposed=True)
        at = now + len(edits) * TICK  # a task must be applied before its subtask
        edit = DirectoryEdit(user=user, at=at, action="add", entry=entry, **where)
        if (grown := edited(directory, edit)) != directory:
            directory = grown
            edits.append(edit)

    assignments[:] = [a for a in assignments if a["category_name"].strip() not in ("", PRIVATE)]
    for given in assignments:
        name, subtask = (" ".join(given[f].split()) for f in ("category_name", "subtask_name"))
        is_task = given["category_type"] in ("task", "new_task")
        if known := resembling((*directory.tasks, *directory.behaviors, *_BUILT_IN), name):
            name, is_task = known.name, isinstance(known, Task)
        else:
            propose(name, behavior=not is_task)
        if subtask and (task := resembling(directory.tasks, name)) and is_task:
            if known_subtask := resembling(task.subtasks, subtask):
                subtask = known_subtask.name
            else:
                propose(subtask, parent=task.name)
        kind = "task" if is_task else "behavior"
        given["category_type"] = kind if known else f"new_{kind}"
        given["category_name"], given["subtask_name"] = name, subtask
    return edits
