"""A person's task directory is their directory events, applied in the order of the log."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import TypeVar

from msgspec.structs import asdict, replace

from deskstream.agents.words import nearly_same
from deskstream.infra.errors import Problem
from deskstream.schemas.directory import Directory, Entry, Task
from deskstream.schemas.events import DirectoryEdit, DirectorySet, TeamTasks

MAX_PROPOSED = 40
"""Of tasks, of behaviors, and of one task's subtasks."""

E = TypeVar("E", bound=Entry)


class History:
    """Its states hold the team's tasks too, under the names that the person has not taken."""

    def __init__(self, events: Iterable[DirectorySet | DirectoryEdit | TeamTasks]) -> None:
        ordered = sorted(events, key=lambda event: (event.arrived, event.at, event.id))
        self._times = [event.arrived for event in ordered]
        self.states = [Directory()]
        self.own = self.team = Directory()
        for event in ordered:
            if isinstance(event, DirectorySet):
                self.own = event.directory
            elif isinstance(event, TeamTasks):
                self.team = event.directory
            else:
                self.own = _edited_if_possible(self.own, event)
            self.states.append(_with_team(self.own, self.team) if self.team.tasks else self.own)

    @property
    def latest(self) -> Directory:
        return self.states[-1]

    def as_of(self, time: datetime) -> Directory:
        return self.states[bisect_right(self._times, time)]


@lru_cache(maxsize=4096)
def _with_team(own: Directory, team: Directory) -> Directory:
    taken = [entry for entry in (*own.tasks, *own.behaviors) if not entry.proposed]
    added = [task for task in team.tasks if not named(taken, task.name)]
    kept = (task for task in own.tasks if not (task.proposed and named(added, task.name)))
    return replace(own, tasks=(*kept, *added))


@lru_cache(maxsize=4096)
def own_part(directory: Directory) -> Directory:
    """Without a model's proposals, which must not change what rules write."""
    return Directory(
        tuple(
            replace(task, subtasks=tuple(s for s in task.subtasks if not s.proposed))
            for task in directory.tasks
            if not task.proposed
        ),
        tuple(behavior for behavior in directory.behaviors if not behavior.proposed),
    )


def named(entries: Iterable[E], name: str) -> E | None:
    """By its name or, failing that, an earlier one."""
    wanted, entries = name.strip().casefold(), list(entries)
    current = (entry for entry in entries if entry.name.casefold() == wanted)
    earlier = (entry for entry in entries if wanted in map(str.casefold, entry.aliases))
    return next(current, None) or next(earlier, None)


def resembling(entries: Sequence[E], name: str) -> E | None:
    alike = (e for e in entries if any(nearly_same(name, n) for n in (e.name, *e.aliases)))
    return named(entries, name) or next(alike, None)


def edited(directory: Directory, edit: DirectoryEdit) -> Directory:
    """Raises `Problem` if the edit does not fit this directory."""
    if edit.parent:
        task = _find(directory.tasks, edit.parent, "task")
        subtasks = _apply(task.subtasks, edit, edit.entry)
        tasks = _swap(directory.tasks, task, replace(task, subtasks=tuple(subtasks)))
        return replace(directory, tasks=tuple(tasks))
    everything = (*directory.tasks, *directory.behaviors)
    new = edit.entry if edit.behavior else Task(**asdict(edit.entry))
    entries = _apply(everything, edit, new)
    return Directory(
        tuple(entry for entry in entries if isinstance(entry, Task)),
        tuple(entry for entry in entries if not isinstance(entry, Task)),
    )


_applied: dict[tuple[Directory, int], Directory] = {}


def _edited_if_possible(directory: Directory, edit: DirectoryEdit) -> Directory:
    """Remembered, since every round folds each person's edits again."""
    if len(_applied) > 100_000:
        _applied.clear()
    key = directory, edit.id
    if key not in _applied:
        try:
            _applied[key] = edited(directory, edit)
        except Problem:  # another edit got there first
            _applied[key] = directory
    return _applied[key]


def _apply(entries: Sequence[Entry], edit: DirectoryEdit, new: Entry) -> list[Entry]:
    if edit.action == "add":
        return _add(entries, new)
    old = _find(entries, new.name, "subtask" if edit.parent else "task or behavior")
    if edit.action == "complete":
        return _swap(entries, old, replace(old, done=True, proposed=False))
    if edit.action == "remove":
        return [entry for entry in entries if entry is not old]
    if edit.action == "change":
        changed = replace(old, description=new.description, match=new.match, due=new.due)
        return _swap(entries, old, replace(changed, proposed=False))
    if edit.action == "rename":
        taken = named(entries, edit.to)
        if not edit.to.strip() or (taken and taken is not old):
            raise Problem(f"the name {edit.to!r} is empty or taken; to join two, use `tasks merge`")
        match = old.match or (() if old.proposed else (edit.to, old.name))
        renamed = replace(old, name=edit.to, match=match, proposed=False)
        return _swap(entries, old, replace(renamed, aliases=_joined(old.aliases, [old.name])))
    into = _find(entries, edit.to, "entry")
    if into is old:
        raise Problem(f"{new.name!r} and {edit.to!r} are one entry already")
    if isinstance(old, Task) and old.subtasks and not isinstance(into, Task):
        raise Problem(f"{old.name!r} has subtasks, which a behavior cannot hold; merge into a task")
    return [entry for entry in _swap(entries, into, _merged(old, into)) if entry is not old]


def _add(entries: Sequence[Entry], new: Entry) -> list[Entry]:
    if new.proposed:
        full = sum(entry.proposed and type(entry) is type(new) for entry in entries) >= MAX_PROPOSED
        return [*entries] if full or resembling(entries, new.name) else [*entries, new]
    old = named(entries, new.name)
    if old and old.name.casefold() == new.name.casefold():
        match, description = _joined(old.match, new.match), new.description or old.description
        taken_over = replace(old, match=match, description=description, proposed=False, done=False)
        due = new.due or old.due if old.done else _earlier(old.due, new.due)
        return _swap(entries, old, replace(taken_over, due=due))
    return [*entries, new]


def _earlier(old: str, new: str) -> str:
    """A day alone means its end. A due date in words cannot be compared, and the new one wins."""
    try:
        return min(old, new, key=_due_at)
    except ValueError:
        return new or old


def _due_at(due: str) -> datetime:
    return datetime.fromisoformat(due if len(due) > 10 else f"{due} 23:59:59").replace(tzinfo=None)


def _merged(old: Entry, into: Entry) -> Entry:
    merged = replace(
        into,
        match=_joined(into.match or [into.name], old.match or ([] if old.proposed else [old.name])),
        aliases=_joined(into.aliases, [old.name, *old.aliases]),
        proposed=False,
    )
    if isinstance(merged, Task) and isinstance(old, Task):
        more = [subtask for subtask in old.subtasks if not named(merged.subtasks, subtask.name)]
        return replace(merged, subtasks=(*merged.subtasks, *more))
    return merged


def _find(entries: Sequence[E], name: str, what: str) -> E:
    if entry := named(entries, name):
        return entry
    close = resembling(entries, name)
    fix = f"did you mean {close.name!r}?" if close else "see `deskstream tasks list`"
    raise Problem(f"no {what} is named {name!r}; {fix}")


def _swap(entries: Sequence[E], old: E, new: E) -> list[E]:
    return [new if entry is old else entry for entry in entries]


def _joined(first: Iterable[str], second: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*first, *second]))
