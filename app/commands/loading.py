"""`deskstream ingest`."""

from pathlib import Path
from typing import Annotated

import typer

from deskstream.app.commands.options import group, user_of
from deskstream.app.terminal import warn
from deskstream.infra.errors import Problem
from deskstream.infra.settings import load_settings

commands = group()


@commands.command()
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
