"""The commands that run until they are stopped."""

import sys
from typing import Annotated

import msgspec
import typer

from deskstream.app.commands.options import group
from deskstream.app.terminal import warn
from deskstream.infra.errors import Problem
from deskstream.infra.settings import Settings, load_settings, team_folder

commands = group()


@commands.command()
def demo(
    page: Annotated[
        bool | None, typer.Option(help="End on the page. Default: in a terminal.")
    ] = None,
) -> None:
    """Show a synthetic day. It runs through the real pipeline, in a store of its own."""
    from deskstream.app.demo.run import fill_for_page, run_demo

    settings = run_demo(load_settings())
    if page or (page is None and sys.stdin.isatty() and sys.stdout.isatty()):
        from deskstream.app.serve import run_page

        warn("Adding two weeks, a team and some cards for the page")
        fill_for_page(settings)
        run_page(msgspec.structs.replace(settings, port=0), browser=True)
    else:
        warn("`deskstream demo --page` shows it in a browser")


@commands.command()
def up() -> None:
    """Capture this desktop, summarise it and serve the page."""
    from deskstream.app.serve import run_agents, run_member

    run = run_member if (settings := load_settings()).membership else run_agents
    run(settings, with_capture=True)


@commands.command("open")
def open_page(
    browser: Annotated[bool, typer.Option(help="Or only print the link.")] = True,
) -> None:
    """Open the page, signed in. If nothing is running, serve it without recording."""
    from deskstream.app.serve import run_page

    run_page(load_settings(), browser)


@commands.command()
def mcp() -> None:
    """Let an assistant read your log. It gets reports, summaries, SQL and cards, over stdio."""
    from deskstream.app.assistant import build_server

    build_server(load_settings()).run()


@commands.command()
def capture() -> None:
    """Capture this desktop and send its events to Kafka."""
    from deskstream.app.serve import run_capture

    run_capture(_team_settings("capture"))


@commands.command()
def worker() -> None:
    """Summarise a team's events from Kafka."""
    from deskstream.app.serve import run_agents

    run_agents(_team_settings("worker"), with_capture=False)


@commands.command()
def web() -> None:
    """Serve the page and a team's API. It runs beside any number of workers."""
    from deskstream.app.serve import run_web

    run_web(_team_settings("web"))


@commands.command()
def broker(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 9092.")] = None,
) -> None:
    """Run one Kafka node. It is open on loopback, or secured after `setup`. Needs Java, Maven."""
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


def _team_settings(command: str) -> Settings:
    settings = load_settings()
    if not settings.kafka:
        raise Problem(f"`{command}` needs DESKSTREAM_KAFKA; with no Kafka, run `deskstream up`")
    if settings.membership and command != "capture":
        raise Problem(f"`{command}` runs on the team's servers; on a desktop, run `deskstream up`")
    return settings
