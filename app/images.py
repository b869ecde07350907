"""An image that a person brings, read as capture reads a frame."""

from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from deskstream.agents.scenes.regions import overlap, regions_of
from deskstream.agents.scenes.vectors import (
    frame_vector,
    lines_within,
    region_vector,
    vector_of_part,
)
from deskstream.infra.errors import Problem
from deskstream.schemas.events import Screen
from deskstream.schemas.fields import EPOCH
from deskstream.schemas.search import SearchRequest
from deskstream.streams.capture.desktop import Pixels
from deskstream.streams.capture.reading.ocr import Ocr
from deskstream.streams.capture.reading.shapes import add_layout
from deskstream.streams.privacy import Privacy

MAX_PIXELS = 80_000_000
FORMATS = ("PNG", "JPEG", "WebP", "BMP", "GIF", "TIFF")
SAME_BOX = 0.6


def screen_of(file: Path | IO[bytes], ocr: Ocr) -> Screen:
    """Redacted."""
    lines = ocr.read(pixels := _pixels_of(file))
    text, boxes = "\n".join(line.text for line in lines), tuple(line.box for line in lines)
    screen = Screen(user="-", device="-", timezone="UTC", at=EPOCH, app="", text=text, boxes=boxes)
    add_layout(screen, pixels, ocr.pieces)
    Privacy().clean(screen)
    return screen


def ask_for_the_like(request: SearchRequest, file: Path | IO[bytes], region: str) -> None:
    """Only vectors leave this machine. With no region, the image may itself be one, cut out."""
    box = _box_of(region) if region else []
    screen = screen_of(file, Ocr())
    whole, regions = [0, 0, *(screen.size or (0, 0))], regions_of(screen)
    best = max(regions, key=lambda own: overlap(own.bbox, box or whole))
    if overlap(best.bbox, box or whole) >= SAME_BOX:
        request.region_vector = region_vector(best, screen)
    else:
        request.region_vector = vector_of_part(b"", lines_within(screen, box or whole))
    if not box and any(vector := frame_vector(screen)):
        request.frame_vector = vector
    if not (request.frame_vector or request.region_vector):
        raise Problem(
            f"there is no text, control or picture in that {'region' if box else 'image'}"
        )


def _box_of(text: str) -> list[int]:
    parts = text.replace(",", " ").replace("，", " ").split()
    box = [int(part) for part in parts if part.isdecimal() and len(part) < 7]
    if not (len(parts) == len(box) == 4 and box[0] < box[2] and box[1] < box[3]):
        raise Problem("a region is LEFT,TOP,RIGHT,BOTTOM, in the image's pixels")
    return box


def _pixels_of(file: Path | IO[bytes]) -> Pixels:
    Image.MAX_IMAGE_PIXELS = None
    try:
        with Image.open(file, formats=[name.upper() for name in FORMATS]) as opened:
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
        raise Problem(cause or f"not a whole image; use {', '.join(FORMATS)}") from None
