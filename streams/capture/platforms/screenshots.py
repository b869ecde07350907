"""Pixels through mss."""

import sys

import mss
import numpy as np
from mss.exception import ScreenShotError

from deskstream.streams.capture.desktop import Area, NoPixels, Pixels


class Screenshots:
    def __init__(self) -> None:
        self._screen: mss.MSS | None = None
        self._monitors: list[Area] = []
        if sys.platform == "darwin":
            from mss import darwin

            # By default mss halves a Retina screen, and small text is lost.
            darwin.IMAGE_OPTIONS &= ~darwin.kCGWindowImageNominalResolution

    def grab(self, area: Area, monitors: list[Area]) -> Pixels:
        if monitors != self._monitors:  # what mss holds open describes the old ones
            self.close()
            self._monitors = monitors
        try:
            self._screen = self._screen or mss.MSS()
            shot = self._screen.grab(area)
        except ScreenShotError as error:
            self.close()
            raise NoPixels(
                f"the system refused a screenshot, and is asked again: {error}"
            ) from None
        width, height = shot.size
        rows = np.frombuffer(shot.raw, np.uint8, count=width * height * 4)
        return rows.reshape(height, width, 4)

    def close(self) -> None:
        screen, self._screen = self._screen, None
        if screen:
            try:
                screen.close()
            except ScreenShotError:
                return  # its display has gone
