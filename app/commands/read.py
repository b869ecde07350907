"""`deskstream read`."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from deskstream.app.commands.options import group
from deskstream.app.terminal import warn, write
from deskstream.infra.errors import Problem

commands = group()

_FIELDS = ("id", "source", "ui_type", "bbox", "ocr_text", "confidence", "associated_text_id")


@commands.command()
def read(
    images: Annotated[list[Path], typer.Argument(help="One desktop's frames, in order.")],
) -> None:
    """Read images as capture would. Each gives a JSON line of redacted text and regions."""
    from deskstream.agents.scenes.regions import regions_of
    from deskstream.app.images import screen_of
    from deskstream.streams.capture.reading.ocr import Ocr

    ocr, failed = Ocr(), False
    for image in images:
        try:
            screen = screen_of(image, ocr)
        except Problem as problem:
            warn(f"{image}: {problem}")
            failed = True
            continue
        regions = [region for region in regions_of(screen) if region.bbox]
        found = {
            "image": str(image).encode(errors="replace").decode(),
            "text": screen.text,
            "boxes": screen.boxes,
            "region_instances": [{name: getattr(r, name) for name in _FIELDS} for r in regions],
        }
        write(msgspec.json.encode(found) + b"\n")
    raise typer.Exit(1 if failed else 0)
