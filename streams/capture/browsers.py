"""A browser's window is private until its toolbar shows that it is not.

The toolbar tells whether the window is an incognito one, and the address of its page.
"""

from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial

import xxhash

from deskstream.schemas.fields import PRIVATE
from deskstream.streams.capture import framing, incognito
from deskstream.streams.capture.desktop import Area, Desktop, Pixels, Window
from deskstream.streams.capture.reader import Reader
from deskstream.streams.capture.reading.lines import Line
from deskstream.streams.catalogue import BROWSING, recognise
from deskstream.streams.privacy import Privacy

CLEAN_LOOKS = 2
"""One look may catch a toolbar that is only half drawn."""
MAX_PAGES = 200


@dataclass
class _Known:
    clean_looks: int = 0
    incognito: bool = False
    excluded: dict[str, bool] = field(default_factory=dict)
    """By title, for the pages whose address has been read."""
    looking: Future[None] | None = None
    unclear: int = 0
    """A hash of the last pixels that told nothing, so that they are not read again."""


class Browsers:
    def __init__(self, privacy: Privacy, reader: Reader) -> None:
        self._privacy, self._reader = privacy, reader
        self._windows: dict[tuple[int, int], _Known] = {}

    def keep_only(self, windows: Iterable[Window]) -> None:
        """A closed window's number may go to the next, which must not inherit its verdict."""
        alive = {(window.id, window.process) for window in windows}
        for key in self._windows.copy().keys() - alive:  # the reader's thread adds to it
            del self._windows[key]

    def forget_pages(self) -> None:
        for known in self._windows.copy().values():
            known.excluded = {}

    def verdict(self, window: Window) -> bool | None:
        """Whether it is private. None if its toolbar has yet to tell."""
        known = self._windows.get((window.id, window.process)) or _Known()
        if known.incognito or known.excluded.get(window.title):
            return True
        if incognito.needs_a_look(window) and known.clean_looks < CLEAN_LOOKS:
            return None
        has_page = self._privacy.has_urls and recognise(window.app, "").kind is BROWSING
        return None if has_page and window.title not in known.excluded else False

    def may_show(self, window: Window) -> bool:
        excluded = self._privacy.window(window.app, window.title)[0] == PRIVATE
        return not excluded and self.verdict(window) is False

    def look_at(self, desktop: Desktop, window: Window) -> None:
        """Pop-ups, apps and full screen have no toolbar to vouch for them, and so stay private."""
        known = self._known(window)
        # One that moves and never tells would use up the budget of every other window.
        worth_it = not known.unclear or self._reader.ready
        if window.has_toolbar and worth_it and (not known.looking or known.looking.done()):
            top = framing.of_toolbar(desktop, window)
            if top and (digest := xxhash.xxh3_64_intdigest(top.pixels.data)) != known.unclear:
                saw = partial(self._saw_toolbar, window, top.pixels, digest)
                known.looking = self._reader.glance(top.pixels, saw)

    def allows(self, picture: framing.Picture, lines: list[Line]) -> bool:
        """False if a window in it has an excluded address. It is blanked in the next picture."""
        allowed = True
        for window, area in picture.windows:
            bar = picture.place(framing.toolbar_in(area))
            if self._is_excluded(window, [line for line in lines if bar.within(Area(*line.box))]):
                self._note_page(window, excluded=True)
            allowed &= not self.verdict(window)
        return allowed

    def _is_excluded(self, window: Window, toolbar: list[Line]) -> bool:
        return self._privacy.excludes_page(window.app, [line.text for line in toolbar])

    def _note_page(self, window: Window, excluded: bool) -> None:
        pages = self._known(window).excluded
        if len(pages) >= MAX_PAGES:
            del pages[next(iter(pages))]
        pages[window.title] = excluded or pages.get(window.title, False)

    def _known(self, window: Window) -> _Known:
        return self._windows.setdefault((window.id, window.process), _Known())

    def _saw_toolbar(self, window: Window, top: Pixels, digest: int, lines: list[Line]) -> None:
        known, verdict = self._known(window), None if not lines else False
        if lines:
            self._note_page(window, self._is_excluded(window, lines))
        if incognito.needs_a_look(window) and known.clean_looks < CLEAN_LOOKS:
            verdict = incognito.is_private(top, lines)
            known.incognito = verdict is True
            known.clean_looks += verdict is False
        known.unclear = digest if verdict is None else 0
