"""`deskstream read`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from deskstream.app.commands.options import group
from deskstream.app.terminal import warn, write
from deskstream.infra.errors import Problem

if TYPE_CHECKING:
    from deskstream.streams.capture.desktop import Pixels

commands = group()

MAX_PIXELS = 80_000_000


@commands.command()
def read(
    images: Annotated[list[Path], typer.Argument(help="One desktop's frames, in order.")],
) -> None:
    """Print each image's text and its boxes as a JSON line, redacted as capture would."""
    from deskstream.streams.capture.reading.ocr import Ocr
    from deskstream.streams.redaction import redact

    ocr, failed = Ocr(), False
    for image in images:
        try:
            lines = ocr.read(_pixels_of(image))
        except Problem as problem:
            warn(f"{image}: {problem}")
            failed = True
            continue
        text = redact("\n".join(line.text for line in lines))
        regions = [
            {"source": "OCR", "bbox": line.box, "ocr_text": kept}
            for line, kept in zip(lines, text.split("\n"), strict=False)
        ]
        name = str(image).encode(errors="replace").decode()
        write(
            msgspec.json.encode({"image": name, "text": text, "region_instances": regions}) + b"\n"
        )
    raise typer.Exit(1 if failed else 0)


def _pixels_of(file: Path) -> "Pixels":
    import numpy as np
    from PIL import Image, ImageOps

    Image.MAX_IMAGE_PIXELS = None
    try:
        with Image.open(file) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Problem(f"over the limit of {MAX_PIXELS:,} pixels")
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith("I"):
                image = image.point(lambda value: value / 256)
            if image.has_transparency_data:
                image = image.convert("RGBA")
                # Behind light text, white would hide it.
                shade = np.asarray(image.convert("LA")).reshape(-1, 2)
                light = np.average(shade[:, 0], weights=shade[:, 1] + 1e-9) > 128
                ground = Image.new("RGBA", image.size, "black" if light else "white")
                image = Image.alpha_composite(ground, image)
            return np.ascontiguousarray(np.asarray(image.convert("RGB"))[:, :, ::-1])
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None)
        raise Problem(cause or "not a whole image; use PNG, JPEG, WebP, BMP, GIF or TIFF") from None
