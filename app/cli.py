"""The `deskstream` command. Each command imports what it needs, so that all start quickly."""

import gc
import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer

from deskstream.app.commands import (
    actions,
    autostart,
    backups,
    capturing,
    contract,
    corrections,
    delegate,
    forget,
    joining,
    operating,
    plan,
    read,
    replay,
    search,
    tasks,
    teams,
)
from deskstream.app.commands.options import Team, User, group, user_of
from deskstream.app.terminal import show, warn, write
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings, load_settings, team_folder
from deskstream.schemas.answers import SqlRequest, TeamReport

cli = group("Turns desktop activity into a work log that you can trust and query.")
cli.add_typer(corrections.commands)
cli.add_typer(replay.commands)
cli.add_typer(plan.commands)
cli.add_typer(search.commands)
cli.add_typer(actions.commands, name="actions")
cli.add_typer(delegate.commands)
cli.add_typer(delegate.of_tasks, name="delegated")
cli.add_typer(tasks.commands, name="tasks")
for module in capturing, autostart, read, forget, backups, joining, teams, operating, contract:
    cli.add_typer(module.commands)


@cli.command()
def demo(
    page: Annotated[
        bool | None, typer.Option(help="End on the page. Default: in a terminal.")
    ] = None,
) -> None:
    """Run a synthetic day through the real pipeline, in a store of its own."""
    from deskstream.app.demo.run import fill_for_page, run_demo

    settings = run_demo(load_settings())
    if page or (page is None and sys.stdin.isatty() and sys.stdout.isatty()):
        from deskstream.app.serve import run_page

        warn("Adding two weeks, a team and some cards for the page")
        fill_for_page(settings)
        run_page(msgspec.structs.replace(settings, port=0), browser=True)
    else:
        warn("`deskstream demo --page` shows it in a browser")


@cli.command()
def up() -> None:
    """Capture this desktop, summarise it and serve the page, in one process."""
    from deskstream.app.serve import run_agents, run_member

    run = run_member if (settings := load_settings()).membership else run_agents
    run(settings, with_capture=True)


@cli.command("open")
def open_page(
    browser: Annotated[bool, typer.Option(help="Or only print the link.")] = True,
) -> None:
    """Open the page, signed in. If nothing is running, serve it without recording."""
    from deskstream.app.serve import run_page

    run_page(load_settings(), browser)


@cli.command()
def mcp() -> None:
    """Give an assistant your reports, summaries, SQL and open cards, over stdio. It only reads."""
    from deskstream.app.assistant import build_server

    build_server(load_settings()).run()


@cli.command()
def capture() -> None:
    """Capture this desktop and send its events to Kafka."""
    from deskstream.app.serve import run_capture

    run_capture(_team_settings("capture"))


@cli.command()
def worker() -> None:
    """Summarise a team's events from Kafka."""
    from deskstream.app.serve import run_agents

    run_agents(_team_settings("worker"), with_capture=False)


@cli.command()
def web() -> None:
    """Serve the page, and the API to a team's desktops, beside any number of workers."""
    from deskstream.app.serve import run_web

    run_web(_team_settings("web"))


@cli.command()
def broker(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 9092.")] = None,
) -> None:
    """Run one Apache Kafka node: open on loopback, or secured after `setup`. Needs Java, Maven."""
    from deskstream.infra.broker import run_broker
    from deskstream.infra.ports import LOOPBACK
    from deskstream.infra.team_setup import SECURITY_FILE

    settings = load_settings()
    if not settings.server:
        run_broker(settings.folder("broker"), LOOPBACK, port or 9092, "")
    host, _, own_port = settings.server.kafka.rpartition(":")
    if port not in (None, int(own_port)):
        raise Problem(f"the team's desktops expect port {own_port}; leave --port out")
    security = (team_folder(settings.home) / SECURITY_FILE).read_text()
    run_broker(settings.folder("broker"), host, int(own_port), security)


