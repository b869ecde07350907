"""What capture needs from a platform. All that platforms have in common is in `framing`."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from deskstream.infra.errors import Problem

Pixels = NDArray[np.uint8]
"""Rows of blue, green and red, perhaps with a fourth byte that is not used."""

MAX_TITLE = 2000
NO_WINDOW = "Desktop"


class NoPixels(Problem):
    """The screen cannot be seen, though the focus can. Its text names the cause and the fix."""


class Area(NamedTuple):
    """In the platform's own units, in one space for all monitors. May start below zero."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top

    def within(self, other: "Area") -> "Area | None":
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Area(left, top, right, bottom) if left < right and top < bottom else None


class Window(NamedTuple):
    id: int
    """0 if none has the focus."""
    app: str
    """Empty for a menu, a tooltip or anything else whose owner is not known."""
    title: str = ""
    process: int = 0
    has_toolbar: bool = False
    """A browser's main window, not in full screen."""


class Shown(NamedTuple):
    window: Window
    area: Area


class Inputs(NamedTuple):
    """Counts. Which keys they were is never looked at."""

    keys: int = 0
    clicks: int = 0
    scrolls: int = 0


class Sample(NamedTuple):
    window: Window
    idle_seconds: float
    locked: bool
    inputs: Inputs | None = None
    """Since the last sample. None where the platform does not tell."""
    hotkey: bool = False
    """It was pressed since the last sample."""
    in_call: bool = False
    """The platform says that a microphone is in use."""
    blind: bool = False
    """An app keeps the session awake, and the platform then hides whether there is input."""


class Desktop(Protocol):
    """Made from the hotkey, such as `ctrl+alt+s`, or "" for none. Used by one thread.

    Raises `Unavailable`, with the cause and the fix, if the display is missing or goes away.
    """

    warnings: list[str]
    """What does not work here and how to mend it, such as a hotkey that is taken."""

    def sample(self) -> Sample:
        """Called each second, and so must cost well under a millisecond while nothing happens."""

    def focused(self) -> Window:
        """As of now, and with no effect on the next sample."""

    def shown(self) -> list[Shown]:
        """The visible windows, from the bottom to the top, menus and pop-ups included."""

    def open_windows(self) -> list[Window]:
        """Every app's windows, also minimised ones and those on other workspaces."""

    def monitors(self) -> list[Area]:
        """As of now, since they come, go and change."""

    def pointer(self) -> tuple[int, int] | None: ...

    def grab(self, area: Area) -> Pixels:
        """Writable, and at full resolution, so perhaps larger than the area. Raises `NoPixels`."""

    def select_region(self) -> Area | None:
        """Lets the person drag one out. None if they gave up, and an empty one for a click."""

    def close(self) -> None: ...
