"""`deskstream delegate` and `delegated`."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
import typer

from deskstream.app.commands.options import Yes, agree, group, text_of
from deskstream.app.terminal import show, warn, write
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings, load_settings

if TYPE_CHECKING:
    from deskstream.agents.delegation.folder import Folder

commands = group()
of_tasks = group("Tasks that you have delegated.")


@commands.command()
def delegate(
    text: Annotated[str | None, typer.Argument(help="The task. Default: stdin.")] = None,
    read: Annotated[list[Path] | None, typer.Option(help="A folder that it may read.")] = None,
    site: Annotated[list[str] | None, typer.Option(help="A further site that it may open.")] = None,
    steps: Annotated[int, typer.Option(min=1, max=1000)] = 20,
    tokens: Annotated[int, typer.Option(min=1)] = 150_000,
    screenshots: Annotated[
        bool, typer.Option("--screenshots", help="Show them to the model.")
    ] = False,
    show_browser: Annotated[
        bool, typer.Option("--show-browser", help="So you can sign in.")
    ] = False,
    start: Annotated[bool, typer.Option(help="Or only write the task's files.")] = True,
) -> None:
    """Hand a task to an agent. It works in steps, with your activity and a browser."""
    from deskstream.agents.delegation.browser.sites import site_of, whole
    from deskstream.app.delegating import new_task

    settings = load_settings()
    if missing := [path for path in read or () if not path.expanduser().is_dir()]:
        raise Problem(f"--read {missing[0]}: there is no such folder")
    folder = new_task(
        settings,
        text_of(text),
        read=tuple(str(path.expanduser().resolve()) for path in read or ()),
        sites=tuple(str(site_of(whole(one))) for one in site or ()),
        max_steps=steps,
        max_tokens=tokens,
        screenshots=screenshots,
        show_browser=show_browser,
    )
    warn(f"The task {folder.name} is in {folder.path}")
    if start:
        _run(settings, folder)


@of_tasks.command("list")
def list_tasks(format: Literal["text", "json"] = "text") -> None:
    """Show each task's state, and its open questions."""
    from deskstream.agents.delegation.folder import all_folders

    found = [folder.summary() for folder in all_folders(load_settings())]
    if format == "json":
        write(msgspec.json.encode(found) + b"\n")
    elif not found:
        warn("There are none. Start one with `deskstream delegate TEXT`")
    for task in found if format == "text" else ():
        show(f"{task.name}  {task.status}  {task.progress}%  {task.detail[:200]}".rstrip() + "\n")
        show("".join(f"  {ask.number}. {ask.text}\n" for ask in task.asks if not ask.answer))


@of_tasks.command()
def run(name: str) -> None:
    """Go on with a task, or join the runners that are at it."""
    from deskstream.app.delegating import check_model

    check_model(settings := load_settings())
    _run(settings, _named(name))


@of_tasks.command()
def answer(name: str, number: int, text: Annotated[list[str], typer.Argument()]) -> None:
    """Answer a question. To a confirmation, only a plain yes allows it."""
    (folder := _named(name)).answer(number, text_of(" ".join(text)))
    warn(
        "Answered"
        if folder.live_runners()
        else f"Answered. Go on with `deskstream delegated run {name}`"
    )


@of_tasks.command()
def stop(name: str) -> None:
    """Stop all of its runners."""
    (folder := _named(name)).stop()
    warn(f"{name} is {folder.summary().status}")


@of_tasks.command()
def remove(name: str, yes: Yes = False) -> None:
    """Delete a task's folder, with all that it made."""
    if (folder := _named(name)).live_runners():
        raise Problem(f"{name} is running; stop it first")
    agree(f"Delete {folder.path}?", yes)
    shutil.rmtree(folder.path)


def _named(name: str) -> "Folder":
    from deskstream.agents.delegation.folder import folder_named

    return folder_named(load_settings(), name)


def _run(settings: Settings, folder: "Folder") -> None:
    from deskstream.agents.delegation.runner import run as run_steps
    from deskstream.app.delegating import OwnDesk
    from deskstream.app.jobs import until_signalled

    until_signalled(run_steps(settings, folder, OwnDesk(settings)))
    task = folder.summary()
    if task.status not in ("done", "resting", "running"):
        raise Problem(f"{task.name} is {task.status}{task.detail and ': '}{task.detail}")
    show(
        f"{task.detail or 'Other runners go on with it'}\n"
        if task.status != "done" or task.detail
        else "Done\n"
    )
    show("".join(f"{folder.work / name}\n" for name in task.files))
