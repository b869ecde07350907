"""`deskstream plan`: text in, an ActionPlan out, and nothing stored."""

import codecs
import sys
from datetime import datetime
from typing import Annotated

import msgspec
import typer

from deskstream.app.commands.options import TIME_HELP, group, text_of
from deskstream.app.terminal import harmless, warn, write
from deskstream.infra.errors import Problem
from deskstream.infra.settings import load_settings

commands = group()


class Request(msgspec.Struct):
    text: str
    now: str | None = None
    timezone: str | None = None
    locale: str | None = None


@commands.command()
def plan(
    text: Annotated[str | None, typer.Argument(help="Default: stdin.")] = None,
    now: Annotated[str | None, typer.Option(help=f"When it was said: {TIME_HELP}")] = None,
    timezone: Annotated[str | None, typer.Option(help="Default: the machine's.")] = None,
    locale: Annotated[str | None, typer.Option(help="Such as en-US, en-GB or zh-CN.")] = None,
    jsonl: Annotated[
        bool, typer.Option("--jsonl", help='Read {"text","now","timezone"} lines from stdin.')
    ] = False,
) -> None:
    """Print the action plan for a text, and store nothing."""
    from deskstream.agents.actions.one_off import one_off_planner
    from deskstream.app.times import moment
    from deskstream.infra.zones import zone_named
    from deskstream.streams.intake import read_fields

    if jsonl and text:
        raise Problem("--jsonl reads stdin; leave TEXT out")
    settings = load_settings()
    own_zone = zone_named(timezone or settings.zone()).key
    with one_off_planner(settings) as planner:

        def answer(request: Request) -> bytes:
            zone = request.timezone or own_zone
            said_at = moment("now", request.now or now or "now", zone).astimezone(zone_named(zone))
            return msgspec.json.encode(planner(request.text, said_at, request.locale or locale))

        if not jsonl:
            found = answer(Request(text_of(text)))
            shown = harmless(msgspec.json.format(found).decode()).encode()
            write((shown if sys.stdout.isatty() else found) + b"\n")
            return
        refused = False
        for number, line in enumerate(sys.stdin.buffer, 1):
            try:
                if line := line.removeprefix(codecs.BOM_UTF8).strip():
                    write(answer(msgspec.convert(read_fields(line), Request)) + b"\n")
            except (Problem, msgspec.ValidationError) as problem:
                refused = True
                warn(f"stdin:{number}: {problem}")
                # An answer for every line, so that they can be paired.
                empty = planner("", datetime.now(zone_named(own_zone)), locale)
                write(msgspec.json.encode(empty | {"debug": {"reason": str(problem)}}) + b"\n")
    raise typer.Exit(refused)
