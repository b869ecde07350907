"""`deskstream schemas`."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from deskstream.app.commands.options import group
from deskstream.app.terminal import warn, write

commands = group()


@commands.command()
def schemas(
    out: Annotated[
        Path | None, typer.Option(help="A folder for it, and a JSON Schema for each topic.")
    ] = None,
) -> None:
    """Print the AsyncAPI document of the result topics."""
    from deskstream.app.contract import asyncapi, documents

    if out is None:
        write(_formatted(asyncapi(linked=False)))
        return
    files = documents()
    out.mkdir(parents=True, exist_ok=True)
    for name, document in files.items():
        (out / name).write_bytes(_formatted(document))
    warn(f"Wrote {len(files)} files to {out}")


def _formatted(document: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document)) + b"\n"
