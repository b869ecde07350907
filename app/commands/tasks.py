"""`deskstream tasks`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import typer

from deskstream.app.commands.options import Team, User, group, name_of, user_of
from deskstream.app.terminal import show, warn, write
from deskstream.infra.settings import load_settings
from deskstream.schemas.directory import Directory, Entry
from deskstream.schemas.events import DirectoryEdit
from deskstream.schemas.fields import TEAM, utc_now

commands = group("The names that your time is counted under.")

Parent = Annotated[str, typer.Option("--in", help="The task, if this is one of its subtasks.")]
CLOSED_TIME = "`deskstream replay --from DAY` applies it to time that is already summarised"


@commands.command("list")
def list_tasks(
    user: User = None, format: Literal["text", "json"] = "text", team: Team = False
) -> None:
    """Show the tasks and behaviors, with a model's proposals."""
    from deskstream.app.render import directory_text

    directory = _directory(TEAM if team else user)
    if format == "json":
        write(msgspec.json.encode(directory) + b"\n")
    elif directory.tasks or directory.behaviors:
        show(directory_text(directory))
    elif team:
        warn("The team has no tasks yet. Its operator loads them with `tasks import FILE --team`")
    else:
        warn("There are no tasks yet. Add one with `deskstream tasks add NAME --match WORD`")


@commands.command()
def add(
    name: str,
    match: Annotated[list[str] | None, typer.Option(help="Words in the app, title or URL.")] = None,
    description: str = "",
    behavior: Annotated[bool, typer.Option("--behavior", help="A habit, such as Email.")] = False,
    parent: Parent = "",
    user: User = None,
) -> None:
    """Add a task. For one that exists: add to its words, reopen it, or accept the proposal."""
    from deskstream.infra.yaml_files import listed

    words = tuple(name_of("--match", word) for word in listed(match or []))
    entry = Entry(name=name_of("a task", name), match=words, description=description)
    _edit(user, "add", entry, parent=parent, behavior=behavior)


@commands.command()
def complete(name: str, parent: Parent = "", user: User = None) -> None:
    """Mark a task as done."""
    _edit(user, "complete", Entry(name=name), parent=parent)


@commands.command()
def remove(name: str, parent: Parent = "", user: User = None) -> None:
    """Take a task out of the directory. Time that is counted under it stays so."""
    _edit(user, "remove", Entry(name=name), parent=parent)


@commands.command()
def rename(name: str, to: str, parent: Parent = "", user: User = None) -> None:
    """Rename a task. Labels with the old name follow it."""
    _edit(user, "rename", Entry(name=name), parent=parent, to=name_of("a task", to))


@commands.command()
def merge(name: str, into: str, parent: Parent = "", user: User = None) -> None:
    """Make one task part of another. Its words, subtasks and labels go with it."""
    _edit(user, "merge", Entry(name=name), parent=parent, to=into)


@commands.command("import")
def import_tasks(file: Path, user: User = None, team: Team = False) -> None:
    """Load a task directory from YAML, in place of the present one."""
    from deskstream.app.connect import connect_to_log, event_writer
    from deskstream.streams.importers.directory import read_directory, read_team_tasks

    settings = load_settings()
    if team:
        directory = read_team_tasks(file)
        with connect_to_log(settings) as operations:
            operations.settle(settings.user)
            operations.set_team_tasks(settings.user, directory)
            operations.settle(settings.user)
        tasks = len(directory.tasks)
        warn(f"Imported {tasks} tasks for the team. Names and aliases count at once, for all time")
        warn("`match` words reach earlier time with `deskstream replay --from DAY`")
        return
    event = read_directory(file, user_of(user, settings))
    tasks, behaviors = len(event.directory.tasks), len(event.directory.behaviors)
    with event_writer(settings) as append:
        append([event])
    warn(f"Imported {tasks} tasks and {behaviors} behaviors for {event.user}. {CLOSED_TIME}")


@commands.command()
def export(user: User = None, team: Team = False) -> None:
    """Print the directory as YAML that `tasks import` reads."""
    import yaml

    plain = msgspec.json.decode(msgspec.json.encode(_directory(TEAM if team else user)))
    write(yaml.safe_dump(plain, allow_unicode=True, sort_keys=False, encoding="utf-8"))


def _directory(user: str | None) -> Directory:
    from deskstream.app.connect import connect

    settings = load_settings()
    with connect(settings) as operations:
        return operations.directory(
            settings.user, TEAM if user == TEAM else user_of(user, settings)
        )


def _edit(user: str | None, action: Any, entry: Entry, **more: Any) -> None:
    from deskstream.app.connect import connect_to_log
    from deskstream.streams.intake import checked

    settings = load_settings()
    owner = user_of(user, settings)
    edit = checked(DirectoryEdit(user=owner, at=utc_now(), action=action, entry=entry, **more))
    with connect_to_log(settings) as operations:
        operations.edit_directory(settings.user, edit)
    warn(f"Done. {CLOSED_TIME}")
