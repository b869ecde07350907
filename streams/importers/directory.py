"""A task directory, as YAML."""

from collections import Counter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from deskstream.infra.errors import Problem
from deskstream.infra.yaml_files import listed, read_yaml
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import DirectorySet
from deskstream.schemas.fields import TEAM, utc_now
from deskstream.streams.intake import MAX_LINE_BYTES


def read_directory(path: Path, user: str) -> DirectorySet:
    directory = read_yaml(path, Directory)
    names = Counter(entry.name.casefold() for entry in (*directory.tasks, *directory.behaviors))
    if not names:
        raise Problem(f"{path}: holds no `tasks` and no `behaviors`")
    if repeated := [name for name, count in names.items() if count > 1]:
        raise Problem(f"{path}: two entries are named {repeated[0]!r}; merge or rename them")
    event = DirectorySet(user=user, at=utc_now(), directory=directory)
    if len(msgspec.json.encode(event)) > MAX_LINE_BYTES:
        raise Problem(f"{path}: over the limit of {MAX_LINE_BYTES:,} bytes as JSON; shorten it")
    return event


def read_team_tasks(path: Path) -> Directory:
    """Aliases are typed here, and decide whose time counts for what, so each must be clear."""
    directory = read_directory(path, TEAM).directory
    if directory.behaviors:
        raise Problem(f"{path}: a team has only `tasks`; make its `behaviors` tasks, or drop them")
    # An alias with a comma is one name or several, and can stand for both.
    tasks = tuple(
        replace(task, aliases=tuple(dict.fromkeys([*task.aliases, *listed([*task.aliases])])))
        for task in directory.tasks
    )
    names = Counter(n for task in tasks for n in set(map(str.casefold, (task.name, *task.aliases))))
    if repeated := [name for name, count in names.items() if count > 1]:
        raise Problem(f"{path}: {repeated[0]!r} stands for two tasks; keep it in one")
    return Directory(tasks)