@cli.command()
def ingest(
    files: Annotated[
        list[Path], typer.Argument(help="JSON Lines or ActivityWatch exports; - is stdin.")
    ],
    user: Annotated[str | None, typer.Option(help="For lines that name none.")] = None,
    timezone: Annotated[str | None, typer.Option(help="For lines that name none.")] = None,
    owner: Annotated[
        str | None, typer.Option("--as", help="For all lines, whomever they name.")
    ] = None,
) -> None:
    """Load events from files. Bad lines are named, and the rest are kept."""
    from deskstream.app.connect import wait_for_model
    from deskstream.app.ingest import ingest as ingest_files
    from deskstream.infra.zones import zone_named
    from deskstream.streams.importers.jsonl import Importer

    settings = load_settings()
    zone = zone_named(timezone).key if timezone else settings.timezone or None
    if user and owner:
        raise Problem("give --user or --as, not both")
    importer = Importer(settings, user_of(owner or user, settings), zone, rename=bool(owner))
    outcome = ingest_files(importer, files)
    refused = f", refused {outcome.refused:,}" if outcome.refused else ""
    warn(f"{'Sent' if settings.kafka else 'Ingested'} {outcome.events:,} events{refused}")
    wait_for_model(settings)
    raise typer.Exit(1 if outcome.refused else 0)


@cli.command()
def report(
    user: User = None,
    day: Annotated[str | None, typer.Option(help="today, yesterday or 2026-03-02.")] = None,
    week: Annotated[str | None, typer.Option(help="Any day of the week.")] = None,
    format: Literal["text", "markdown", "json"] = "text",
    team: Team = False,
) -> None:
    """Where the time went, what was done, blockers, and what is next."""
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
        warn("The store is empty. Start with `deskstream up` or `deskstream ingest FILE`")


@cli.command()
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


@cli.command()
def sql(query: str, format: Literal["table", "csv", "jsonl"] = "table") -> None:
    """Run one read-only SQL query."""
    from deskstream.app.connect import connect

    settings = load_settings()
    with connect(settings) as operations:
        # The engine does not notice Python's handler, and a read leaves nothing to tidy.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        answer = operations.sql(settings.user, SqlRequest(query, format))
    _write_data(answer, for_people=format == "table")


@cli.command()
def tail(
    topic: Annotated[str, typer.Argument(help="Such as deskstream.summaries.1h.")],
    new: Annotated[bool, typer.Option("--new", help="Skip the results so far.")] = False,
    follow: Annotated[bool, typer.Option(help="Wait for more.")] = True,
) -> None:
    """Follow results as JSON Lines."""
    from deskstream.app.tail import tail as tail_topic

    tail_topic(load_settings(), topic, new, follow)


@cli.command()
def status(format: Literal["text", "json"] = "text") -> None:
    """Whether capture and the agents are running, and how fresh the data is."""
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


def _team_settings(command: str) -> Settings:
    settings = load_settings()
    if not settings.kafka:
        raise Problem(f"`{command}` needs DESKSTREAM_KAFKA; with no Kafka, run `deskstream up`")
    if settings.membership and command != "capture":
        raise Problem(f"`{command}` runs on the team's servers; on a desktop, run `deskstream up`")
    return settings


def _set_up_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S", level=logging.ERROR)
    logging.getLogger("deskstream").setLevel(logging.INFO)
    # These log every failed attempt, and we report the failure once ourselves.
    for name in ("aiokafka", "clickhouse_connect", "urllib3.connectionpool"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


def main() -> None:
    os.umask(0o077)
    # A batch is many objects with no cycles, which the default threshold scans again and again.
    gc.set_threshold(100_000)
    _set_up_logging()
    try:
        cli()
    except Problem as problem:
        warn(f"deskstream: {problem}")
        sys.exit(1)
    except UnicodeEncodeError:
        warn("deskstream: an argument is not valid UTF-8; type it again")
        sys.exit(1)
    except OSError as error:
        warn(f"deskstream: {error.filename or 'error'}: {error.strerror or error}")
        sys.exit(1)
