"""What the hotkey does: the person picks a region, and its text goes to the action planner."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from deskstream.infra.errors import Problem
from deskstream.schemas.events import Event, Shared
from deskstream.schemas.fields import utc_now
from deskstream.streams.capture import framing
from deskstream.streams.capture.desktop import Window
from deskstream.streams.capture.platforms import open_desktop
from deskstream.streams.capture.reader import Reader
from deskstream.streams.capture.reading.lines import Line
from deskstream.streams.capture.tracker import Source
from deskstream.streams.privacy import Privacy

OUTLINE_SECONDS = 0.2
"""For the selection's outline to leave the screen."""

log = logging.getLogger(__name__)


@dataclass
class Snap:
    source: Source
    privacy: Privacy
    reader: Reader
    may_show: Callable[[Window], bool]
    emit: Callable[[Event], None]
    _choosing: threading.Lock = field(default_factory=threading.Lock)

    def start(self) -> None:
        """On a thread and a connection of its own, since time goes on while they choose."""
        if self._choosing.acquire(blocking=False):
            threading.Thread(target=self._take, name="snap", daemon=True).start()

    def _take(self) -> None:
        try:
            with closing(open_desktop()) as desktop:
                if not (area := desktop.select_region()):
                    return
                threading.Event().wait(OUTLINE_SECONDS)
                focused, clicked = desktop.focused(), min(area.size) < framing.MIN_SIDE
                if clicked:
                    picture = (
                        framing.of_window(desktop, focused) if self.may_show(focused) else None
                    )
                else:
                    picture = framing.of_region(desktop, area, focused, self.may_show)
                under = [s.window for s in desktop.shown() if s.window.app and s.area.within(area)]
            if picture:
                shown = [focused] if clicked else list(filter(self.may_show, under))
                self.reader.glance(picture.pixels, partial(self._share, shown[-1:]))
        except Problem as problem:
            log.warning("The hotkey captured nothing: %s", problem)
        finally:
            self._choosing.release()

    def _share(self, windows: list[Window], lines: list[Line]) -> None:
        for window in windows if lines else ():
            event = Shared(
                user=self.source["user"],
                timezone=self.source["timezone"],
                at=utc_now(),
                text="\n".join(line.text for line in lines),
                app=window.app,
                title=window.title,
            )
            if self.privacy.clean(event):
                self.emit(event)
        log.info("The hotkey captured %d lines; see `deskstream actions list`", len(lines))
