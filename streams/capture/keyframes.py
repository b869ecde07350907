"""Keeps a small picture now and then, for a model to see, with every redacted line blanked."""

import io
from collections.abc import Sequence
from datetime import timedelta

from deskstream.infra.settings import Settings
from deskstream.schemas.events import Frame, Screen
from deskstream.schemas.fields import EPOCH
from deskstream.streams.capture.desktop import Pixels
from deskstream.streams.capture.reading.lines import Line
from deskstream.streams.keyframes import says_little

EVERY = timedelta(seconds=30)
LONGEST_SIDE = 768
MAX_BYTES = 180_000
MARGIN = 4


class Keyframes:
    def __init__(self, settings: Settings) -> None:
        # A picture is kept only for a model or on request, and leaves only by its owner's choice.
        wanted = bool(settings.model) or settings.keyframes == "always"
        allowed = settings.share_images if settings.kafka else wanted
        self._mode = settings.keyframes if allowed else "never"
        self._last = EPOCH

    def of(self, screen: Screen, as_read: Sequence[Line], pixels: Pixels) -> Frame | None:
        """`screen` has been redacted, and `as_read` has not."""
        lines = screen.text.split("\n")
        wanted = self._mode == "always" or (self._mode == "auto" and says_little(lines))
        if not wanted or abs(screen.at - self._last) < EVERY:
            return None
        from PIL import Image, ImageDraw

        image = Image.fromarray(pixels[:, :, 2::-1])
        for (text, (left, top, right, bottom)), kept in zip(as_read, lines, strict=False):
            if text != kept:
                box = left - MARGIN, top - MARGIN, right + MARGIN, bottom + MARGIN
                ImageDraw.Draw(image).rectangle(box, fill="black")
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        image.save(jpeg := io.BytesIO(), "JPEG", quality=60)
        if jpeg.tell() > MAX_BYTES:
            return None
        self._last = screen.at
        return Frame(
            user=screen.user,
            device=screen.device,
            app=screen.app,
            at=screen.at,
            jpeg=jpeg.getvalue(),
        )
