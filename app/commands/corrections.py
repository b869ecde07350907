"""`deskstream label` and `deskstream manual`: the person says what a span of time was."""

import difflib
from datetime import datetime
from typing import Annotated

import typer

from deskstream.app.commands.options import TIME_HELP, User, group, name_of, user_of
from deskstream.app.terminal import warn
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings, load_settings
from deskstream.infra.zones import today, zone_named
from deskstream.schemas.events import Label, Manual
from deskstream.schemas.fields import utc_now

commands = group()

From = Annotated[str, typer.Option("--from", help=TIME_HELP)]
To = Annotated[str | None, typer.Option("--to", help="The same, on that day. Default: now.")]
TaskName = Annotated[str, typer.Argument()]
Remove = Annotated[bool, typer.Option("--remove", help="Take back what the span has.")]
Zone = Annotated[str | None, typer.Option(help="Of these times. Default: the machine's.")]


@commands.command()
def label(
    start: From,
    end: To = None,
    name: TaskName = "",
    remove: Remove = False,
    subtask: str = "",
    user: User = None,
    timezone: Zone = None,
) -> None:
    """Say which task a span belongs to. Later time that resembles it follows."""
    settings = load_settings()
    zone = timezone or settings.zone()
    low, high = _span(start, end, zone)
    event = Label(
        user=_known(user, settings),
        start=low,
        end=high,
        at=utc_now(),
        category_name=_name(name, remove) or "removed",
        removed=remove,
        subtask_name=subtask and name_of("--subtask", subtask),
    )
    _submit(settings, event, zone, "Removed" if remove else f"Labelled as {event.category_name}")


@commands.command()
def manual(
    start: From,
    end: To = None,
    name: TaskName = "",
    remove: Remove = False,
    user: User = None,
    timezone: Zone = None,
) -> None:
    """Enter work done away from the screen. Reports and timesheets mark it as manual."""
    settings = load_settings()
    zone = timezone or settings.zone()
    low, high = _span(start, end, zone)
    event = Manual(
        user=_known(user, settings),
        start=low,
        end=high,
        at=utc_now(),
        timezone=zone,
        category_name=_name(name, remove),
    )
    _submit(settings, event, zone, "Removed" if remove else f"Entered as {event.category_name}")


def _known(given: str | None, settings: Settings) -> str:
    """A slip in `--user` would make a new person, and correct nobody's time."""
    from deskstream.app.connect import connect

    user = user_of(given, settings)
    # A team's server checks its members, and a machine that only sends has no store to ask.
    only_sends = settings.kafka and not (settings.server or settings.clickhouse)
    if user == settings.user or only_sends:
        return user
    with connect(settings) as operations:
        people = operations.people(settings.user)
    if user not in people:
        close = difflib.get_close_matches(user, people, n=1)
        fix = f"did you mean {close[0]!r}?" if close else "`deskstream status` lists the people"
        raise Problem(f"nothing is recorded for {user!r}; {fix}")
    return user


def _name(name: str, remove: bool) -> str:
    if bool(name) == remove:
        raise Problem("give the task's name, or --remove")
    return name and name_of("a task", name)


def _span(start: str, end: str | None, zone: str) -> tuple[datetime, datetime]:
    from deskstream.app.times import span_of

    low, high = span_of(start, end or "now", zone)
    if end is None and low.astimezone(zone_named(zone)).date() != today(zone):
        raise Problem("--from is not today, so give --to as well")
    return low, high


def _submit(settings: Settings, event: Label | Manual, zone: str, done: str) -> None:
    from deskstream.app.connect import event_writer
    from deskstream.streams.intake import checked

    with event_writer(settings) as append:
        append([checked(event)])
    start, end = (time.astimezone(zone_named(zone)) for time in (event.start, event.end))
    warn(f"{done}: {start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M} ({zone})")
