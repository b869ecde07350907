"""`deskstream export`, `backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from deskstream.app.commands.options import User, group, user_of
from deskstream.app.terminal import warn, write
from deskstream.infra.settings import load_settings

commands = group()


@commands.command()
def export(user: User = None) -> None:
    """Print a person's events as JSON Lines. `ingest` reads them back."""
    from deskstream.app.backups import pages
    from deskstream.app.connect import connect
    from deskstream.streams.importers.jsonl import IMPORTABLE

    settings = load_settings()
    owner, kinds, count = user_of(user, settings), tuple(IMPORTABLE.values()), 0
    with connect(settings) as operations:
        for page in pages(operations, settings.user, owner):
            events = [event for event in page if isinstance(event, kinds)]
            write(msgspec.json.Encoder().encode_lines(events))
            count += len(events)
    warn(f"Exported {count:,} events of {owner}")


@commands.command()
def backup(
    file: Annotated[Path, typer.Argument(help="Such as log.jsonl.gz; - is stdout.")],
) -> None:
    """Save everyone's events, from which all else is rebuilt. Workers can keep running."""
    from deskstream.app.backups import back_up

    warn(f"Saved {back_up(load_settings(), file):,} events")


@commands.command()
def restore(file: Annotated[Path, typer.Argument(help="- is stdin.")]) -> None:
    """Add a backup's events to the store and rebuild their rows. What is forgotten stays out."""
    from deskstream.app.backups import restore as restore_file

    warn(f"Restored {restore_file(load_settings(), file):,} events")
