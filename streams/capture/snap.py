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
from deskstream.streams.capture.browsers import Browsers
from deskstream.streams.capture.desktop import Area, Desktop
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
    browsers: Browsers
    is_watching: Callable[[], bool]
    """False in a pause or a lock, which may begin while they choose."""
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
                picture = self._picture(desktop, area) if self.is_watching() else None
            if picture and picture.windows:
                self.reader.glance(picture.pixels, partial(self._share, picture))
        except Problem as problem:
            log.warning("The hotkey captured nothing: %s", problem)
        finally:
            self._choosing.release()

    def _picture(self, desktop: Desktop, area: Area) -> framing.Picture | None:
        focused, may_show, least = desktop.focused(), self.browsers.may_show, framing.MIN_SIDE
        if max(area.size) < least:
            return framing.of_window(desktop, focused) if may_show(focused) else None
        # A drag along one line of text is no click, however thin.
        across, down = (max(0, least + 1 - side) // 2 for side in area.size)
        area = Area(area.left - across, area.top - down, area.right + across, area.bottom + down)
        return framing.of_region(desktop, area, focused, may_show)

    def _share(self, picture: framing.Picture, lines: list[Line]) -> None:
        window = picture.windows[-1].window
        event = Shared(
            user=self.source["user"],
            timezone=self.source["timezone"],
            at=utc_now(),
            text="\n".join(line.text for line in lines),
            app=window.app,
            title=window.title,
        )
        if lines and self.browsers.allows(picture, lines) and self.privacy.clean(event):
            self.emit(event)
            log.info("The hotkey captured %d lines; see `deskstream actions list`", len(lines))
        else:
            log.info("The hotkey captured no text that may be kept")
