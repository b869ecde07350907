"""A task directory, as YAML."""

from collections import Counter
from pathlib import Path

import msgspec

from deskstream.infra.errors import Problem
from deskstream.infra.yaml_files import read_yaml
from deskstream.schemas.directory import Directory
from deskstream.schemas.events import DirectorySet
from deskstream.schemas.fields import utc_now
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
