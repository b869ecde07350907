"""Takes a picture in which only the allowed windows show. All else is black."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from deskstream.streams.capture.desktop import Area, Desktop, Pixels, Shown, Window

MIN_SIDE = 16
TOOLBAR_SHARE = 0.2
"""The top part of a window that holds a browser's toolbar, at any scale."""
MIN_TOOLBAR = 130


class Picture(NamedTuple):
    pixels: Pixels
    area: Area
    hidden: Sequence[Area]
    windows: Sequence[Shown]
    """Those that were not blanked, from the bottom to the top."""

    def point(self, x: int, y: int) -> tuple[int, int] | None:
        """A point of the desktop, in the picture's pixels."""
        if not Area(x, y, x + 1, y + 1).within(self.area):
            return None
        return self.place(Area(x, y, x, y))[:2]

    def place(self, area: Area) -> Area:
        """A part of the desktop, in the picture's pixels."""
        scale, corner = self.pixels.shape[1] / self.area.size[0], self.area[:2] * 2
        return Area(*(int((edge - zero) * scale) for edge, zero in zip(area, corner, strict=True)))


def of_window(desktop: Desktop, focused: Window) -> Picture | None:
    stack = desktop.shown()
    area = _area_of(focused, stack)
    return area and _take(desktop, area, stack, focused, lambda window: window == focused)


def of_toolbar(desktop: Desktop, focused: Window) -> Picture | None:
    """None unless all of it is in sight."""
    stack = desktop.shown()
    if not (area := _area_of(focused, stack)):
        return None
    top = toolbar_in(area)
    picture = _take(desktop, top, stack, focused, lambda window: window == focused)
    whole = picture and (picture.area.top, picture.area.right) == (top.top, top.right)
    return picture if picture and whole and not picture.hidden else None


def of_region(
    desktop: Desktop, area: Area | None, focused: Window, allowed: Callable[[Window], bool]
) -> Picture | None:
    """With no area, of every monitor. Panels and title bars name other windows, so they go too."""
    area = area or _around(desktop.monitors())
    return _take(desktop, area, desktop.shown(), focused, lambda w: bool(w.app) and allowed(w))


def toolbar_in(window: Area) -> Area:
    height = max(MIN_TOOLBAR, int(window.size[1] * TOOLBAR_SHARE))
    return window._replace(bottom=min(window.bottom, window.top + height))


def _area_of(window: Window, stack: Iterable[Shown]) -> Area | None:
    return next((area for shown, area in stack if window.id and shown == window), None)


def _take(
    desktop: Desktop,
    wanted: Area,
    before: Sequence[Shown],
    focused: Window,
    allowed: Callable[[Window], bool],
) -> Picture | None:
    """None if the focus moved meanwhile. What was covered before or after counts as covered."""
    parts = [part for monitor in desktop.monitors() if (part := wanted.within(monitor))]
    if not parts or min((area := _around(parts)).size) < MIN_SIDE:
        return None
    pixels = desktop.grab(area)
    if desktop.focused() != focused:
        return None
    hidden = list({*_hidden(area, before, allowed), *_hidden(area, desktop.shown(), allowed)})
    across, down = pixels.shape[1] / area.size[0], pixels.shape[0] / area.size[1]
    for left, top, right, bottom in hidden:
        rows = slice(int((top - area.top) * down), math.ceil((bottom - area.top) * down))
        pixels[rows, int((left - area.left) * across) : math.ceil((right - area.left) * across)] = 0
    windows = [shown for shown in before if shown.area.within(area) and allowed(shown.window)]
    return Picture(pixels, area, hidden, windows)


def _hidden(whole: Area, stack: Iterable[Shown], allowed: Callable[[Window], bool]) -> list[Area]:
    hidden = [whole]
    for window, area in stack:
        if part := area.within(whole):
            hidden = [piece for old in hidden for piece in _without(old, part)]
            if not allowed(window):
                hidden.append(part)
    return hidden


def _without(area: Area, other: Area) -> Iterator[Area]:
    if not (hole := area.within(other)):
        yield area
        return
    beside = area._replace(top=hole.top, bottom=hole.bottom)
    for piece in (
        area._replace(bottom=hole.top),
        area._replace(top=hole.bottom),
        beside._replace(right=hole.left),
        beside._replace(left=hole.right),
    ):
        if min(piece.size) > 0:
            yield piece


def _around(areas: Sequence[Area]) -> Area:
    lefts, tops, rights, bottoms = zip(*areas or [Area(0, 0, 0, 0)], strict=True)
    return Area(min(lefts), min(tops), max(rights), max(bottoms))
