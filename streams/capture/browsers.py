"""A browser's window is private until its toolbar shows that it is not.

The toolbar tells whether the window is an incognito one, and the address of its page.
"""

from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial

import xxhash

from deskstream.streams.capture import framing, incognito
from deskstream.streams.capture.desktop import Desktop, Pixels, Window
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
        self._windows = {key: known for key, known in self._windows.items() if key in alive}

    def forget_pages(self) -> None:
        for known in self._windows.values():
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

    def look_at(self, desktop: Desktop, window: Window) -> None:
        """Pop-ups, apps and full screen have no toolbar to vouch for them, and so stay private."""
        known = self._known(window)
        if window.has_toolbar and (not known.looking or known.looking.done()):
            top = framing.of_toolbar(desktop, window)
            if top and (digest := xxhash.xxh3_64_intdigest(top.pixels.data)) != known.unclear:
                saw = partial(self._saw_toolbar, window, top.pixels, digest)
                known.looking = self._reader.glance(top.pixels, saw)

    def allows_page(self, window: Window, lines: list[Line]) -> bool:
        """From its text, which has the address bar at the top."""
        excluded = self._privacy.excludes_page(window.app, [line.text for line in lines])
        pages = self._known(window).excluded
        if len(pages) >= MAX_PAGES:
            del pages[next(iter(pages))]
        pages[window.title] = excluded = excluded or pages.get(window.title, False)
        return not excluded

    def _known(self, window: Window) -> _Known:
        return self._windows.setdefault((window.id, window.process), _Known())

    def _saw_toolbar(self, window: Window, top: Pixels, digest: int, lines: list[Line]) -> None:
        known, verdict = self._known(window), None if not lines else False
        if lines:
            self.allows_page(window, lines)
        if incognito.needs_a_look(window) and known.clean_looks < CLEAN_LOOKS:
            verdict = incognito.is_private(top, lines)
            known.incognito = verdict is True
            known.clean_looks += verdict is False
        known.unclear = digest if verdict is None else 0
