"""`deskstream doctor` and `dead-letters`."""

from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
import typer

from deskstream.app.commands.options import group
from deskstream.app.terminal import show, warn, write
from deskstream.infra.errors import Forbidden, Problem
from deskstream.infra.settings import load_settings
from deskstream.schemas.answers import Letter, SqlRequest

if TYPE_CHECKING:
    from deskstream.app.client import Client
    from deskstream.app.operations import Operations

commands = group()
dead_letters = group("Records that were refused, and why.")
commands.add_typer(dead_letters, name="dead-letters")

KEY_SHOWN = 8
MAX_LETTERS = 100_000
Whose = Annotated[str | None, typer.Option(help="Default: all that you may see.")]
Reason = Annotated[str, typer.Option(help="Only those whose reason has this text.")]


@commands.command()
def doctor(format: Literal["text", "jsonl"] = "text") -> None:
    """Check what this machine needs, and that its data is fresh."""
    from deskstream.app.doctor import examine

    healthy = True
    for check in examine(load_settings()):
        healthy &= check.ok
        if format == "jsonl":
            write(msgspec.json.encode(check) + b"\n")
        else:
            show(f"{'ok' if check.ok else 'FAIL':<6}{check.name:<14}{check.detail}\n")
    raise typer.Exit(0 if healthy else 1)


@dead_letters.command("list")
def list_letters(
    user: Whose = None, reason: Reason = "", format: Literal["text", "jsonl"] = "text"
) -> None:
    """Show them, oldest first."""
    from deskstream.app.connect import connect
    from deskstream.app.layout import table

    settings = load_settings()
    with connect(settings) as operations:
        letters = _letters(operations, settings.user, user, reason)
    if format == "jsonl":
        write(msgspec.json.Encoder().encode_lines(letters))
    elif letters:
        rows = [
            [
                x.dedup_key[:KEY_SHOWN],
                f"{x.at.astimezone():%m-%d %H:%M}",
                x.user,
                x.source,
                x.reason,
            ]
            for x in letters
        ]
        show(table([["Key", "At", "Person", "Source", "Reason"], *rows]))
    else:
        warn("There are no dead letters")


@dead_letters.command()
def retry(
    keys: Annotated[list[str] | None, typer.Argument(help="The starts of their keys.")] = None,
    user: Whose = None,
    reason: Reason = "",
) -> None:
    """Read their records again, and send what passes now."""
    from deskstream.app.connect import connect_to_log
    from deskstream.app.retries import Retries

    settings = load_settings()
    if settings.membership:
        raise Forbidden("only the team's operator can read records again")
    if not (keys or user or reason):
        raise Problem("name the letters by key, --user or --reason; see `dead-letters list`")
    with connect_to_log(settings) as operations:
        letters = _letters(operations, settings.user, user, reason)
        letters = [x for x in letters if not keys or x.dedup_key.startswith(tuple(keys))]
        if not letters:
            raise Problem("no dead letter matches; see `deskstream dead-letters list`")
        retries, failed = Retries(settings, operations), 0
        for letter in letters:
            try:
                outcome = f"sent {retries.retry(letter):,} events"
            except Problem as problem:
                outcome, failed = str(problem), failed + 1
            warn(f"{letter.dedup_key[:KEY_SHOWN]}: {outcome}")
        operations.settle(settings.user)
    raise typer.Exit(1 if failed else 0)


def _letters(
    operations: "Client | Operations", asker: str, user: str | None, reason: str
) -> list[Letter]:
    query = f"SELECT * FROM dead_letters ORDER BY at DESC, source DESC LIMIT {MAX_LETTERS}"
    letters = msgspec.json.Decoder(Letter).decode_lines(operations.sql(asker, SqlRequest(query)))
    return [x for x in reversed(letters) if user in (None, x.user) and reason in x.reason]
