"""The commands that read the store: `report`, `timesheet`, `sql`, `tail` and `status`."""

import signal
import sys
from typing import Annotated, Literal

import msgspec
import typer

from deskstream.app.commands.options import Team, User, group
from deskstream.app.terminal import show, warn, write
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings, load_settings
from deskstream.schemas.answers import SqlRequest, TeamReport

commands = group()


@commands.command()
def report(
    user: User = None,
    day: Annotated[str | None, typer.Option(help="today, yesterday or 2026-03-02.")] = None,
    week: Annotated[str | None, typer.Option(help="Any day of the week.")] = None,
    format: Literal["text", "markdown", "json"] = "text",
    team: Team = False,
) -> None:
    """Where the time went, what was done, and what is next."""
    from deskstream.app.connect import connect
    from deskstream.app.render import report_markdown, report_text

    if day and week:
        raise Problem("give --day or --week, not both")
    settings = load_settings()
    if team:
        from deskstream.app.team.render import team_text

        whole = _team_report(settings, user, day or week, bool(week))
        if format == "json":
            write(msgspec.json.encode(whole) + b"\n")
        else:
            show(team_text(whole, markdown=format == "markdown"))
        return
    with connect(settings) as operations:
        found = operations.report(settings.user, user, day or week, bool(week))
        people = [] if found.days or found.manual else operations.status(settings.user).people
    if format == "json":
        write(msgspec.json.encode(found) + b"\n")
    else:
        show(report_text(found) if format == "text" else report_markdown(found))
    for person in [p for p in people if p.user == found.user] or people[:5]:
        warn(f"The latest day with data: --user {person.user} --day {person.last_day}")
    if not (found.days or found.manual or people):
        warn(_why_empty(settings))


@commands.command()
def timesheet(
    week: Annotated[str | None, typer.Option(help="Any day of the week.")] = None,
    user: Annotated[str | None, typer.Option(help="Default: everyone.")] = None,
    step: Annotated[int, typer.Option("--round", min=0, max=480, help="Minutes.")] = 0,
    team: Team = False,
) -> None:
    """Hours by person, day and task, as CSV."""
    from deskstream.app.connect import connect

    settings = load_settings()
    if team:
        from deskstream.app.team.render import team_timesheet

        _write_data(team_timesheet(_team_report(settings, user, week, True), step))
        return
    with connect(settings) as operations:
        _write_data(operations.timesheet(settings.user, user, week, step))


@commands.command()
def sql(query: str, format: Literal["table", "csv", "jsonl"] = "table") -> None:
    """Run one read-only SQL query."""
    from deskstream.app.connect import connect

    settings = load_settings()
    with connect(settings) as operations:
        # The engine does not notice Python's handler, and a read leaves nothing to tidy.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        answer = operations.sql(settings.user, SqlRequest(query, format))
    _write_data(answer, for_people=format == "table")


@commands.command()
def tail(
    topic: Annotated[str, typer.Argument(help="Such as deskstream.summaries.1h.")],
    new: Annotated[bool, typer.Option("--new", help="Skip the results so far.")] = False,
    follow: Annotated[bool, typer.Option(help="Wait for more.")] = True,
) -> None:
    """Follow results as JSON Lines."""
    from deskstream.app.tail import tail as tail_topic

    tail_topic(load_settings(), topic, new, follow)


@commands.command()
def status(format: Literal["text", "json"] = "text") -> None:
    """What is running, and how fresh the data is."""
    from deskstream.app.connect import connect
    from deskstream.app.render import status_text
    from deskstream.streams.capture.control import Control

    settings = load_settings()
    found = Control(settings).status()
    try:
        with connect(settings) as operations:
            found.pipeline = operations.status(settings.user)
    finally:
        show(status_text(found) if format == "text" else msgspec.json.encode(found).decode() + "\n")


def _why_empty(settings: Settings) -> str:
    from deskstream.streams.capture.control import Control

    state = Control(settings).state().state
    if state == "recording":
        return "Capture is recording, and the first summary comes within 2 minutes"
    if state == "stopped":
        return "The store is empty. Start with `deskstream up` or `deskstream ingest FILE`"
    return f"The store is empty, and capture is {state}; see `deskstream status`"


def _team_report(settings: Settings, user: str | None, day: str | None, week: bool) -> TeamReport:
    from deskstream.app.connect import connect

    with connect(settings) as operations:
        report = operations.team_report(settings.user, day, week)
    report.people = [person for person in report.people if user in (None, person.user)]
    if user and not report.people:
        raise Problem(f"the team has no {user!r:.80}; `report --team` lists everyone")
    return report


def _write_data(data: bytes, for_people: bool = False) -> None:
    if for_people or sys.stdout.isatty():
        show(data.decode(errors="replace"))
    else:
        write(data)
