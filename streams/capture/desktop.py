"""What capture needs from a platform."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""Rows of blue, green, red and one unused byte."""


class Sample(NamedTuple):
    window: int
    """0 if none has the focus."""
    app: str
    title: str
    idle_seconds: float
    locked: bool
    has_toolbar: bool = False
    """A browser's main window, not in full screen."""
    process: int = 0


class Frame(NamedTuple):
    pixels: Pixels
    whole_top: bool
    """Nothing hides the window's top edge, where a browser's toolbar is."""


class Desktop(Protocol):
    """Raises `Unavailable` when the display goes away."""

    def sample(self) -> Sample: ...

    def grab(self, sample: Sample) -> Frame | None:
        """The window's own pixels, with all that covers it blanked. None if the focus moved."""

    def exists(self, window: int) -> bool: ...

    def close(self) -> None: ...


TOOLBAR_SHARE = 0.2
"""The top part of a window that holds a browser's toolbar, at any scale."""
MIN_TOOLBAR_PIXELS = 130


def toolbar_height(window_height: int) -> int:
    return max(MIN_TOOLBAR_PIXELS, int(window_height * TOOLBAR_SHARE))
